package io.entente.coordinator.internal.monitor;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.storage.journal.RecordBatch;
import io.entente.coordinator.internal.transaction.engine.Call;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a failure in watching from halting the loop, as any other exception there does. */
public final class GuardedObserver implements Loop.Observer {
  private static final Logger LOG = LoggerFactory.getLogger(GuardedObserver.class);

  private final Loop.Observer inner;
  private boolean reported;

  public GuardedObserver(Loop.Observer inner) {
    this.inner = inner;
  }

  @Override
  public ObservedAttempt departed(Call call, Invocation invocation, Instance to) {
    try {
      return new GuardedAttempt(inner.departed(call, invocation, to));
    } catch (RuntimeException | LinkageError e) {
      report(e);
      return new UnobservedAttempt(invocation);
    }
  }

  @Override
  public void durable(RecordBatch batch) {
    run(() -> inner.durable(batch));
  }

  @Override
  public void finished(TransactionState transaction) {
    run(() -> inner.finished(transaction));
  }

  @Override
  public void refused(ErrorCode code) {
    run(() -> inner.refused(code));
  }

  @Override
  public void breakerChanged(String resource, @Nullable Instance instance, boolean cutOff) {
    run(() -> inner.breakerChanged(resource, instance, cutOff));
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

  private final class GuardedAttempt implements ObservedAttempt {
    private final ObservedAttempt observed;

    GuardedAttempt(ObservedAttempt observed) {
      this.observed = observed;
    }

    @Override
    public Invocation invocation() {
      return observed.invocation();
    }

    @Override
    public void ended(Answer answer) {
      run(() -> observed.ended(answer));
    }
  }

  @Override
  public void responded(Class<? extends Message> asked, Response response) {
    run(() -> inner.responded(asked, response));
  }
}
