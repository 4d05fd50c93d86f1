package io.entente.coordinator.internal.monitor;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.engine.Call;
import io.entente.coordinator.internal.engine.Transaction;
import io.entente.coordinator.internal.journal.Batch;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Response;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a failure in watching from halting the loop, as any other exception there does. */
public final class Shield implements Loop.Observer {
  private static final Logger LOG = LoggerFactory.getLogger(Shield.class);

  private final Loop.Observer inner;
  private boolean reported;

  public Shield(Loop.Observer inner) {
    this.inner = inner;
  }

  @Override
  public Sight departed(Call call, Invocation invocation, Instance to) {
    try {
      return new Shielded(inner.departed(call, invocation, to));
    } catch (RuntimeException | LinkageError e) {
      report(e);
      return new Unseen(invocation);
    }
  }

  @Override
  public void durable(Batch batch) {
    run(() -> inner.durable(batch));
  }

  @Override
  public void finished(Transaction transaction) {
    run(() -> inner.finished(transaction));
  }

  @Override
  public void refused(ErrorCode code) {
    run(() -> inner.refused(code));
  }

  @Override
  public void called(Response response) {
    run(() -> inner.called(response));
  }

  @Override
  public void judged(String resource, @Nullable Instance instance, boolean cutOff) {
    run(() -> inner.judged(resource, instance, cutOff));
  }

  private void run(Runnable watching) {
    try {
      watching.run();
    } catch (RuntimeException | LinkageError e) {
      report(e);
    }
  }

  private void report(Throwable error) {
    if (!reported) {
      reported = true;
      LOG.error("metrics, spans or log lines are being lost; transactions go on", error);
    }
  }

  private final class Shielded implements Sight {
    private final Sight sight;

    Shielded(Sight sight) {
      this.sight = sight;
    }

    @Override
    public Invocation invocation() {
      return sight.invocation();
    }

    @Override
    public void ended(Answer answer) {
      run(() -> sight.ended(answer));
    }
  }
}
