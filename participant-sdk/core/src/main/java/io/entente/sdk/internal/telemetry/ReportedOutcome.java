package io.entente.sdk.internal.telemetry;

/** What a transaction's initiator has been told. */
public enum ReportedOutcome {
  COMMITTED,
  ROLLED_BACK,
  UNKNOWN,
  REFUSED
}
