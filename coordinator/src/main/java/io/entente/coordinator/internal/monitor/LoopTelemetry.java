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
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes what the loop does on to the metrics, the spans and the log. */
public final class LoopTelemetry implements Loop.Observer {
  private final @Nullable ServerMetrics metrics;
  private final @Nullable SpanRecorder spans;
  private final EventLogger eventLogger = new EventLogger();
  private final Map<Class<?>, Consumer<Response>> responseCounters = new HashMap<>();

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
    eventLogger.durable(batch);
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
  public void responded(Class<? extends Message> asked, Response response) {
    Consumer<Response> counter = responseCounters.get(asked);
    if (counter != null && metrics != null) {
      counter.accept(response);
    }
  }

  /**
   * Has the responses to a type of message counted, unless metrics are off. Call it before any loop
   * runs.
   */
  public void countResponses(Class<? extends Message> asked, Consumer<Response> counter) {
    responseCounters.put(asked, counter);
  }

  @Override
  public void breakerChanged(String resource, @Nullable Instance instance, boolean cutOff) {
    eventLogger.breakerChanged(resource, instance, cutOff);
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
