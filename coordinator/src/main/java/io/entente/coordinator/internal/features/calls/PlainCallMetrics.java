package io.entente.coordinator.internal.features.calls;

import io.entente.coordinator.internal.monitor.ServerMetrics;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Response;
import io.micrometer.core.instrument.Counter;
import java.util.function.Consumer;

/** Counts plain calls by how they ended for their callers. */
final class PlainCallMetrics implements Consumer<Response> {
  private final Counter done;
  private final Counter rejected;
  private final Counter fallback;
  private final Counter failed;
  private final Counter refused;

  PlainCallMetrics(ServerMetrics metrics) {
    done = counter(metrics, "done");
    rejected = counter(metrics, "rejected");
    fallback = counter(metrics, "fallback");
    failed = counter(metrics, "failed");
    refused = counter(metrics, "refused");
  }

  private static Counter counter(ServerMetrics metrics, String outcome) {
    return metrics.counter(
        "plain.calls", "Plain calls, by how they ended for their callers", "outcome", outcome);
  }

  @Override
  public void accept(Response response) {
    if (response instanceof Response.Called called) {
      (called.fallback() ? fallback : called.rejection() == null ? done : rejected).increment();
    } else if (response instanceof Response.Refusal refusal) {
      (refusal.code() == ErrorCode.CALL_FAILED ? failed : refused).increment();
    }
  }
}
