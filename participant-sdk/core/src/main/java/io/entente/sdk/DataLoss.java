package io.entente.sdk;

/**
 * A way in which a store can lose a write that it has confirmed. The coordinator has counted that
 * write, so a transaction may then be half done, or work may run twice. A barrier, an undo log or
 * an idempotence store refuses such a server, unless it is given the loss as accepted:
 *
 * <pre>{@code
 * RedisBarrier.of(jedis, Set.of(DataLoss.ON_FAILOVER))
 * }</pre>
 */
public enum DataLoss {
  /** The server confirms a write before it is on disk. */
  ON_CRASH,
  /** The server drops records when it is short of memory. */
  ON_EVICTION,
  /** The server confirms a write before the replicas that may replace it have it. */
  ON_FAILOVER,
  /** The server's settings cannot be checked, so any of the others may apply. */
  UNKNOWN_SETTINGS
}
