package io.entente.redis;

import static java.util.Objects.requireNonNull;

import io.entente.redis.internal.RedisRecords;
import io.entente.sdk.DataLoss;
import io.entente.sdk.idempotence.IdempotenceStore;
import java.util.Set;
import redis.clients.jedis.UnifiedJedis;

/** Idempotence records on Redis or Redis Cluster, as strings under {@code entente:idempotence:}. */
public final class RedisIdempotence {
  private RedisIdempotence() {}

  /** A store on the user's pooled or cluster client. It has no transactions to share. */
  public static IdempotenceStore of(UnifiedJedis redis) {
    return of(redis, Set.of());
  }

  /** The same on a Redis that may lose its writes in these ways, and is otherwise refused. */
  public static IdempotenceStore of(UnifiedJedis redis, Set<DataLoss> accepted) {
    return new RedisRecords(requireNonNull(redis, "redis"), accepted);
  }
}
