package io.entente.sdk.internal.telemetry;

import io.entente.sdk.Telemetry;

/** What every {@link Telemetry} is. */
@FunctionalInterface
public interface ObserverSource extends Telemetry {
  /** Starts on one client. If it throws, it has left nothing behind. */
  ClientObserver open(ObservedClient client);
}
