package io.entente.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Entente;
import io.entente.sdk.Outbox;
import io.entente.sdk.Outcome;
import io.entente.support.SharedRedis;
import io.entente.support.TestDatabase;
import io.entente.testkit.TestCoordinator;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.args.Rawable;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.executors.CommandExecutor;
import redis.clients.jedis.providers.ConnectionProvider;

/**
 * Accounts "a" and "b" in PostgreSQL with a balance of 100, and a cache of them under a new name
 * for each test. Nothing in it expires while a test runs, unless the test asks for that.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CacheRig {
  static final Duration LONG = Duration.ofHours(1);
  static final List<String> A = List.of("a");

  private final Deque<AutoCloseable> shared = new ArrayDeque<>();
  final Deque<AutoCloseable> owned = new ArrayDeque<>();
  final AtomicInteger loads = new AtomicInteger();
  TestCoordinator coordinator;
  HikariDataSource pool;
  UnifiedJedis redis;
  String name;
  Entente entente;
  Outbox outbox;

  boolean onCluster() {
    return false;
  }

  @BeforeAll
  void start() throws Exception {

    pool = new HikariDataSource(TestDatabase.POSTGRESQL.fresh());
    shared.push(pool);
    SharedRedis server = new SharedRedis(onCluster());
    shared.push(server);
    redis = server.client;
    coordinator = TestCoordinator.start();
    shared.push(coordinator);
    sql("CREATE TABLE account (id TEXT PRIMARY KEY, balance INT)");
  }

  @BeforeEach
  void reset() throws SQLException {
    sql("DELETE FROM account; INSERT INTO account VALUES ('a', 100), ('b', 100)");
    loads.set(0);
    name = "c" + UUID.randomUUID();
    entente = instance();
    outbox = outbox(entente);
  }

  @AfterEach
  void closeOwned() throws Exception {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }

  @AfterAll
  void closeShared() throws Exception {
    while (!shared.isEmpty()) {
      shared.pop().close();
    }
  }

  Entente instance() {
    Entente instance = Entente.builder(coordinator.address(), "bank").phaseTwoWait(LONG).connect();
    owned.push(instance);
    return instance;
  }

  Outbox outbox(Entente instance) {
    return instance.outbox(name + ".outbox", JdbcBarrier.of(pool));
  }

  Cache.Builder<Integer> options() {
    return Cache.builder(name, Integer.class)
        .expiry(LONG)
        .absentExpiry(LONG)
        .lease(LONG)
        .markExpiry(LONG);
  }

  /** A cache whose client has gone, so that no message can do a test's clearing for it. */
  Cache<Integer> reader() {
    try (Entente gone = instance()) {
      return options().open(gone, redis);
    }
  }

  String inRedis(String key) {
    return "entente:cache:" + name + "/" + key;
  }

  /** Without the stamp that ties it to the server. */
  String entry(String key) {
    String stored = redis.get(inRedis(key));
    return stored == null ? null : stored.replaceFirst("^R[0-9a-f]{40}", "");
  }

  Integer load(String id) throws SQLException {
    loads.incrementAndGet();
    try (Connection connection = pool.getConnection();
        Statement sql = connection.createStatement();
        ResultSet row = sql.executeQuery("SELECT balance FROM account WHERE id = '" + id + "'")) {
      return row.next() ? row.getInt(1) : null;
    }
  }

  Optional<Integer> read(Cache<Integer> cache, String id) throws SQLException {
    return cache.get(id, () -> load(id));
  }

  /** A read of "a" that has its row, and goes on when the gate opens. */
  Future<Optional<Integer>> slowRead(Cache<Integer> cache, Gate gate) throws InterruptedException {
    Future<Optional<Integer>> read = background(() -> cache.get("a", () -> gate.pass(load("a"))));
    gate.awaitArrival();
    return read;
  }

  void sql(String text) throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute(text);
    }
  }

  static void set(Connection connection, int balance) throws SQLException {
    try (Statement sql = connection.createStatement()) {
      sql.executeUpdate("UPDATE account SET balance = " + balance + " WHERE id = 'a'");
    }
  }

  static Outbox.Work setTo(int balance) {
    return branch -> set(branch.local(Connection.class), balance);
  }

  /** Writes "a", and waits until the message has been delivered too. */
  void write(Cache<Integer> cache, int balance) {
    String xid = entente.newXid();
    cache.write(xid, outbox, A, setTo(balance));
    awaitDelivery(xid);
  }

  /** Sends no message, so that only the writer itself can have cleared the keys. */
  void expectMarkedAndCleared(Cache<Integer> cache, int count) {
    List<String> keys = IntStream.range(0, count).mapToObj(i -> "k" + i).toList();
    keys.forEach(key -> cache.put(key, 1));
    Invalidation invalidation = cache.begin(entente.message("many"), keys);
    assertThat(keys).allSatisfy(key -> assertThat(entry(key)).startsWith("Wmany="));
    invalidation.committed();
    assertThat(keys).allSatisfy(key -> assertThat(entry(key)).isNull());
  }

  void awaitDelivery(String xid) {
    eventually()
        .until(
            () ->
                entente.outcome(xid).orElseThrow() instanceof Outcome.Committed outcome
                    && outcome.finished());
  }

  static <T> Future<T> background(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    thread(task);
    return task;
  }

  static Thread thread(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static ConditionFactory eventually() {
    return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
  }

  Gate gate() {
    Gate gate = new Gate();
    owned.push(gate::open);
    return gate;
  }

  /** Holds a thread at one point, until the test lets it go. */
  static final class Gate {
    private final CountDownLatch arrived = new CountDownLatch(1);
    private final CountDownLatch opened = new CountDownLatch(1);

    <T> T pass(T value) throws InterruptedException {
      arrived.countDown();
      opened.await();
      return value;
    }

    void awaitArrival() throws InterruptedException {
      assertThat(arrived.await(1, MINUTES)).isTrue();
    }

    void open() {
      opened.countDown();
    }
  }

  /** Makes every pipeline fail, since one would go around a {@link Line}. */
  private static final class NoConnections implements ConnectionProvider {
    @Override
    public redis.clients.jedis.Connection getConnection() {
      throw new JedisConnectionException("the line has no connections of its own");
    }

    @Override
    public redis.clients.jedis.Connection getConnection(CommandArguments command) {
      return getConnection();
    }

    @Override
    public void close() {
      // It has opened nothing.
    }
  }

  /** One instance's way to the plain Redis, which counts its commands and can be cut. */
  final class Line implements CommandExecutor {
    final AtomicInteger commands = new AtomicInteger();
    final UnifiedJedis client =
        RedisClient.builder().connectionProvider(new NoConnections()).commandExecutor(this).build();
    volatile boolean cut;
    volatile String deadKey = "";
    volatile Callable<?> beforeEach = () -> true;

    Line() {
      owned.addLast(client);
    }

    @Override
    public <T> T executeCommand(CommandObject<T> command) {
      commands.incrementAndGet();
      try {
        beforeEach.call();
      } catch (Exception e) {
        throw new JedisConnectionException(e);
      }
      if (cut) {
        throw new JedisConnectionException("the line is cut");
      }
      for (Rawable argument : command.getArguments()) {
        if (new String(argument.getRaw(), UTF_8).equals(inRedis(deadKey))) {
          throw new JedisConnectionException("the key's node is down");
        }
      }
      return redis.executeCommand(command);
    }

    @Override
    public void close() {
      // SharedRedis closes the real client.
    }
  }
}
