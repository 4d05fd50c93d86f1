package io.entente.sdk.idempotence;

import org.jspecify.annotations.Nullable;

/** One run of a key's work. It is valid until the work returns. */
public final class Attempt {
  private final String key;
  private final boolean takeover;
  private final @Nullable Object local;

  Attempt(String key, boolean takeover, @Nullable Object local) {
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
}
