package io.entente.cache;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.MessagePlan;
import io.entente.sdk.Outbox;
import io.entente.sdk.OutcomeUnknownException;
import io.entente.sdk.PlanBuilder;
import io.entente.sdk.Resource;
import io.entente.sdk.Transaction;
import io.entente.sdk.internal.DefaultMapper;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * A cache on Redis or Redis Cluster in front of a database. Open it at start-up on every instance,
 * and share it between threads. A key is any text of 1 to 512 bytes of UTF-8, and a write names 1
 * to 1,000 keys; anything else is an {@link IllegalArgumentException}.
 *
 * @param <V> the values, which are stored as JSON
 */
public final class Cache<V> {
  /**
   * Until an invalidation is tried again, a Redis that has come back serves the old value. Each
   * branch has this itself, since its transaction's policy may give up.
   */
  private static final RetryPolicy SOON =
      RetryPolicy.exponential(Duration.ofMillis(100), 2, Duration.ofSeconds(1)).jitter(0.2);

  private final Entente entente;
  private final CacheSettings settings;
  private final CacheKeyNames names;
  private final EntryCommands entries;
  private final EntryCodec<V> codec;
  private final CacheReader<V> reads;
  private final WriteMarks marks;
  private final Resource<String[], Boolean> consumer;

  /**
   * Reads one value from the database.
   *
   * @param <V> the value
   * @param <E> what it may throw
   */
  @FunctionalInterface
  public interface Loader<V, E extends Exception> {
    /** Returns the value as it is committed now, or null if there is none. */
    @Nullable V load() throws E;
  }

  private Cache(
      Entente entente,
      UnifiedJedis redis,
      CacheSettings settings,
      EntryCodec<V> codec,
      RedisBreaker breaker) {
    this.entente = entente;
    this.settings = settings;
    this.codec = codec;
    names = new CacheKeyNames(settings.name());
    entries = new EntryCommands(redis);
    reads = new CacheReader<>(settings, entries, breaker, codec);
    marks = new WriteMarks(settings, names, entries, breaker);
    consumer = Resource.of(settings.name() + ".cache", String[].class, Boolean.class);
  }

  /**
   * Starts a cache's options.
   *
   * @param name like a resource's, of up to 100 characters. All who open it must use one Redis.
   */
  public static <V> Builder<V> builder(String name, Class<V> type) {
    return new Builder<>(name, requireNonNull(type, "type"));
  }

  /** The same for a generic type, such as {@code new TypeReference<List<Item>>() {}}. */
  public static <V> Builder<V> builder(String name, TypeReference<V> type) {
    return new Builder<>(name, type.getType());
  }

  /**
   * Returns the cached value, or loads and stores it. Of concurrent misses one loads, and the
   * others wait for it. While the key is being written or Redis is down, each loads and none
   * stores.
   *
   * <p>The loader must not read in a database transaction that began before this call, nor from a
   * replica or another cache: an uncommitted or old value would be stored for everyone. In such a
   * transaction use {@link #get(String)}, and query after a miss.
   *
   * @return empty if the loader has given null, now or a short time ago
   * @throws E the loader's exception, which is not cached
   */
  public <E extends Exception> Optional<V> get(String key, Loader<V, E> loader) throws E {
    return reads.read(names.inRedis(key), requireNonNull(loader, "loader"));
  }

  /** Returns the cached value. It is empty if there is none, or Redis is down. */
  public Optional<V> get(String key) {
    return reads.peek(names.inRedis(key));
  }

  /**
   * Stores a value as it is given. Nothing checks that it is current, so for what a database holds
   * use a loader.
   *
   * @return false if the key is being written, and then nothing is stored
   * @throws CacheUnavailableException if Redis does not confirm it
   */
  public boolean put(String key, V value) {
    byte[] entry = codec.encode(requireNonNull(value, "value"));
    try {
      return entries.put(names.inRedis(key), entry, CacheReader.jitteredMs(settings.expiry()));
    } catch (JedisException e) {
      throw unavailable("put", key, e);
    }
  }

  /**
   * Removes an entry, and keeps a load that is under way from being stored.
   *
   * @throws CacheUnavailableException if Redis does not confirm it
   */
  public void delete(String key) {
    try {
      entries.put(names.inRedis(key), EntryCommands.none(), 0);
    } catch (JedisException e) {
      throw unavailable("delete", key, e);
    }
  }

  /**
   * Runs a local transaction that changes what these keys stand for. If it commits, their entries
   * are cleared, even if this process dies. The xid, the work and the other exceptions are as with
   * {@link MessagePlan#send(Outbox, Outbox.Work)}.
   *
   * @throws CacheUnavailableException if the cache is strict and Redis is down; the work has not
   *     run
   * @throws InvalidationPendingException if the cache is strict and Redis failed later; the work
   *     has committed
   * @throws IllegalStateException in the body of a global transaction
   */
  public void write(String xid, Outbox outbox, Collection<String> keys, Outbox.Work work) {
    requireNonNull(outbox, "outbox");
    requireNonNull(work, "work");
    MessagePlan message = entente.message(xid);
    Invalidation invalidation = begin(message, keys);
    try {
      message.send(outbox, work);
    } catch (OutcomeUnknownException e) {
      throw e; // It may yet commit, so the marks stay.
    } catch (RuntimeException | Error e) {
      invalidation.rolledBack();
      throw e;
    }
    invalidation.committed();
  }

  /**
   * The first half of {@link #write}, for a message that has other deliveries, or that you enlist
   * in a local transaction of your own. Marks the keys, and adds their invalidation to the message.
   * Call it once for each cache, before the write, and give the message no delay.
   *
   * @throws CacheUnavailableException if the cache is strict and Redis is down
   * @throws IllegalStateException in the body of a global transaction
   */
  public Invalidation begin(MessagePlan message, Collection<String> keys) {
    List<String> checked = CacheKeyNames.ofWrite(keys);
    if (entente.currentTransaction().isPresent()) {
      throw new IllegalStateException(
          "a rollback of this global transaction would not clear cache "
              + Text.quote(settings.name())
              + "; use invalidateWith(transaction, keys), and then write");
    }
    marks.mark(message.xid(), checked);
    message.to(consumer.name(), consumer, checked.toArray(String[]::new)).branchRetry(SOON);
    return new Invalidation(marks, message.xid(), checked);
  }

  /**
   * Marks the keys until an open transaction has ended, either way, and has their entries cleared
   * then. Call it before the transaction writes what they stand for.
   *
   * @throws CacheUnavailableException if the cache is strict and Redis is down
   */
  public void invalidateWith(Transaction transaction, Collection<String> keys) {
    List<String> checked = CacheKeyNames.ofWrite(keys);
    String[] input = checked.toArray(String[]::new);
    String branch = transaction.nextName("cache");
    // First, so that a transaction which is refused has no callback that waits for Redis.
    marks.mark(transaction.xid(), checked);
    Transaction retrying = transaction.withRetry(SOON);
    retrying.afterRollback(branch + ".rollback", consumer, input);
    retrying.afterCommit(branch + ".commit", consumer, input);
  }

  /**
   * The same for a TCC plan or a saga. Call it once for each cache, just before the plan runs,
   * since the keys are marked now.
   *
   * @return the plan, with two more callbacks
   * @throws CacheUnavailableException if the cache is strict and Redis is down
   */
  public <P extends PlanBuilder<P>> P invalidateWith(P plan, Collection<String> keys) {
    List<String> checked = CacheKeyNames.ofWrite(keys);
    if (plan instanceof MessagePlan) {
      throw new IllegalArgumentException("a message takes its invalidation from begin or write");
    }
    String[] input = checked.toArray(String[]::new);
    marks.mark(plan.xid(), checked);
    return plan.afterRollback(consumer.name() + ".rollback", consumer, input)
        .branchRetry(SOON)
        .afterCommit(consumer.name() + ".commit", consumer, input)
        .branchRetry(SOON);
  }

  /** Clearing twice costs a miss at most, so it needs no barrier. */
  private void serve() {
    Action<String[], Boolean> clear =
        (branch, keys) -> {
          marks.clear(branch.xid(), List.of(keys));
          return true;
        };
    entente.serve(consumer, clear, Barrier.none());
  }

  private CacheUnavailableException unavailable(String verb, String key, JedisException cause) {
    return new CacheUnavailableException(
        "cache %s cannot %s %s: %s"
            .formatted(Text.quote(settings.name()), verb, Text.quote(key), Text.cause(cause)),
        cause);
  }

  /**
   * A cache's options. Each time is from a millisecond to a year.
   *
   * @param <V> the values
   */
  public static final class Builder<V> {
    private static final int LONGEST_NAME = 100;

    private final String name;
    private final Type type;
    private @Nullable ObjectMapper mapper;
    private Duration expiry = Duration.ofMinutes(10);
    private Duration absentExpiry = Duration.ofSeconds(10);
    private Duration lease = Duration.ofSeconds(5);
    private Duration mark = Duration.ofMinutes(2);
    private Duration outagePause = Duration.ofSeconds(1);
    private Duration strictWait = Duration.ofSeconds(5);
    private boolean strict = true;

    private Builder(String name, Type type) {
      try {
        this.name = Names.check("cache name", name, LONGEST_NAME);
      } catch (RefusedException e) {
        throw new IllegalArgumentException(e.detail(), e);
      }
      this.type = type;
    }

    /** How long a value is kept, less up to a tenth at random. Default: 10 minutes. */
    public Builder<V> expiry(Duration time) {
      expiry = checked("expiry", time);
      return this;
    }

    /** The same for the fact that a loader found nothing. Default: 10 seconds. */
    public Builder<V> absentExpiry(Duration time) {
      absentExpiry = checked("absentExpiry", time);
      return this;
    }

    /**
     * How long a load may take and still be stored. Then another reader takes over, and none waits
     * for more than twice this. Default: 5 seconds.
     */
    public Builder<V> lease(Duration time) {
      lease = checked("lease", time);
      return this;
    }

    /**
     * How long a write that does not end keeps its keys from being cached. Make it longer than your
     * longest transaction. Default: 2 minutes.
     */
    public Builder<V> markExpiry(Duration time) {
      mark = checked("markExpiry", time);
      return this;
    }

    /** How long reads leave Redis alone after it has not answered. Default: 1 second. */
    public Builder<V> outagePause(Duration time) {
      outagePause = checked("outagePause", time);
      return this;
    }

    /** Fails a write whose invalidation Redis cannot confirm. This is the default. */
    public Builder<V> strict() {
      strict = true;
      return this;
    }

    /**
     * Lets writes go on while Redis is down. The price is that a read may then give the old value
     * after a {@link Cache#write} has returned, until the invalidation arrives. Without this the
     * cache is strict: such a write fails. It is the writers' choice that counts.
     */
    public Builder<V> acceptStaleReads() {
      strict = false;
      return this;
    }

    /** How long a strict write that has committed goes on trying to clear. Default: 5 seconds. */
    public Builder<V> strictWait(Duration time) {
      strictWait = checked("strictWait", time);
      return this;
    }

    /** Writes and reads values with this JSON mapper. Default: one like the SDK's. */
    public Builder<V> mapper(ObjectMapper mapper) {
      this.mapper = requireNonNull(mapper, "mapper");
      return this;
    }

    /**
     * Opens the cache, and serves its invalidations as the resource {@code name.cache} until the
     * client is closed. Redis need not be up.
     *
     * @param redis a pooled or cluster client whose user may run INFO; it stays yours to close
     */
    public Cache<V> open(Entente entente, UnifiedJedis redis) {
      Cache<V> cache =
          new Cache<>(
              requireNonNull(entente, "entente"),
              requireNonNull(redis, "redis"),
              new CacheSettings(name, expiry, absentExpiry, lease, mark, strict, strictWait),
              new EntryCodec<>(name, requireNonNullElseGet(mapper, DefaultMapper::standard), type),
              new RedisBreaker(name, outagePause));
      cache.serve();
      return cache;
    }

    private static Duration checked(String option, Duration time) {
      if (requireNonNull(time, option).compareTo(Duration.ofMillis(1)) < 0
          || time.compareTo(Duration.ofDays(365)) > 0) {
        throw new IllegalArgumentException(
            option + " goes from a millisecond to a year, and not to " + time);
      }
      return time;
    }
  }
}
