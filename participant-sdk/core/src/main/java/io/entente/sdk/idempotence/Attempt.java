package io.entente.sdk.idempotence;

import org.jspecify.annotations.Nullable;

/** One run of a key's work. It is valid until the work returns. */
public final class Attempt {
  private final String key;
  private final boolean takeover;
  private final @Nullable Object local;
  private final Runnable lockKey;

  Attempt(String key, boolean takeover, @Nullable Object local, Runnable lockKey) {
    this.lockKey = lockKey;
    this.key = key;
    this.takeover = takeover;
    this.local = local;
  }

  /** The key, to pass on to outside services that take one. */
  public String key() {
    return key;
  }

  /**
   * Whether it took the key from a holder whose lease lapsed, and which may have done part or all
   * of the work. That never happens under {@link Idempotence#run}.
   */
  public boolean isTakeover() {
    return takeover;
  }

  /**
   * Under {@link Idempotence#runInTransaction}, the local transaction: a {@code Connection} with
   * JDBC, and a {@code ClientSession} with MongoDB.
   */
  public <T> T local(Class<T> type) {
    if (!type.isInstance(local)) {
      throw new IllegalStateException(
          "this run has no local " + type.getName() + "; only runInTransaction has its store's");
    }
    return type.cast(local);
  }

  /**
   * Under {@link Idempotence#runInTransaction} on JDBC, locks the key until the local transaction
   * ends. A duplicate then waits for this run even after its lease has lapsed, so call it first in
   * work that may be slow and has effects outside the database. Other runs renew their lease.
   */
  public void lockKey() {
    lockKey.run();
  }
}
