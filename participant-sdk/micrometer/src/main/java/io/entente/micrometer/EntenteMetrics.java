package io.entente.micrometer;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Entente;
import io.entente.sdk.Telemetry;
import io.entente.sdk.internal.telemetry.ObserverSource;
import io.micrometer.core.instrument.MeterRegistry;

/**
 * A client's metrics, all named {@code entente.sdk.*}.
 *
 * <pre>{@code
 * entente.addTelemetry(EntenteMetrics.of(registry));
 * }</pre>
 */
public final class EntenteMetrics {
  private EntenteMetrics() {}

  /**
   * Records in this registry, once it is given to {@link Entente#addTelemetry}. Clients that share
   * a registry need different application names.
   */
  public static Telemetry of(MeterRegistry registry) {
    requireNonNull(registry, "registry");
    return (ObserverSource) client -> new MetricsObserver(registry, client);
  }
}
