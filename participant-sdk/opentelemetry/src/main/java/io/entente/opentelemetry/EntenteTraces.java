package io.entente.opentelemetry;

import io.entente.sdk.Entente;
import io.entente.sdk.Telemetry;
import io.entente.sdk.internal.telemetry.ObserverSource;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;

/**
 * Carries a caller's trace context with its transactions, and runs each call to a handler in a
 * span.
 *
 * <pre>{@code
 * entente.addTelemetry(EntenteTraces.of(openTelemetry));
 * }</pre>
 */
public final class EntenteTraces {
  private EntenteTraces() {}

  /** Makes its spans with this instance, once it is given to {@link Entente#addTelemetry}. */
  public static Telemetry of(OpenTelemetry openTelemetry) {
    Tracer tracer = openTelemetry.getTracer("io.entente.sdk");
    return (ObserverSource) client -> new TracingObserver(tracer);
  }
}
