package io.entente.coordinator.internal.dispatch;

/**
 * A call that belongs to no transaction, while it waits in a resource's queue. Its owner makes its
 * attempts.
 */
public interface DirectCall {
  /** The instances that it is meant for, under the present policy. */
  VersionPool pool();

  /**
   * Makes an attempt if an instance of the pool has room, and returns whether it is done with
   * waiting.
   */
  boolean send(VersionPool pool, long now);

  /** Whether any instance could take it, now or when it has room. */
  boolean hasInstance(long now);

  /** Hears that it has left the queue, since no instance could take it any more. */
  void stranded(long now);
}
