package io.entente.sdk.internal.telemetry;

/** What a transaction's initiator has been told. */
public enum Ending {
  COMMITTED,
  ROLLED_BACK,
  UNKNOWN,
  REFUSED
}
