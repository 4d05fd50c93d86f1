package io.entente.simulation;

/** A promise has been broken. */
final class InvariantViolation extends RuntimeException {
  /** What the trace should be narrowed to, or empty. */
  final String xid;

  InvariantViolation(String xid, String what) {
    super(what);
    this.xid = xid;
  }
}
