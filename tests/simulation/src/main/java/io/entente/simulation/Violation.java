package io.entente.simulation;

/** A promise has been broken. */
final class Violation extends RuntimeException {
  /** What the trace should be narrowed to, or empty. */
  final String xid;

  Violation(String xid, String what) {
    super(what);
    this.xid = xid;
  }
}
