package io.entente.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.sharding.internal.growth.GrowthPlan;
import io.entente.sharding.internal.rule.ShardDatabase;
import java.sql.Connection;
import java.util.HashMap;
import java.util.Map;
import org.apache.shardingsphere.infra.expr.core.InlineExpressionParserFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RuleTest {
  private ShardedSetUp setUp;

  @BeforeAll
  void start() throws Exception {
    setUp = new ShardedSetUp(DatabaseKind.H2);
  }

  @AfterAll
  void stop() {
    setUp.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          databases; a, a; named twice
          databases; ds_${0..1}; must be a letter
          tables.t; modulo(id, 2); a key must be
          table.t x; modulo(id, 2); must be a letter
          table.t; t_${id % 2}; is not a term
          table.t; class(id, java.lang.Object); there is no "class"
          table.t; custom(id, java.lang.Object, 2); must be a letter
          table.t; modulo(id); needs more than a column
          table.t; modulo(id, 0); one count of shards
          table.t; modulo(id, 64) and hash(name, 64); more than 1024 shards
          table.t; modulo(id, 2) and hash(id, 2); names a column twice
          table.t; modulo(id, 2) and hint(2); stand alone
          table.t; range(id, 5, 5); must rise
          table.t; date(day, 2026-02-30); is not a bound
          table.t; list(land, de|fr, fr); fr is listed twice
          """)
  void aWrongRuleIsRefusedWithItsKeyAndTheReason(String key, String value, String reason) {
    Map<String, String> values = new HashMap<>(Map.of("databases", "a", "table.u", "hint(1)"));
    values.put(key, value);
    assertThatThrownBy(() -> ShardingRule.parse(values))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith(key + ": ")
        .hasMessageContaining(reason);
  }

  @Test
  void noScriptCanRun() {
    assertThatThrownBy(() -> InlineExpressionParserFactory.newInstance("t_${1 + 1}"))
        .hasMessageContaining("GROOVY");
  }

  @Test
  void aRuleThatDoesNotFitTheDatabasesIsNotSaved() throws Exception {
    try (ShardedAccounts accounts = new ShardedAccounts(setUp)) {
      String table = "table." + accounts.name;
      ShardedSetUp.update(setUp.pools.get("a"), "CREATE TABLE extra_0 (id INT PRIMARY KEY)");
      ShardedSetUp.update(setUp.pools.get("a"), "CREATE TABLE heap_0 (id INT)");
      Map.of(
              Map.of("databases", "a, z"), "there is no database \"z\"",
              Map.of("databases", "b, a"), "only a growth moves them",
              Map.of("databases", "c, d"), "only a growth moves them",
              Map.of("databases", "a, b, c, d"), "only a growth moves them",
              Map.of(table, "hash(id, 4)"), "placed by modulo(id, 4), which cannot change",
              Map.of("table.extra", "modulo(id, 2)"), "database b has no table extra_1",
              Map.of("table.extra", "modulo(other, 1)"), "a.extra_0 has no column other",
              Map.of("table.extra", "custom(id, mine, 1)"), "needs the functions [mine]",
              Map.of("table.heap", "modulo(id, 1)"), "has no primary key")
          .forEach(
              (change, reason) ->
                  assertThatThrownBy(() -> accounts.sharding.save(changed(accounts, change), 1))
                      .isInstanceOf(IllegalArgumentException.class)
                      .hasMessageContaining(reason));

      ShardingRule right = changed(accounts, Map.of("table.extra", "modulo(id, 1)"));
      assertThatThrownBy(() -> accounts.sharding.save(right, 0)).hasMessageContaining("409");
      try (Connection earlier = accounts.source.getConnection()) {
        assertThat(accounts.sharding.save(right, 1)).isEqualTo(2);
        assertThat(ShardedSetUp.rows(accounts.source, "SELECT COUNT(*) FROM extra"))
            .containsExactly("0");
        assertThat(ShardedSetUp.rows(earlier, accounts.sql("SELECT id FROM @"))).hasSize(8);
      }
    }
  }

  @Test
  void anInstanceThatIsHandedAWrongRuleKeepsItsOwn() throws Exception {
    try (ShardedAccounts accounts = new ShardedAccounts(setUp)) {
      setUp.api(accounts.name).save(accounts.values("a, b", "hash(id, 4)"), 1);

      try (Sharding late = setUp.builder(setUp.coordinator.connect("bank"), accounts.name).open()) {
        assertThatThrownBy(() -> late.dataSource().getConnection())
            .hasMessageContaining("version 2 is refused")
            .hasMessageContaining("cannot change");
        accounts.sharding.follower.awaitVersion(2);
        assertThat(accounts.sharding.rule().orElseThrow().values()).containsValue("modulo(id, 4)");
        accounts.commit(() -> accounts.update("UPDATE @ SET balance = 1 WHERE id IN (1, 2)"));
        assertThat(accounts.balances(ShardedSetUp.TWO)).startsWith(100, 1, 1, 100);

        late.save(changed(accounts, Map.of()), 2);
        assertThat(ShardedSetUp.rows(late.dataSource(), accounts.sql("SELECT id FROM @")))
            .hasSize(8);
      }
    }
  }

  @Test
  void aNewDatabaseThatIsAnOldOneUnderAnotherNameIsRefused() throws Exception {
    try (ShardedAccounts accounts = new ShardedAccounts(setUp)) {
      Map<String, ShardDatabase> databases = new HashMap<>();
      for (int i = 0; i < 4; i++) {
        String name = ShardedSetUp.FOUR.get(i);
        databases.put(
            name,
            ShardDatabase.of(accounts.name, name, setUp.pools.get(ShardedSetUp.TWO.get(i % 2))));
      }
      assertThatThrownBy(
              () -> new GrowthPlan(ShardedSetUp.TWO, ShardedSetUp.FOUR).prepare(databases))
          .hasMessage("the pool of database c leads to database a");
    }
  }

  private static ShardingRule changed(ShardedAccounts accounts, Map<String, String> change) {
    Map<String, String> values = new HashMap<>(accounts.values("a, b", "modulo(id, 4)"));
    values.putAll(change);
    return ShardingRule.parse(values);
  }
}
