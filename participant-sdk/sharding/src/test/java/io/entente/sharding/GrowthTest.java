package io.entente.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.entente.sharding.internal.growth.CoordinatorApi;
import io.entente.sharding.internal.growth.GrowthPlan;
import io.entente.sharding.internal.growth.ShardSwitch;
import io.entente.sharding.internal.growth.SwitchResult;
import io.entente.sharding.internal.rule.PlacementRegister;
import io.entente.sharding.internal.rule.RuleDefinition;
import io.entente.sharding.internal.rule.ShardDatabase;
import io.entente.sharding.internal.rule.WriteFence;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(DatabaseKind.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GrowthTest {
  private static final GrowthPlan MOVE = new GrowthPlan(ShardedSetUp.TWO, ShardedSetUp.FOUR);
  private static final Duration PATIENT = Duration.ofMinutes(1);

  @Parameter DatabaseKind engine;
  private ShardedSetUp setUp;

  @BeforeParameterizedClassInvocation
  void start(DatabaseKind kind) throws Exception {
    setUp = new ShardedSetUp(kind);
  }

  @AfterParameterizedClassInvocation
  void stop() {
    if (setUp != null) {
      setUp.close();
      setUp = null;
    }
  }

  /** The databases as a worker sees them, with a hook before each of its local transactions. */
  private Map<String, ShardDatabase> worker(String rule, ShardedAccounts.Work hook) {
    Map<String, ShardDatabase> databases = new HashMap<>();
    setUp.pools.forEach(
        (name, pool) -> {
          InvocationHandler hooked =
              (proxy, method, arguments) -> {
                hook.run();
                return pool.getConnection();
              };
          Object source =
              Proxy.newProxyInstance(
                  getClass().getClassLoader(), new Class<?>[] {DataSource.class}, hooked);
          databases.put(
              name,
              new ShardDatabase(
                  rule, name, (DataSource) source, engine == DatabaseKind.POSTGRESQL));
        });
    return databases;
  }

  private SwitchResult change(
      String rule, Duration patience, ShardedAccounts.Work hook, Runnable heartbeat)
      throws Exception {
    return new ShardSwitch(MOVE, worker(rule, hook), setUp.api(rule), patience, heartbeat).run();
  }

  private SwitchResult change(String rule) throws Exception {
    return change(rule, PATIENT, () -> {}, () -> {});
  }

  private void copy(String rule, ShardedAccounts.Work hook) throws SQLException {
    Map<String, ShardDatabase> databases = worker(rule, hook);
    MOVE.prepare(databases);
    for (GrowthPlan.Part part : MOVE.parts(databases)) {
      part.copy(databases, () -> {});
    }
  }

  @Test
  void theJobMovesTheShardsAndAnInstanceWithTheOldRuleGetsOnlyErrors() throws Exception {
    try (ShardedAccounts accounts = new ShardedAccounts(setUp);
        Connection slow = accounts.source.getConnection()) {
      accounts.sharding.serveGrowth(PATIENT);

      assertThat(accounts.sharding.grow(ShardedSetUp.FOUR).rows()).isEqualTo(4);

      accounts.commit(() -> accounts.update("UPDATE @ SET balance = 7"));
      for (int id : List.of(0, 2)) {
        String write = accounts.sql("UPDATE @ SET balance = 1 WHERE id = " + id);
        assertThatThrownBy(() -> accounts.commit(() -> slow.createStatement().execute(write)))
            .hasCauseInstanceOf(SQLException.class);
      }
      assertThatThrownBy(() -> ShardedSetUp.rows(slow, accounts.sql("SELECT SUM(balance) FROM @")))
          .isInstanceOf(SQLException.class);
      assertThat(ShardedSetUp.rows(accounts.source, accounts.sql("SELECT SUM(balance) FROM @")))
          .containsExactly("56");
      assertThat(accounts.balances(ShardedSetUp.FOUR)).hasSize(8).containsOnly(7);
      assertThatThrownBy(() -> accounts.sharding.grow(ShardedSetUp.FOUR))
          .hasMessageContaining("times as many");
    }
  }

  @Test
  void changesSinceTheCopyAreCaughtUpAndNoReadSeesTheCopy() throws Exception {
    try (ShardedAccounts accounts = new ShardedAccounts(setUp)) {
      copy(accounts.name, () -> {});
      accounts.commit(
          () -> {
            accounts.update("DELETE FROM @ WHERE id = 2");
            accounts.update("UPDATE @ SET balance = 3 WHERE id = 3");
            accounts.update("INSERT INTO @ (id, balance) VALUES (10, 10)");
          });
      assertThat(ShardedSetUp.rows(accounts.source, accounts.sql("SELECT id FROM @"))).hasSize(8);

      assertThat(change(accounts.name).caughtUp()).isEqualTo(3);
      assertThat(accounts.balances(ShardedSetUp.FOUR))
          .containsExactly(100, 100, 3, 100, 100, 100, 100, 10);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE @ SET balance = 1",
        "SELECT id FROM @ WHERE id = 2 FOR UPDATE",
        "UPDATE @ SET balance = balance WHERE id = 2"
      })
  void theSwitchWaitsForATransactionThatBeganBeforeThePause(String sql) throws Exception {
    try (ShardedAccounts accounts = new ShardedAccounts(setUp)) {
      CountDownLatch waiting = new CountDownLatch(1);
      CompletableFuture<SwitchResult> grown = new CompletableFuture<>();
      accounts.rollBack(
          () -> {
            try (Connection connection = accounts.source.getConnection()) {
              connection.createStatement().execute(accounts.sql(sql));
            }
            copy(accounts.name, () -> {});
            assertThatThrownBy(() -> change(accounts.name, Duration.ZERO, () -> {}, () -> {}))
                .hasMessageContaining("may still be undone");
            // That attempt has let writes go on.
            accounts.update("DELETE FROM @ WHERE id = 3");
            inBackground(grown, () -> change(accounts.name, PATIENT, () -> {}, waiting::countDown));
            waiting.await();
          });
      grown.get();
      assertThat(accounts.balances(ShardedSetUp.FOUR)).hasSize(8).containsOnly(100);
    }
  }

  @Test
  void aLocalTransactionThatSpansThePauseCannotCommit() throws Exception {
    try (ShardedAccounts accounts = new ShardedAccounts(setUp)) {
      CountDownLatch verifying = new CountDownLatch(1);
      CompletableFuture<SwitchResult> grown = new CompletableFuture<>();
      assertThatThrownBy(
              () ->
                  accounts.commit(
                      () -> {
                        try (Connection connection = accounts.source.getConnection()) {
                          connection.setAutoCommit(false);
                          connection.createStatement().execute(accounts.sql("DELETE FROM @"));
                          inBackground(
                              grown,
                              () -> change(accounts.name, PATIENT, () -> {}, verifying::countDown));
                          verifying.await();
                          connection.commit();
                        }
                      }))
          .hasCauseInstanceOf(SQLTransactionRollbackException.class);
      grown.get();
      assertThat(accounts.balances(ShardedSetUp.FOUR)).hasSize(8).containsOnly(100);
    }
  }

  @Test
  void aTableIsNotAddedOnceTheSwitchMayHaveListedThem() throws Exception {
    try (ShardedAccounts accounts = new ShardedAccounts(setUp)) {
      ShardedSetUp.update(
          setUp.pools.get("a"), accounts.sql("CREATE TABLE @x_0 (id INT PRIMARY KEY)"));
      Map<String, String> values = new HashMap<>(accounts.values("a, b", "modulo(id, 4)"));
      values.put(accounts.sql("table.@x"), "modulo(id, 1)");
      RuleDefinition longer = RuleDefinition.parse(values);
      Map<String, ShardDatabase> databases = worker(accounts.name, () -> {});
      WriteFence first = new WriteFence(ShardDatabase.named(databases, "a"));
      first.change(
          first.state(), new WriteFence.State(ShardedSetUp.TWO, WriteFence.Phase.PAUSED, 1));

      assertThatThrownBy(() -> accounts.sharding.save(ShardingRule.parse(values), 1))
          .hasMessageContaining("switch");
      assertThatThrownBy(() -> new PlacementRegister(databases, Set.of()).enter(longer))
          .hasMessageContaining("switch");
      assertThat(setUp.api(accounts.name).version()).isEqualTo(1);
    }
  }

  /** Makes a table whose third shard has a row in its old database, and a rule that has it. */
  private Map<String, String> withFilledTable(String name, String databases) throws SQLException {
    for (String shard : List.of("a.0", "b.1", "a.2", "c.2")) {
      String[] parts = shard.split("\\.");
      ShardedSetUp.update(
          setUp.pools.get(parts[0]),
          "CREATE TABLE %sx_%s (id INT PRIMARY KEY)".formatted(name, parts[1]));
    }
    ShardedSetUp.update(setUp.pools.get("a"), "INSERT INTO " + name + "x_2 VALUES (2)");
    return Map.of(
        "databases",
        databases,
        "table." + name,
        "modulo(id, 3)",
        "table." + name + "x",
        "modulo(id, 3)");
  }

  @Test
  void aSwitchDoesNotLeaveATableBehindThatNoInstanceHasTakenUp() throws Exception {
    String name = newRule("id INT PRIMARY KEY");
    Map<String, String> values = withFilledTable(name, "a, b");
    setUp.api(name).save(values, 1);

    assertThatThrownBy(() -> change(name)).hasMessageContaining(name + "x");

    new PlacementRegister(worker(name, () -> {}), Set.of()).enter(RuleDefinition.parse(values));
    change(name);
    assertThat(ShardedSetUp.rows(setUp.pools.get("c"), "SELECT id FROM " + name + "x_2"))
        .containsExactly("2");
  }

  @Test
  void aTableWhoseRowsAGrowthHasLeftBehindIsRefused() throws Exception {
    String name = newRule("id INT PRIMARY KEY");
    RuleDefinition late = RuleDefinition.parse(withFilledTable(name, "a, b, c, d"));
    change(name);
    PlacementRegister register = new PlacementRegister(worker(name, () -> {}), Set.of());

    assertThatThrownBy(() -> register.enter(late)).hasMessageContaining("a." + name + "x_2");

    ShardedSetUp.update(setUp.pools.get("a"), "DELETE FROM " + name + "x_2");
    register.enter(late);
  }

  @Test
  void aTableThatCouldNotBeRenamedStopsTheSwitchBeforeItsDecision() throws Exception {
    try (ShardedAccounts accounts = new ShardedAccounts(setUp)) {
      ShardedSetUp.update(setUp.pools.get("a"), accounts.sql("CREATE TABLE @_2_moved (id INT)"));
      assertThatThrownBy(() -> change(accounts.name)).hasMessageContaining("_2_moved");
      assertThat(
              new WriteFence(ShardDatabase.of(accounts.name, "a", setUp.pools.get("a")))
                  .state()
                  .phase())
          .isEqualTo(WriteFence.Phase.OPEN);
    }
  }

  /** One shard moves, and nothing routes, so that a round is cheap. */
  private String newRule(String columns) throws Exception {
    String name = setUp.newName();
    for (String shard : List.of("a.0", "b.1", "a.2", "c.2")) {
      String[] parts = shard.split("\\.");
      ShardedSetUp.update(
          setUp.pools.get(parts[0]), "CREATE TABLE %s_%s (%s)".formatted(name, parts[1], columns));
    }
    Map<String, ShardDatabase> databases = worker(name, () -> {});
    RuleDefinition rule =
        RuleDefinition.parse(Map.of("databases", "a, b", "table." + name, "modulo(id, 3)"));
    new PlacementRegister(databases, Set.of()).enter(rule);
    setUp.api(name).save(rule.values(), 0);
    return name;
  }

  /** A worker that stalls while another takes over may die there, or wake up and go on. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWorkerMayStopBeforeAnyOfItsSteps(boolean dies) throws Exception {
    String name = newRule("id INT PRIMARY KEY, balance INT");
    AtomicBoolean stopped = new AtomicBoolean(true);
    int step = 0;
    while (stopped.getAndSet(false)) {
      rewind(name);
      AtomicInteger left = new AtomicInteger(step++);
      ShardedAccounts.Work hook =
          () -> {
            if (left.getAndDecrement() == 0) {
              stopped.set(true);
              takeOver(name);
            }
            if (dies && stopped.get()) {
              throw new SQLException("killed");
            }
          };
      Throwable end =
          catchThrowable(
              () -> {
                copy(name, hook);
                change(name, PATIENT, hook, () -> {});
              });
      if (!stopped.get()) {
        assertThat(end).isNull();
        takeOver(name);
      }
      assertThat(
              ShardedSetUp.rows(
                  setUp.pools.get("c"), "SELECT id, balance FROM " + name + "_2 ORDER BY id"))
          .as("after a stop before step %d", step)
          .containsExactly("2 101", "8 8");
      for (ShardDatabase database : worker(name, () -> {}).values()) {
        WriteFence.State fence = new WriteFence(database).state();
        assertThat(fence.phase()).isEqualTo(WriteFence.Phase.OPEN);
        assertThat(fence.layout()).isEqualTo(ShardedSetUp.FOUR);
      }
      assertThat(
              setUp
                  .api(name)
                  .send("GET", "/v1/config/" + name, null)
                  .at("/values/databases")
                  .asText())
          .isEqualTo("a, b, c, d");
    }
    assertThat(step).isGreaterThan(20);
  }

  /** Completes the growth, and then writes as an application would. */
  private void takeOver(String name) throws Exception {
    change(name);
    DataSource live = setUp.pools.get("c");
    ShardedSetUp.update(live, "UPDATE " + name + "_2 SET balance = balance + 1");
    ShardedSetUp.update(live, "DELETE FROM " + name + "_2 WHERE id = 5");
    ShardedSetUp.update(live, "INSERT INTO " + name + "_2 VALUES (8, 8)");
  }

  private void rewind(String name) throws Exception {
    DataSource old = setUp.pools.get("a");
    ShardedSetUp.update(
        old, "ALTER TABLE IF EXISTS %s_2_moved RENAME TO %s_2".formatted(name, name));
    for (DataSource pool : setUp.pools.values()) {
      ShardedSetUp.update(
          pool, "UPDATE entente_shard_fence SET layout = 'a,b' WHERE rule_name = '" + name + "'");
    }
    ShardedSetUp.update(setUp.pools.get("c"), "DELETE FROM " + name + "_2");
    ShardedSetUp.update(old, "DELETE FROM " + name + "_2");
    ShardedSetUp.update(old, "INSERT INTO " + name + "_2 VALUES (2, 100), (5, 100)");
    CoordinatorApi api = setUp.api(name);
    api.save(Map.of("databases", "a, b"), api.version());
  }

  @Test
  void pagesOfEveryKindOfValueArriveUnchangedThoughAUniqueValueHasChangedHands() throws Exception {
    String name =
        newRule(
            "land VARCHAR(9), id INT, seat INT UNIQUE, price DECIMAL(20, 4), ratio DOUBLE"
                + " PRECISION, seen TIMESTAMP(6), paid BOOLEAN, photo BYTEA, note VARCHAR(9), twice"
                + " INT GENERATED ALWAYS AS (id * 2)"
                + (engine == DatabaseKind.H2 ? "" : " STORED")
                + ", PRIMARY KEY (land, id)");
    String table = name + "_2";
    DataSource old = setUp.pools.get("a");
    ShardedSetUp.update(
        old,
        "INSERT INTO "
            + table
            + " (land, id, seat, price, ratio, seen, paid, photo) SELECT CONCAT('é''', MOD(n, 2)),"
            + " n, n, n * 1.0001, n / 3e0, TIMESTAMP '2026-03-29 02:30:00.000001', n > 9, "
            + (engine == DatabaseKind.H2 ? "X'00ff'" : "'\\x00ff'")
            + " FROM GENERATE_SERIES(1, 2000) AS s (n)");
    copy(name, () -> {});
    ShardedSetUp.update(old, "UPDATE " + table + " SET seat = -1 WHERE id = 1999");
    ShardedSetUp.update(old, "UPDATE " + table + " SET seat = 1999 WHERE id = 2");
    String all = "SELECT * FROM " + table + " ORDER BY id";
    List<String> before = ShardedSetUp.rows(old, all);

    assertThat(change(name).rows()).isEqualTo(2000);
    assertThat(ShardedSetUp.rows(setUp.pools.get("c"), all)).isEqualTo(before);
  }

  @Test
  void aTableThatWouldNotBeTheSameIsNotMoved() throws Exception {
    String numbered = newRule("id INT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY");
    assertThatThrownBy(() -> change(numbered)).hasMessageContaining("count would start again");
    String other = newRule("id INT PRIMARY KEY");
    ShardedSetUp.update(setUp.pools.get("a"), "ALTER TABLE " + other + "_2 ADD note INT");
    assertThatThrownBy(() -> change(other)).hasMessageContaining("other columns");
    String referring = newRule("id INT PRIMARY KEY, boss INT");
    ShardedSetUp.update(
        setUp.pools.get("a"),
        "ALTER TABLE @_2 ADD FOREIGN KEY (boss) REFERENCES @_0".replace("@", referring));
    assertThatThrownBy(() -> change(referring)).hasMessageContaining("a foreign key");
  }

  private static <T> void inBackground(CompletableFuture<T> result, Callable<T> work) {
    new Thread(
            () -> {
              try {
                result.complete(work.call());
              } catch (Exception e) {
                result.completeExceptionally(e);
              }
            })
        .start();
  }
}
