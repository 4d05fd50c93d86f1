package io.entente.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.jdbc.JdbcIdempotence;
import io.entente.protocol.RetryPolicy;
import io.entente.retry.Retry;
import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.MessagePlan;
import io.entente.sdk.Outbox;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.support.RedisProcess;
import io.entente.undo.JdbcUndoLog;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.RedisClient;

/** The cache when a writer dies, or Redis fails. */
class CacheFaultsTest extends CacheRig {
  private static final Duration BRIEF = Duration.ofMillis(1);

  @Test
  void aHitIsOneCommand() throws Exception {
    Line line = new Line();
    Cache<Integer> cache = options().open(entente, line.client);
    read(cache, "a");
    line.commands.set(0);
    assertThat(read(cache, "a")).contains(100);
    assertThat(line.commands).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWriterThatDiesAfterItsCommitLeavesNoStaleEntry(boolean marked) throws Exception {
    Cache<Integer> survivor = options().open(entente, redis);
    read(survivor, "a");
    Line line = new Line();
    line.cut = !marked;
    try (Entente dying = instance();
        Connection local = pool.getConnection()) {
      Outbox own = outbox(dying);
      MessagePlan message = dying.message(name).timeout(LONG);
      options().acceptStaleReads().open(dying, line.client).begin(message, A);
      local.setAutoCommit(false);
      message.enlist(own, local);
      set(local, 70);
      local.commit();
    }
    assertThat(read(survivor, "a")).contains(marked ? 70 : 100);

    askTheSender(name);
    awaitDelivery(name);
    assertThat(read(survivor, "a")).contains(70);
    assertThat(entry("a")).isEqualTo("V70");
  }

  /** An operator's rollback starts the asking, as the message's timeout would. */
  private void askTheSender(String xid) throws Exception {
    HttpResponse<String> response =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(
                        coordinator.httpAddress().resolve("/v1/transactions/" + xid + "/rollback"))
                    .version(HttpClient.Version.HTTP_1_1)
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString("{\"note\": \"it has died\"}"))
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isIn(200, 202, 409);
  }

  @Test
  void aStrictWriteThatCannotMarkDoesNotRun() throws Exception {
    Line line = new Line();
    Cache<Integer> strict = options().open(entente, line.client);
    line.cut = true;
    assertThatThrownBy(() -> strict.write(name, outbox, A, setTo(70)))
        .isInstanceOf(CacheUnavailableException.class)
        .hasMessageContaining("the write has not run");
    assertThatThrownBy(() -> strict.invalidateWith(entente.saga(), A))
        .isInstanceOf(CacheUnavailableException.class);
    assertThat(load("a")).isEqualTo(100);

    line.cut = false;
    strict.write(name, outbox, A, setTo(70));
    assertThat(read(reader(), "a")).contains(70);
  }

  @Test
  void aTransactionThatAStrictCacheRefusesEndsWhileRedisIsDown() {
    Line line = new Line();
    Cache<Integer> strict = options().open(entente, line.client);
    line.cut = true;
    Future<Boolean> refused =
        background(
            () ->
                entente.inTransaction(
                    name,
                    tx -> {
                      strict.invalidateWith(tx, A);
                      return true;
                    }));
    eventually().until(refused::isDone);
    assertThatThrownBy(refused::get).hasStackTraceContaining("the write has not run");
    assertThat(entente.outcome(name).orElseThrow())
        .matches(outcome -> outcome instanceof Outcome.RolledBack end && end.finished());
  }

  @Test
  void aTransactionThatWaitsForRedisHoldsNoRow() throws Exception {
    Line line = new Line();
    Cache<Integer> cache = options().acceptStaleReads().open(entente, line.client);
    DataSource source = entente.dataSource(name + ".db", JdbcUndoLog.of(pool));
    line.cut = true;
    for (boolean commits : List.of(true, false, true)) {
      String xid = entente.newXid();
      Gate written = gate();
      written.open();
      background(
          () ->
              entente.inTransaction(
                  xid,
                  tx -> {
                    cache.invalidateWith(tx, A);
                    try (Connection connection = source.getConnection()) {
                      set(connection, commits ? 70 : 0);
                    }
                    written.pass(true);
                    if (!commits) {
                      throw new IllegalStateException("no");
                    }
                    return true;
                  }));
      written.awaitArrival();
    }
    line.cut = false;
  }

  @ParameterizedTest
  @ValueSource(strings = {"message", "saga", "open"})
  void aTransactionsOwnRetryPolicyDoesNotEndItsInvalidation(String mode) throws Exception {
    Line line = new Line();
    Cache<Integer> cache =
        options().acceptStaleReads().outagePause(LONG).open(entente, line.client);
    Resource<Integer, Integer> pay = Resource.of(name + ".pay", Integer.class, Integer.class);
    entente.serve(pay, (Action<Integer, Integer>) (branch, amount) -> amount, Barrier.none());
    read(cache, "a");
    line.commands.set(0);
    line.cut = true;
    RetryPolicy once = RetryPolicy.never();
    thread(
        () -> {
          switch (mode) {
            case "message" -> {
              MessagePlan message = entente.message(name).retry(once);
              cache.begin(message, A);
              message.send(outbox, setTo(70));
            }
            case "saga" ->
                cache.invalidateWith(entente.saga(name).retry(once).pivot("pay", pay, 1), A).run();
            default ->
                entente
                    .open(name)
                    .retry(once)
                    .run(
                        tx -> {
                          cache.invalidateWith(tx, A);
                          return true;
                        });
          }
        });
    eventually().alias("the mark and two attempts").until(() -> line.commands.get() >= 3);
    line.cut = false;
    awaitDelivery(name);
    assertThat(entry("a")).isNull();
  }

  @Test
  void aNodeThatIsDownKeepsNoOldEntryOnTheOthers() throws Exception {
    Cache<Integer> reader = reader();
    Line line = new Line();
    Cache<Integer> cache = options().acceptStaleReads().open(entente, line.client);
    read(reader, "b");
    line.deadKey = "a";
    cache.write(name, outbox, List.of("a", "b"), branch -> sql("UPDATE account SET balance = 70"));
    eventually().until(() -> read(reader, "b").equals(Optional.of(70)));
    assertThat(entente.outcome(name).orElseThrow())
        .matches(outcome -> outcome instanceof Outcome.Committed end && !end.finished());
    line.deadKey = "";
    awaitDelivery(name);
  }

  @Test
  void keysThatCannotGoTogetherGoOneByOne() {
    expectMarkedAndCleared(options().open(entente, new Line().client), 5);
  }

  /** Writes 70, while the mark is lost and a reader stores the old value. */
  private Outbox.Work losingItsMark(Cache<Integer> reader, Runnable then) {
    return branch -> {
      setTo(70).run(branch);
      redis.del(inRedis("a"));
      read(reader, "a");
      assertThat(entry("a")).isEqualTo("V100");
      then.run();
    };
  }

  @Test
  void aStrictWriteReturnsOnlyOnceItHasClearedWithoutHelpFromItsMessage() throws Exception {
    Cache<Integer> reader = reader();
    Line line = new Line();
    Cache<Integer> strict = options().strictWait(LONG).open(entente, line.client);
    Thread writer = Thread.currentThread();
    Gate message = gate();
    Runnable failTwice =
        () -> {
          int[] failures = {0};
          line.beforeEach =
              () -> {
                if (!Thread.currentThread().equals(writer)) {
                  return message.pass(true);
                } else if (failures[0]++ < 2) {
                  throw new IllegalStateException("no answer");
                }
                return true;
              };
        };
    strict.write(name, outbox, A, losingItsMark(reader, failTwice));
    assertThat(read(reader, "a")).contains(70);
  }

  @Test
  void aStrictWriteThatCannotClearSaysThatItHasCommitted() throws Exception {
    Cache<Integer> reader = reader();
    Line line = new Line();
    Cache<Integer> strict = options().strictWait(BRIEF).open(entente, line.client);
    assertThatThrownBy(
            () -> strict.write(name, outbox, A, losingItsMark(reader, () -> line.cut = true)))
        .isInstanceOf(InvalidationPendingException.class)
        .hasMessageContaining("has committed");
    assertThat(load("a")).isEqualTo(70);
    assertThat(read(reader, "a")).contains(100);

    line.cut = false;
    awaitDelivery(name);
    assertThat(read(reader, "a")).contains(70);
  }

  @Test
  void aWriteThatHasCommittedIsRepeatedNeitherByARetryNorUnderItsKey() throws Exception {
    Line line = new Line();
    Cache<Integer> strict = options().strictWait(BRIEF).open(entente, line.client);
    AtomicInteger runs = new AtomicInteger();
    Callable<Boolean> write =
        () -> {
          runs.incrementAndGet();
          strict.write(name, outbox, A, losingItsMark(reader(), () -> line.cut = true));
          return true;
        };
    JdbcDataSource keys = new JdbcDataSource();
    keys.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    Retry retry = Retry.of(RetryPolicy.fixed(Duration.ofMillis(1)).maxAttempts(3));

    try (Idempotence once = Idempotence.open(JdbcIdempotence.of(keys))) {
      assertThatThrownBy(() -> once.run("k", 1, Boolean.class, attempt -> retry.call(write::call)))
          .isInstanceOf(InvalidationPendingException.class);
      assertThatThrownBy(() -> once.run("k", 1, Boolean.class, attempt -> write.call()))
          .hasMessageContaining("may have taken effect");
    }

    assertThat(runs).hasValue(1);
    line.cut = false;
    awaitDelivery(name);
  }

  @Test
  void afterOneFailureReadsLeaveRedisAlone() throws Exception {
    Line line = new Line();
    Cache<Integer> cache = options().outagePause(LONG).open(entente, line.client);
    line.cut = true;
    for (int i = 0; i < 5; i++) {
      assertThat(read(cache, "a")).contains(100);
    }
    assertThat(cache.get("a")).isEmpty();
    assertThat(line.commands).hasValue(1);
    assertThatThrownBy(() -> cache.put("a", 1)).isInstanceOf(CacheUnavailableException.class);
    assertThatThrownBy(() -> cache.delete("a")).isInstanceOf(CacheUnavailableException.class);
  }

  @Test
  void onlyOneReaderAtATimeWaitsForARedisThatHangs() throws Exception {
    Line line = new Line();
    Cache<Integer> cache = options().outagePause(BRIEF).open(entente, line.client);
    line.cut = true;
    read(cache, "a");
    Gate hanging = gate();
    line.beforeEach = () -> hanging.pass(true);
    Future<Optional<Integer>> probe =
        background(
            () -> {
              eventually().until(() -> read(cache, "a").isPresent() && line.commands.get() > 1);
              return read(cache, "a");
            });
    hanging.awaitArrival();
    assertThat(read(cache, "a")).contains(100);
    assertThat(line.commands).hasValue(2);

    line.cut = false;
    hanging.open();
    assertThat(probe.get()).contains(100);
    assertThat(entry("a")).isEqualTo("V100");
  }

  @Test
  void aRedisThatComesBackWithAnOldEntryLosesIt(@TempDir Path folder) throws Exception {
    try (RedisProcess server = new RedisProcess(folder);
        RedisClient client = RedisClient.create("127.0.0.1", server.port)) {
      Cache<Integer> cache = options().acceptStaleReads().outagePause(BRIEF).open(entente, client);
      read(cache, "a");
      read(cache, "b");
      server.kill();
      cache.write(name, outbox, A, setTo(70));
      assertThat(read(cache, "a")).contains(70);

      server.start();
      awaitDelivery(name);
      eventually().until(() -> read(cache, "b").equals(cache.get("b")));
      assertThat(read(cache, "a")).contains(70);
      assertThat(cache.get("a")).contains(70);
    }
  }
}
