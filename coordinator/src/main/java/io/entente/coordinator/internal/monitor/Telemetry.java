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
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes what the loop does on to the metrics, the spans and the log. */
public final class Telemetry implements Loop.Observer {
  private final @Nullable Metrics metrics;
  private final @Nullable Spans spans;
  private final Narrator narrator = new Narrator();

  /**
   * Where spans go.
   *
   * @param share of the transactions that come with no trace, how many get one
   */
  public record Export(String endpoint, Map<String, String> headers, double share) {
    @Override
    public String toString() {
      return "an OTLP export"; // Its headers are secrets.
    }
  }

  /** Takes null for what is turned off. */
  public Telemetry(@Nullable Metrics metrics, @Nullable Spans spans) {
    this.metrics = metrics;
    this.spans = spans;
  }

  @Override
  public Sight departed(Call call, Invocation invocation, Instance to) {
    if (call.isHttp() && call.url() == null) {
      return new Unseen(invocation); // The phase has nothing to call.
    }
    Sight traced = spans == null ? new Unseen(invocation) : spans.departed(call, invocation, to);
    if (metrics == null) {
      return traced;
    }
    if (call.attempts() > 1) {
      metrics.retried();
    }
    return new Timed(traced, metrics, System.nanoTime());
  }

  @Override
  public void durable(Batch batch) {
    if (metrics != null) {
      metrics.durable(batch);
    }
    narrator.durable(batch);
  }

  @Override
  public void finished(Transaction transaction) {
    if (metrics != null) {
      metrics.finished(transaction);
    }
    if (spans != null) {
      spans.finished(transaction);
    }
  }

  @Override
  public void refused(ErrorCode code) {
    if (metrics != null) {
      metrics.refused(code);
    }
  }

  @Override
  public void called(Response response) {
    if (metrics != null) {
      metrics.called(response);
    }
  }

  @Override
  public void judged(String resource, @Nullable Instance instance, boolean cutOff) {
    narrator.judged(resource, instance, cutOff);
  }

  /** Hears from the journal's thread. */
  public void synced(long bytes, long nanos) {
    if (metrics != null) {
      metrics.synced(bytes, nanos);
    }
  }

  private record Timed(Sight inner, Metrics metrics, long startNanos) implements Sight {
    @Override
    public Invocation invocation() {
      return inner.invocation();
    }

    @Override
    public void ended(Answer answer) {
      metrics.called(invocation().phase(), System.nanoTime() - startNanos);
      inner.ended(answer);
    }
  }
}
