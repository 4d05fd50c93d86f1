package io.entente.surveyed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.sdk.UndoLog;
import io.entente.undo.JdbcUndoLog;
import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import io.entente.undo.UndoSurvey;
import io.entente.undo.UndoSurvey.Finding;
import java.io.StringReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * A survey, on a pool of one connection and with no coordinator. It is outside the undo log's
 * packages, since a survey does not report those as callers.
 */
class UndoSurveyTest {
  private static final String NO_KEY = "has no key to update them by";

  /** What has reached the pool's connection. */
  private final List<String> calls = new ArrayList<>();

  private HikariDataSource pool;
  private UndoSurvey survey;

  /** Only the catalog shows that an update of "codes" is refused. */
  private void open(UndoDatabaseKind kind) throws SQLException {
    HikariConfig settings = kind.fresh();
    settings.setMaximumPoolSize(1);
    settings.setConnectionTimeout(5000);
    pool = new HikariDataSource(settings);
    UndoRig.run(
        pool,
        UndoRig.STOCK,
        UndoRig.ITEMS,
        "CREATE TABLE codes (code INT UNIQUE, word VARCHAR(20))",
        "CREATE TABLE uses (id INT PRIMARY KEY, code INT, FOREIGN KEY (code) REFERENCES codes"
            + " (code))");
    survey = JdbcUndoLog.builder(spy(pool)).survey();
  }

  private DataSource spy(DataSource source) {
    return new DelegatingDataSource(source) {
      @Override
      public Connection getConnection() throws SQLException {
        Connection connection = super.getConnection();
        return (Connection)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) -> {
                  if (!method.getName().matches("getAutoCommit|getMetaData")) {
                    calls.add(method.getName());
                  }
                  try {
                    return method.invoke(connection, arguments);
                  } catch (InvocationTargetException e) {
                    throw e.getCause();
                  }
                });
      }
    };
  }

  @AfterEach
  void close() {
    if (pool != null) {
      pool.close();
    }
  }

  private Connection transaction() throws SQLException {
    Connection connection = survey.dataSource().getConnection();
    connection.setAutoCommit(false);
    return connection;
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void itCountsEachDistinctStatementAndShowsNoValues(UndoDatabaseKind kind) throws SQLException {
    open(kind);
    try (Connection connection = survey.dataSource().getConnection();
        PreparedStatement prepared =
            connection.prepareStatement("UPDATE codes SET word = ? WHERE code IN (?,?)")) {
      UndoRig.run(
          connection,
          "UPDATE codes SET word = 'secret' WHERE code IN (4711)",
          "UPDATE codes /* secret */ SET word = NULL\n WHERE code IN (-1, 2.5, 3e-2)",
          "UPDATE stock SET n = 0 WHERE id = 1",
          "SELECT * FROM stock FOR UPDATE",
          "INSERT INTO codes VALUES (1, 'a')",
          "TRUNCATE TABLE uses");
      prepared.setCharacterStream(1, new StringReader("secret"));
      prepared.setInt(2, 1);
      prepared.setInt(3, 4711);
      assertThat(prepared.executeUpdate()).isOne();
      assertThat(UndoRig.query(connection, "SELECT word FROM codes")).containsExactly("secret");
      assertThat(connection.isWrapperFor(UndoLog.class)).isFalse();
    }

    UndoSurvey.Report report = survey.report();
    assertThat(report.refused())
        .extracting(Finding::statement, Finding::count)
        .containsExactly(
            tuple("UPDATE codes SET word = ? WHERE code IN (?)", 3L),
            tuple("TRUNCATE TABLE uses", 1L));
    assertThat(report.refused().get(0).callers())
        .hasSize(2)
        .last()
        .asString()
        .startsWith(
            getClass().getName()
                + ".itCountsEachDistinctStatementAndShowsNoValues(UndoSurveyTest.java:");
    assertThat(report.executions()).isEqualTo(8);
    assertThat(report.unchecked()).isEmpty();
    assertThat(report.omitted()).isZero();
    assertThat(report.toString())
        .contains(NO_KEY, "it is DDL")
        .doesNotContain("secret", "IN (4711");
    assertThatThrownBy(() -> UndoRig.run(pool, "SELECT * FROM entente_barrier"))
        .isInstanceOf(SQLException.class);
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void itAddsNothingToATransactionAndIsDoneBeforeTheTablesGo(UndoDatabaseKind kind)
      throws SQLException {
    open(kind);
    try (Connection connection = transaction()) {
      UndoRig.run(connection, "UPDATE stock SET n = 0", "UPDATE codes SET word = 'a'");
      assertThat(survey.report().omitted()).isEqualTo(2);
      connection.rollback();
      assertThat(calls).startsWith("setAutoCommit", "createStatement", "rollback");

      UndoRig.run(connection, "UPDATE stock SET n = n + 1", "UPDATE codes SET word = 'b'");
      connection.commit();
      assertThat(connection.getAutoCommit()).isFalse();
      assertThat(UndoRig.query(connection, "SELECT SUM(n) FROM stock")).containsExactly("63");
      connection.commit();
    }
    UndoRig.run(pool, "DROP TABLE uses", "DROP TABLE codes");

    assertThat(survey.report().refused()).extracting(Finding::count).containsExactly(2L);
    assertThat(survey.report().unchecked()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aTransactionThatSqlHasBegunIsLeftAloneToo(UndoDatabaseKind kind) throws SQLException {
    open(kind);
    try (Connection connection = survey.dataSource().getConnection()) {
      UndoRig.run(connection, "BEGIN");
      calls.clear();
      UndoRig.run(connection, "UPDATE codes SET word = 'a'", "ROLLBACK");
      assertThat(calls).containsExactly("createStatement");
    }
    assertThat(survey.report().refused())
        .extracting(Finding::statement)
        .containsExactly("BEGIN", "UPDATE codes SET word = ?", "ROLLBACK");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void whatItCouldNotCheckIsNotPassedInSilence(UndoDatabaseKind kind) throws SQLException {
    open(kind);
    try (Connection connection = transaction()) {
      UndoRig.run(
          connection,
          "INSERT INTO stock VALUES (4, 'a', 1)",
          "INSERT INTO stock VALUES (5, 'b', NULL),(6, 'c', -1) , (7, 'd', 1)",
          "UPDATE codes SET word = 'a'");
    }
    UndoRig.run(pool, "DROP TABLE stock");

    UndoSurvey.Report report = survey.report();
    assertThat(report.refused())
        .singleElement()
        .extracting(Finding::reason)
        .asString()
        .contains(NO_KEY);
    assertThat(report.unchecked())
        .extracting(Finding::statement, Finding::count)
        .containsExactly(tuple("INSERT INTO stock VALUES (?, ?, ?)", 2L));
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void errorsAndKeysAreTheDriversOwn(UndoDatabaseKind kind) throws SQLException {
    open(kind);
    for (String sql :
        List.of("DELETE FROM absent", "INSERT INTO stock VALUES (1, 'x', 1)", "SELECT 'secret")) {
      Throwable bare = catchThrowable(() -> UndoRig.run(pool, sql));
      assertThatThrownBy(() -> UndoRig.run(survey.dataSource(), sql))
          .hasSameClassAs(bare)
          .hasMessage(bare.getMessage());
    }
    UndoRig.run(pool, "CREATE TABLE made (id " + kind.serial() + " PRIMARY KEY, n INT)");
    try (Connection connection = survey.dataSource().getConnection();
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO made (n) VALUES (?)", new String[] {"id"})) {
      for (int n = 0; n < 2; n++) {
        insert.setInt(1, n);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).containsExactly(1, 1);
      assertThat(UndoRig.rows(insert.getGeneratedKeys())).containsExactly("1", "2");
      if (kind.isMySql()) {
        UndoRig.run(connection, "UPDATE stock SET n = 0");
        assertThat(UndoRig.query(connection, "SELECT ROW_COUNT()")).containsExactly("3");
      }
    }
    assertThat(survey.report().refused())
        .extracting(Finding::statement)
        .containsExactly("SELECT ...");
    assertThat(survey.report().unchecked()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void itKnowsTheRulesForKindsOfStatement(UndoDatabaseKind kind) throws SQLException {
    open(kind);
    survey = JdbcUndoLog.builder(pool).ignoring("codes").survey();
    try (Connection connection = survey.dataSource().getConnection();
        CallableStatement call = connection.prepareCall("{? = call abs(-1)}");
        Statement updatable =
            connection.createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE);
        Statement batch = connection.createStatement()) {
      catchThrowable(call::execute);
      updatable.executeQuery("SELECT * FROM stock").close();
      batch.execute("UPDATE codes SET word = 'a'");
      batch.addBatch("DELETE FROM uses");
      batch.addBatch("DELETE FROM codes");
      batch.executeBatch();
    }
    assertThat(survey.report().refused())
        .extracting(Finding::reason)
        .containsExactly(
            "what a stored procedure writes cannot be seen",
            "what is written through an updatable result set cannot be seen",
            "a batch cannot mix writes that are undone with other statements");
  }

  @ParameterizedTest
  @EnumSource(
      value = UndoDatabaseKind.class,
      names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aTemporaryTableThatHasGoneIsNoFinding(UndoDatabaseKind kind) throws SQLException {
    open(kind);
    try (Connection connection = transaction()) {
      UndoRig.run(
          connection,
          "CREATE TEMPORARY TABLE scratch (id INT)" + (kind.isMySql() ? "" : " ON COMMIT DROP"),
          "INSERT INTO scratch VALUES (1)",
          kind.isMySql() ? "DROP TEMPORARY TABLE scratch" : "DELETE FROM scratch");
      connection.commit();
    }
    assertThat(survey.report()).isEqualTo(new UndoSurvey.Report(3, List.of(), List.of(), 0));
  }

  @Test
  void itKeepsAThousandStatementsAndCountsTheRest() throws SQLException {
    open(UndoDatabaseKind.H2);
    try (Connection connection = transaction()) {
      for (int i = 0; i < 1100; i++) {
        UndoRig.run(connection, "UPDATE codes c" + i + " SET word = 'a'");
      }
      connection.commit();
      for (int i = 0; i < 20_000; i++) {
        UndoRig.run(connection, "UPDATE codes c0 SET word = '" + i + "'");
      }
      connection.commit();
    }
    UndoSurvey.Report report = survey.report();
    assertThat(report.refused())
        .hasSize(1000)
        .first()
        .extracting(Finding::count)
        .isEqualTo(20_001L);
    assertThat(report.omitted()).isEqualTo(100);
  }
}
