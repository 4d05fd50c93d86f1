package io.entente.coordinator.internal.monitor;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.storage.journal.RecordBatch;
import io.entente.coordinator.internal.transaction.engine.Call;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Response;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes what the loop does on to the metrics, the spans and the log. */
public final class LoopTelemetry implements Loop.Observer {
  private final @Nullable ServerMetrics metrics;
  private final @Nullable SpanRecorder spans;
  private final EventLogger narrator = new EventLogger();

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
  public LoopTelemetry(@Nullable ServerMetrics metrics, @Nullable SpanRecorder spans) {
    this.metrics = metrics;
    this.spans = spans;
  }

  @Override
  public ObservedAttempt departed(Call call, Invocation invocation, Instance to) {
    if (call.isHttp() && call.url() == null) {
      return new UnobservedAttempt(invocation); // The phase has nothing to call.
    }
    ObservedAttempt traced =
        spans == null ? new UnobservedAttempt(invocation) : spans.departed(call, invocation, to);
    if (metrics == null) {
      return traced;
    }
    if (call.attempts() > 1) {
      metrics.retried();
    }
    return new Timed(traced, metrics, System.nanoTime());
  }

  @Override
  public void durable(RecordBatch batch) {
    if (metrics != null) {
      metrics.durable(batch);
    }
    narrator.durable(batch);
  }

  @Override
  public void finished(TransactionState transaction) {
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
  public void breakerChanged(String resource, @Nullable Instance instance, boolean cutOff) {
    narrator.judged(resource, instance, cutOff);
  }

  /** Hears from the journal's thread. */
  public void synced(long bytes, long nanos) {
    if (metrics != null) {
      metrics.synced(bytes, nanos);
    }
  }

  private record Timed(ObservedAttempt inner, ServerMetrics metrics, long startNanos)
      implements ObservedAttempt {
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
