package io.entente.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.entente.sdk.RolledBackException;
import io.entente.sharding.internal.rule.ShardDatabase;
import io.entente.sharding.internal.rule.WriteFence;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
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
class WritesTest {
  @Parameter DatabaseKind engine;
  private ShardedSetUp setUp;
  private ShardedAccounts accounts;

  @BeforeParameterizedClassInvocation
  void start(DatabaseKind kind) throws Exception {
    setUp = new ShardedSetUp(kind);
    accounts = new ShardedAccounts(setUp);
  }

  @AfterParameterizedClassInvocation
  void stop() {
    if (setUp != null) {
      accounts.close();
      setUp.close();
      setUp = null;
    }
  }

  /** The ways in which JDBC takes 1 from every account. */
  enum Way {
    UPDATE,
    EXECUTE,
    PREPARED,
    BATCH,
    PREPARED_BATCH,
    THROUGH_A_RESULT_SET,
    THROUGH_THE_METADATA
  }

  private void takeOne(Way way, Connection connection) throws SQLException {
    String all = accounts.sql("UPDATE @ SET balance = balance - 1");
    try (Statement plain = connection.createStatement();
        PreparedStatement whole = connection.prepareStatement(all);
        PreparedStatement each = connection.prepareStatement(all + " WHERE id = ?")) {
      switch (way) {
        case UPDATE -> assertThat(plain.executeUpdate(all)).isEqualTo(8);
        case EXECUTE -> plain.execute(all);
        case PREPARED -> assertThat(whole.executeUpdate()).isEqualTo(8);
        case BATCH -> {
          plain.addBatch(all + " WHERE id < 4");
          plain.addBatch(all + " WHERE id >= 4");
          assertThat(plain.executeBatch()).containsExactly(4, 4);
        }
        case PREPARED_BATCH -> {
          for (int id = 0; id < 8; id++) {
            each.setLong(1, id);
            each.addBatch();
          }
          assertThat(each.executeBatch()).hasSize(8).containsOnly(1);
        }
        case THROUGH_A_RESULT_SET ->
            plain.executeQuery(accounts.sql("SELECT id FROM @")).getStatement().executeUpdate(all);
        case THROUGH_THE_METADATA ->
            connection.getMetaData().getConnection().createStatement().executeUpdate(all);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRollbackUndoesEveryShard(Way way) {
    for (boolean autoCommit : List.of(true, false)) {
      accounts.rollBack(
          () -> {
            try (Connection connection = accounts.source.getConnection()) {
              connection.setAutoCommit(autoCommit);
              for (int round = 0; round < 2; round++) {
                takeOne(way, connection);
                if (!autoCommit) {
                  connection.commit();
                }
              }
            }
            assertThat(accounts.balances(ShardedSetUp.TWO)).hasSize(8).containsOnly(98);
          });
      accounts.awaitUntouched();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWriteOutsideATransactionIsRefused(Way way) throws SQLException {
    try (Connection connection = accounts.source.getConnection()) {
      assertThatThrownBy(() -> takeOne(way, connection))
          .isInstanceOf(SQLFeatureNotSupportedException.class)
          .hasMessageContaining("only in a global transaction");
    }
    accounts.awaitUntouched();
  }

  @Test
  void aCommitKeepsEveryShard() throws SQLException {
    accounts.commit(
        () -> accounts.update("INSERT INTO @ (id, balance) VALUES (8, 1), (9, 2), (10, 3)"));
    assertThat(accounts.balances(ShardedSetUp.TWO)).hasSize(11).endsWith(1, 2, 3);
    accounts.commit(() -> assertThat(accounts.update("DELETE FROM @ WHERE id > 7")).isEqualTo(3));
    accounts.awaitUntouched();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aFailureInOneDatabaseDoomsTheTransactionEvenIfItIsCaught(int id) {
    String update = "UPDATE @ SET balance = CASE WHEN id = " + id + " THEN -1 ELSE 5 END";
    assertThatThrownBy(() -> accounts.commit(() -> catchThrowable(() -> accounts.update(update))))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("constraint");
    accounts.awaitUntouched();
  }

  @Test
  void aCommitThatOnlyOneDatabaseTakesIsUndone() throws SQLException {
    WriteFence fence = new WriteFence(ShardDatabase.of(accounts.name, "b", setUp.pools.get("b")));
    WriteFence.State open = fence.state();
    WriteFence.State paused =
        new WriteFence.State(ShardedSetUp.TWO, WriteFence.Phase.PAUSED, open.attempt());
    fence.change(open, paused);
    try {
      assertThatThrownBy(
              () ->
                  accounts.commit(
                      () -> {
                        catchThrowable(() -> accounts.update("UPDATE @ SET balance = 5"));
                        assertThat(accounts.balances(ShardedSetUp.TWO)).startsWith(5, 100, 5, 100);
                      }))
          .hasCauseInstanceOf(SQLTransactionRollbackException.class);
    } finally {
      fence.change(paused, open);
    }
    accounts.awaitUntouched();
  }

  @Test
  void closingWithoutACommitDoomsTheTransaction() {
    assertThatThrownBy(
            () ->
                accounts.commit(
                    () -> {
                      try (Connection connection = accounts.source.getConnection()) {
                        connection.setAutoCommit(false);
                        takeOne(Way.UPDATE, connection);
                      }
                    }))
        .hasMessageContaining("not committed");
    accounts.awaitUntouched();
  }

  @Test
  void aLocalRollbackLeavesTheTransactionAlive() {
    accounts.commit(
        () -> {
          try (Connection connection = accounts.source.getConnection()) {
            connection.setAutoCommit(false);
            takeOne(Way.UPDATE, connection);
            assertThat(ShardedSetUp.rows(connection, accounts.sql("SELECT SUM(balance) FROM @")))
                .containsExactly("792");
            connection.rollback();
          }
        });
    accounts.awaitUntouched();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE @ SET id = id + 9",
        "UPDATE @ SET balance = (SELECT MAX(id) FROM @)",
        "INSERT INTO @ (id, balance) SELECT id + 9, balance FROM @",
        "INSERT INTO @ (balance) VALUES (1)",
        "INSERT INTO @ (id, balance) VALUES (NULL, 1)",
        "INSERT INTO @ (id, balance) VALUES (8 + 1, 1)",
        "INSERT INTO @ (id, balance) VALUES (8, 1), (ABS(9), 1)",
        "INSERT INTO @ (id, balance) VALUES (8.5, 1)",
        "DELETE FROM @ LIMIT 1",
        "DELETE FROM @ WHERE balance > 0 AND id IN (1, 1 + 1)",
        "UPDATE @ SET balance = 1 WHERE id > 3 AND id NOT BETWEEN 0 AND 2",
        "DELETE FROM @ WHERE id IN (1, 2) AND 5 > id",
        "SELECT id FROM (SELECT id FROM @ FOR UPDATE) x",
        "SELECT COALESCE(SUM(balance), 0) FROM @",
        "SELECT SUM(balance) + 1 FROM @",
        "SELECT STDDEV_POP(balance) FROM @",
        "SELECT ROW_NUMBER() OVER (ORDER BY id) FROM @",
        "SELECT id FROM @ ORDER BY id FETCH FIRST 3 ROWS ONLY",
        "SELECT 1; DELETE FROM @",
        "WITH gone AS (DELETE FROM @ RETURNING id) SELECT * FROM gone",
        "SELECT x.id FROM @ x JOIN @ y ON x.id = y.balance FOR UPDATE",
        "TRUNCATE TABLE @",
        "COMMIT"
      })
  void whatWouldHaveAWrongEffectIsRefused(String sql) {
    assertThatThrownBy(
            () ->
                accounts.commit(
                    () -> {
                      try (Connection connection = accounts.source.getConnection()) {
                        connection.createStatement().execute(accounts.sql(sql));
                      }
                    }))
        .hasCauseInstanceOf(SQLException.class);
    accounts.awaitUntouched();
  }

  @Test
  void anInsertWithoutItsHintIsNotWrittenToEveryShard() throws Exception {
    String name = setUp.newName();
    ShardedSetUp.update(setUp.pools.get("a"), "CREATE TABLE " + name + "_0 (id INT PRIMARY KEY)");
    ShardedSetUp.update(setUp.pools.get("b"), "CREATE TABLE " + name + "_1 (id INT PRIMARY KEY)");
    try (Sharding hinted = setUp.builder(setUp.entente, name).open()) {
      hinted.save(ShardingRule.parse(Map.of("databases", "a, b", "table." + name, "hint(2)")), 0);
      String insert = "INSERT INTO " + name + " (id) VALUES (1)";
      assertThatThrownBy(
              () -> accounts.commit(() -> ShardedSetUp.update(hinted.dataSource(), insert)))
          .hasCauseInstanceOf(SQLException.class);
      assertThat(ShardedSetUp.rows(hinted.dataSource(), "SELECT id FROM " + name)).isEmpty();
    }
  }
}
