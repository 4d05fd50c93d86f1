package io.entente.protocol.internal.plan;

/** Where a transaction stands. It moves only forwards, and through one decision. */
public enum Status {
  ACTIVE,
  COMMITTING,
  COMMITTED,
  ROLLING_BACK,
  ROLLED_BACK;

  public boolean isDecided() {
    return this != ACTIVE;
  }

  public boolean isCommit() {
    return this == COMMITTING || this == COMMITTED;
  }

  public boolean isFinished() {
    return this == COMMITTED || this == ROLLED_BACK;
  }
}
