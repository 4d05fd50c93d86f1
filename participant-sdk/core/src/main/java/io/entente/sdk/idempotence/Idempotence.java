package io.entente.sdk.idempotence;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.internal.Text;
import io.entente.sdk.internal.DefaultMapper;
import io.entente.sdk.internal.idempotence.IdempotenceRecords;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes requests safe to repeat. Make one for a store, share it between threads, and close it at
 * shutdown. A key is any text of up to 255 bytes with no control character, compared exactly.
 *
 * <p>Every method may throw {@link IdempotenceException}. A store that cannot be heard is such an
 * error, and never an absent key.
 */
public final class Idempotence implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Idempotence.class);
  private static final String SAVED = "saved";
  private static final long PURGE_MS = 60_000;
  private static final int RENEWAL_THREADS = 4;

  private final IdempotenceRecords records;
  private final ResultCodec results;
  private final IdempotentRunner runner;
  private final long keepMs;
  private final ScheduledThreadPoolExecutor threads =
      new ScheduledThreadPoolExecutor(
          RENEWAL_THREADS, new DefaultThreadFactory("entente-idempotence", true));

  /**
   * What a key stands for.
   *
   * @param <R> its result, which is stored as JSON
   * @param <X> what it throws
   */
  @FunctionalInterface
  public interface Work<R extends @Nullable Object, X extends Exception> {
    /**
     * Does the work. An exception frees the key, so return a refusal that duplicates should get
     * too. The key is not freed after an {@link io.entente.sdk.OutcomeUnknownException}.
     */
    R run(Attempt attempt) throws X;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The purge reports its own failures.
  private Idempotence(Builder options) {
    records = options.records;
    keepMs = options.keepMs;
    ObjectMapper mapper = options.mapper == null ? DefaultMapper.standard() : options.mapper;
    results = new ResultCodec(mapper);
    runner =
        new IdempotentRunner(
            records,
            results,
            new Fingerprints(mapper),
            threads,
            new IdempotentRunner.Times(keepMs, options.leaseMs, options.waitMs));
    StoreErrors.ask(
        () -> {
          records.open();
          return true;
        });
    threads.setRemoveOnCancelPolicy(true);
    long period = Math.min(PURGE_MS, keepMs);
    threads.scheduleWithFixedDelay(this::purge, period, period, MILLISECONDS);
  }

  /** Opens a store with the default options. */
  public static Idempotence open(IdempotenceStore store) {
    return builder(store).open();
  }

  /** Like {@link #open}, with options. */
  public static Builder builder(IdempotenceStore store) {
    if (!(store instanceof IdempotenceRecords records)) {
      throw StoreErrors.invalid(
          "pass a store from JdbcIdempotence, MongoIdempotence or RedisIdempotence");
    }
    return new Builder(records);
  }

  /**
   * Runs the work unless it has run for this key, and returns its result or the stored one. While
   * it runs, a duplicate waits and is then told {@code IN_PROGRESS}. If its process dies, the work
   * may have taken effect, so after the lease a duplicate is told {@code ABANDONED}.
   *
   * @param request what the key was sent with, compared as JSON; another one is a {@code MISMATCH}
   */
  public <R extends @Nullable Object, X extends Exception> R run(
      String key, @Nullable Object request, Class<R> result, Work<R, X> work) throws X {
    return runner.run(key, request, result, IdempotentRunner.Safety.AT_MOST_ONCE, work);
  }

  /** The same, for a generic result. */
  public <R extends @Nullable Object, X extends Exception> R run(
      String key, @Nullable Object request, TypeReference<R> result, Work<R, X> work) throws X {
    return runner.run(key, request, result.getType(), IdempotentRunner.Safety.AT_MOST_ONCE, work);
  }

  /**
   * Like {@link #run}, for work that may safely run again, such as a call that passes {@link
   * Attempt#key} on. A duplicate takes an abandoned key over, and runs the work.
   */
  public <R extends @Nullable Object, X extends Exception> R runRepeatable(
      String key, @Nullable Object request, Class<R> result, Work<R, X> work) throws X {
    return runner.run(key, request, result, IdempotentRunner.Safety.REPEATABLE, work);
  }

  /** The same, for a generic result. */
  public <R extends @Nullable Object, X extends Exception> R runRepeatable(
      String key, @Nullable Object request, TypeReference<R> result, Work<R, X> work) throws X {
    return runner.run(key, request, result.getType(), IdempotentRunner.Safety.REPEATABLE, work);
  }

  /**
   * Like {@link #run}, but what the work writes through {@link Attempt#local} commits together with
   * the result, and so takes effect exactly once. Keep the work shorter than the lease: after that
   * a duplicate may take the key over, and this run then rolls back.
   */
  public <R extends @Nullable Object, X extends Exception> R runInTransaction(
      String key, @Nullable Object request, Class<R> result, Work<R, X> work) throws X {
    return runner.run(key, request, result, IdempotentRunner.Safety.SHARED_TRANSACTION, work);
  }

  /** The same, for a generic result. */
  public <R extends @Nullable Object, X extends Exception> R runInTransaction(
      String key, @Nullable Object request, TypeReference<R> result, Work<R, X> work) throws X {
    return runner.run(
        key, request, result.getType(), IdempotentRunner.Safety.SHARED_TRANSACTION, work);
  }

  /**
   * Throws {@code INVALID} if results of this type cannot be stored. Every run checks that before
   * its work, so call this only to learn it at start-up.
   */
  public void checkResultType(TypeReference<?> result) {
    results.check(result.getType());
  }

  /** Says what has become of a key that was given to {@link #run}, and runs nothing. */
  public <R extends @Nullable Object> KeyState<R> lookUp(String key, Class<R> result) {
    return find(key, result);
  }

  /** The same, for a generic result. */
  public <R extends @Nullable Object> KeyState<R> lookUp(String key, TypeReference<R> result) {
    return find(key, result.getType());
  }

  private <R extends @Nullable Object> KeyState<R> find(String key, Type type) {
    IdempotenceRecords.Entry entry = read(key, true);
    if (entry == null) {
      return new KeyState.Absent<>();
    } else if (entry.status().equals(IdempotenceRecords.DONE)) {
      return UncertainOutcome.ofResult(entry.result()) != null
          ? new KeyState.Abandoned<>()
          : new KeyState.Done<>(results.<R>read(key, entry.result(), type));
    }
    return entry.lapsed() ? new KeyState.Abandoned<>() : new KeyState.Running<>();
  }

  /** Saves the key with the status "saved", and returns true only if it was absent. */
  public boolean saveIfAbsent(String key) {
    return saveStatusIfAbsent(key, SAVED);
  }

  /** Deletes a key of any kind, and returns whether it was there. A run of it is fenced. */
  public boolean delete(String key) {
    StoreErrors.checkKey(key);
    return StoreErrors.ask(() -> records.delete(key));
  }

  /**
   * Saves the key with a status, and returns true only if it was absent. A status has up to 64
   * bytes, and does not start with "@".
   */
  public boolean saveStatusIfAbsent(String key, String status) {
    StoreErrors.checkKey(key);
    StoreErrors.checkStatus(status);
    return StoreErrors.ask(() -> records.insert(key, status, keepMs));
  }

  /** The key's status, if it has one. */
  public Optional<String> checkStatus(String key) {
    return Optional.ofNullable(read(key, false)).map(IdempotenceRecords.Entry::status);
  }

  /** Sets the status atomically, and returns true only if the key had the expected one. */
  public boolean checkAndSetStatus(String key, String expected, String next) {
    StoreErrors.checkKey(key);
    StoreErrors.checkStatus(expected);
    StoreErrors.checkStatus(next);
    return StoreErrors.ask(() -> records.swap(key, expected, next, keepMs));
  }

  /** Starts a typed state machine, which has no transition until {@link StateMachine#allow}. */
  public <S extends Enum<S>> StateMachine<S> states(S initial) {
    return new StateMachine<>(this, initial, Set.of());
  }

  private IdempotenceRecords.@Nullable Entry read(String key, boolean run) {
    StoreErrors.checkKey(key);
    IdempotenceRecords.Entry entry = StoreErrors.ask(() -> records.read(key));
    if (entry != null && entry.request().isEmpty() == run) {
      throw IdempotenceException.about(
          key,
          IdempotenceException.Code.MISMATCH,
          run ? "holds a status; use checkStatus" : "belongs to a run; use lookUp");
    }
    return entry;
  }

  private void purge() {
    try {
      records.purge();
    } catch (Exception e) {
      if (!threads.isShutdown()) {
        LOG.warn("cannot purge idempotence records now: {}", Text.printable(e.toString()));
      }
    }
  }

  /** Stops the purge and the renewal of leases. The store's client stays the user's to close. */
  @Override
  public void close() {
    threads.shutdown();
  }

  /** The options of an {@link Idempotence}. */
  public static final class Builder {
    private final IdempotenceRecords records;
    private long keepMs = Duration.ofDays(30).toMillis();
    private long leaseMs = 30_000;
    private long waitMs = 5000;
    private @Nullable ObjectMapper mapper;

    private Builder(IdempotenceRecords records) {
      this.records = records;
    }

    /** How long at least a record is kept after its last change. Default: 30 days. */
    public Builder retention(Duration retention) {
      keepMs = millis("retention", retention, 1);
      return this;
    }

    /** How long after a holder has died its key counts as abandoned. Default: 30 seconds. */
    public Builder lease(Duration lease) {
      leaseMs = millis("the lease", lease, 1);
      return this;
    }

    /**
     * How long a duplicate waits for a run in progress; with zero, not at all. Default: 5 seconds.
     */
    public Builder duplicateWait(Duration wait) {
      waitMs = millis("duplicateWait", wait, 0);
      return this;
    }

    /** Writes requests, and writes and reads results, with this JSON mapper. */
    public Builder mapper(ObjectMapper mapper) {
      this.mapper = requireNonNull(mapper, "mapper");
      return this;
    }

    /** Prepares the store, and fails if it cannot be used. */
    public Idempotence open() {
      return new Idempotence(this);
    }

    private static long millis(String what, Duration time, long least) {
      if (time.compareTo(Duration.ofMillis(least)) < 0
          || time.compareTo(Duration.ofDays(36_500)) > 0) {
        throw StoreErrors.invalid(what + " must be between " + least + "ms and 100 years");
      }
      return time.toMillis();
    }
  }
}
