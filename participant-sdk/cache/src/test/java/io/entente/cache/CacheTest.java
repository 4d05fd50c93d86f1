package io.entente.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Action;
import io.entente.sdk.Branch;
import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Step;
import io.entente.undo.JdbcUndoLog;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cache while Redis is up. */
class CacheTest extends CacheRig {
  @Test
  void aRowIsLoadedOnceAndAgainAfterAWrite() throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    assertThat(read(cache, "a")).contains(100);
    assertThat(read(cache, "a")).contains(100);
    assertThat(loads).hasValue(1);
    assertThat(entry("a")).isEqualTo("V100");
    write(cache, 70);
    assertThat(read(cache, "a")).contains(70);
    assertThat(entry("a")).isEqualTo("V70");
  }

  @Test
  void aSlowReaderCannotPutTheOldValueBack() throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    Gate slow = gate();
    Future<Optional<Integer>> old = slowRead(cache, slow);
    write(cache, 70);
    Gate next = gate();
    Future<Optional<Integer>> current = slowRead(cache, next);

    slow.open();
    assertThat(old.get()).contains(100);
    assertThat(entry("a")).as("the second reader's lease").startsWith("L");
    next.open();
    assertThat(current.get()).contains(70);
    assertThat(cache.get("a")).contains(70);
  }

  @Test
  void whileAKeyIsWrittenReadsGoToTheDatabaseAndStoreNothing() throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    read(cache, "a");
    cache.write(
        name,
        outbox,
        A,
        branch -> {
          setTo(70).run(branch);
          assertThat(read(cache, "a")).contains(100);
          assertThat(cache.put("a", 1)).isFalse();
          cache.delete("a");
          assertThat(entry("a")).matches("W" + name + "=\\d{13}");
        });
    assertThat(loads).hasValue(2);
    assertThat(read(cache, "a")).contains(70);
  }

  @Test
  void oneWritersEndLeavesAnothersMarkUnlessThatHasExpired() throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    Invalidation other = cache.begin(entente.message("other"), A);
    write(cache, 70);
    assertThat(entry("a")).matches("Wother=\\d+");
    assertThat(redis.pttl(inRedis("a"))).isPositive();

    options()
        .markExpiry(Duration.ofMillis(1))
        .open(instance(), redis)
        .begin(entente.message("dead"), A);
    eventually()
        .until(
            () -> {
              cache.begin(entente.message("other"), A);
              return !entry("a").contains("dead");
            });
    other.rolledBack();
    assertThat(entry("a")).isNull();
  }

  @Test
  void aWriteThatRollsBackLetsItsKeysBeCachedAgain() throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    assertThatThrownBy(
            () ->
                cache.write(
                    name,
                    outbox,
                    List.of("a", "b"),
                    branch -> {
                      setTo(70).run(branch);
                      throw new Rejected("no");
                    }))
        .isInstanceOf(RolledBackException.class);
    read(cache, "a");
    read(cache, "b");
    assertThat(List.of(entry("a"), entry("b"))).containsOnly("V100");
  }

  @Test
  void concurrentMissesOnSeveralInstancesLoadOnce() throws Exception {
    List<Cache<Integer>> caches = List.of(reader(), reader());
    Gate gate = gate();
    List<Future<Optional<Integer>>> reads = new ArrayList<>(List.of(slowRead(caches.get(0), gate)));
    for (int i = 0; i < 6; i++) {
      reads.add(waitingRead(caches.get(i % 2)));
    }
    gate.open();
    for (Future<Optional<Integer>> each : reads) {
      assertThat(each.get()).contains(100);
    }
    assertThat(loads).hasValue(1);
  }

  /** A read of "a" that has found another's lease, unless it has wrongly gone on. */
  private Future<Optional<Integer>> waitingRead(Cache<Integer> cache) {
    FutureTask<Optional<Integer>> read = new FutureTask<>(() -> read(cache, "a"));
    Thread thread = thread(read);
    eventually().until(() -> read.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
    return read;
  }

  @Test
  void aWaiterTakesOverWhenADeadLoadersLeaseEnds() throws Exception {
    Gate dead = gate();
    Future<Optional<Integer>> late = slowRead(reader(), dead);
    sql("UPDATE account SET balance = 70");
    Future<Optional<Integer>> waiter = waitingRead(reader());
    assertThat(redis.pttl(inRedis("a"))).isBetween(1L, LONG.toMillis());
    redis.pexpire(inRedis("a"), 1);
    assertThat(waiter.get()).contains(70);
    dead.open();
    late.get();
    assertThat(entry("a")).isEqualTo("V70");
  }

  @Test
  void aWaiterGivesUpOnALeaseThatDoesNotEnd() throws Exception {
    slowRead(reader(), gate());
    Cache<Integer> impatient = options().lease(Duration.ofMillis(5)).open(entente, redis);
    assertThat(read(impatient, "a")).contains(100);
    assertThat(entry("a")).startsWith("L");
  }

  @Test
  void aLoaderThatFailsFreesItsLease() {
    assertThatThrownBy(
            () ->
                reader()
                    .get(
                        "a",
                        () -> {
                          throw new IOException("no database");
                        }))
        .isInstanceOf(IOException.class);
    assertThat(entry("a")).isNull();
  }

  @Test
  void anAbsentRowIsCachedForItsOwnTimeUntilItIsWritten() throws Exception {
    sql("DELETE FROM account");
    Cache<Integer> cache = options().expiry(Duration.ofDays(9)).open(entente, redis);
    assertThat(read(cache, "a")).isEmpty();
    assertThat(read(cache, "a")).isEmpty();
    assertThat(loads).hasValue(1);
    assertThat(entry("a")).isEqualTo("A");
    assertThat(redis.pttl(inRedis("a"))).isBetween(1L, LONG.toMillis());
    cache.write(name, outbox, A, branch -> sql("INSERT INTO account VALUES ('a', 5)"));
    assertThat(read(cache, "a")).contains(5);
  }

  @Test
  void entriesThatAreLoadedTogetherExpireApart() {
    Cache<Integer> cache = options().expiry(Duration.ofDays(100)).open(entente, redis);
    List<Long> days =
        IntStream.range(0, 40)
            .mapToObj(
                i -> {
                  cache.get("k" + i, () -> i);
                  return Duration.ofMillis(redis.pttl(inRedis("k" + i))).toDays();
                })
            .distinct()
            .toList();
    assertThat(days).hasSizeGreaterThan(1).allMatch(each -> each >= 89 && each <= 100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "V", "V{", "Vnull", "V\"text\"", "V1 2", "Anything", "?", "a list"})
  void anEntryThatCannotBeReadIsAMissAndIsReplaced(String junk) throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    cache.put("a", 1);
    String stamp = redis.getDel(inRedis("a")).replace("V1", "");
    if (junk.equals("a list")) {
      redis.rpush(inRedis("a"), junk);
    } else {
      redis.set(inRedis("a"), stamp + junk);
    }
    assertThat(cache.get("a")).isEmpty();
    assertThat(read(cache, "a")).contains(100);
    assertThat(entry("a")).isEqualTo("V100");
  }

  @Test
  void plainCommandsTakeAnyTextAsAKeyAndRevokeALease() throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    for (String key : List.of("{tag} \n\0é😀", "é".repeat(256))) {
      assertThat(cache.put(key, 7)).isTrue();
      assertThat(cache.get(key)).contains(7);
      cache.delete(key);
      assertThat(cache.get(key)).isEmpty();
    }
    Gate gate = gate();
    Future<Optional<Integer>> slow = slowRead(cache, gate);
    cache.delete("a");
    gate.open();
    slow.get();
    assertThat(entry("a")).isNull();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 200})
  void aWriteMarksAndClearsEachOfItsKeys(int keys) {
    expectMarkedAndCleared(options().open(entente, redis), keys);
  }

  @Test
  void badInputIsRefusedWithTheReason() {
    Cache<Integer> cache = options().open(entente, redis);
    assertThatThrownBy(() -> cache.get("")).hasMessageContaining("from 1 to 512 bytes");
    assertThatThrownBy(() -> cache.get("é".repeat(257))).hasMessageContaining("and not 514");
    assertThatThrownBy(() -> cache.get("\ud83d")).hasMessageContaining("surrogate");
    assertThatThrownBy(() -> cache.write(name, outbox, List.of(), setTo(1)))
        .hasMessageContaining("from 1 to 1000 cache keys");
    assertThatThrownBy(() -> cache.write(name, outbox, List.of("a", ""), setTo(1)))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> cache.invalidateWith(entente.message(), A))
        .hasMessageContaining("begin or write");
    assertThatThrownBy(() -> Cache.builder("a/b", Integer.class))
        .hasMessageContaining("cache name");
    assertThatThrownBy(() -> options().lease(Duration.ZERO))
        .hasMessageContaining("lease goes from");
    assertThatThrownBy(
            () ->
                entente.inTransaction(
                    name,
                    tx -> {
                      cache.write(name + ".inner", outbox, A, setTo(1));
                      return true;
                    }))
        .hasMessageContaining("use invalidateWith");
    assertThat(entry("a")).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUndecidedWriteIsNotCachedAndItsEndClearsTheMark(boolean commits) throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    read(cache, "a");
    inUndoLogTransaction(
        cache,
        commits,
        () -> {
          assertThat(read(cache, "a")).contains(70);
          assertThat(entry("a")).startsWith("W");
        });
    assertThat(entry("a")).isNull();
    assertThat(read(cache, "a")).contains(commits ? 70 : 100);
  }

  @Test
  void aRollbackClearsWhatWasCachedAfterItsMarkWasLost() throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    inUndoLogTransaction(
        cache,
        false,
        () -> {
          redis.del(inRedis("a"));
          read(cache, "a");
          assertThat(entry("a")).isEqualTo("V70");
        });
    assertThat(read(cache, "a")).contains(100);
  }

  private interface Meanwhile {
    void run() throws Exception;
  }

  private void inUndoLogTransaction(Cache<Integer> cache, boolean commits, Meanwhile meanwhile) {
    DataSource source = entente.dataSource(name + ".db", JdbcUndoLog.of(pool));
    try {
      entente.inTransaction(
          name,
          tx -> {
            cache.invalidateWith(tx, A);
            try (Connection connection = source.getConnection()) {
              set(connection, 70);
            }
            meanwhile.run();
            if (!commits) {
              throw new Rejected("no");
            }
            return true;
          });
    } catch (RolledBackException e) {
      assertThat(e).hasCauseInstanceOf(Rejected.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSubmittedSagaKeepsItsKeysMarkedUntilItHasEnded(boolean commits) throws Exception {
    Cache<Integer> cache = options().open(entente, redis);
    Resource<Integer, Integer> debit = Resource.of(name + ".debit", Integer.class, Integer.class);
    Resource<Integer, Integer> pay = Resource.of(name + ".pay", Integer.class, Integer.class);
    Gate paying = gate();
    entente.serve(debit, new Debit(), JdbcBarrier.of(pool));
    entente.serve(
        pay,
        (Action<Integer, Integer>)
            (branch, amount) -> {
              if (!paying.pass(commits)) {
                throw new Rejected("no");
              }
              return amount;
            },
        JdbcBarrier.of(pool));
    read(cache, "a");

    Future<Outcome> outcome =
        cache
            .invalidateWith(entente.saga(name).step("debit", debit, 70).pivot("pay", pay, 1), A)
            .runAsync();
    paying.awaitArrival();
    assertThat(read(cache, "a")).contains(70);
    assertThat(entry("a")).startsWith("W");
    paying.open();
    assertThat(outcome.get() instanceof Outcome.Committed).isEqualTo(commits);
    assertThat(entry("a")).isNull();
    assertThat(read(cache, "a")).contains(commits ? 70 : 100);
  }

  private static final class Debit implements Step<Integer, Integer> {
    @Override
    public Integer run(Branch branch, Integer balance) throws Exception {
      setTo(balance).run(branch);
      return balance;
    }

    @Override
    public void compensate(Branch branch, Integer balance, Integer result) throws Exception {
      setTo(100).run(branch);
    }
  }
}
