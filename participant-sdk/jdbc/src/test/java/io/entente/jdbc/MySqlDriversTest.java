package io.entente.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariConfig;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The answers do not depend on which driver reaches MySQL or MariaDB, or on its options. */
class MySqlDriversTest {
  private static BarrierFixture shop(TestDatabase database, String options) throws Exception {
    HikariConfig config = database.fresh();
    config.setJdbcUrl(config.getJdbcUrl() + "&" + options);
    return new BarrierFixture(config);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "characterEncoding=ISO-8859-1",
        "characterEncoding=GBK",
        "characterEncoding=GBK&useServerPrepStmts=true",
        "connectionCollation=utf8mb3_general_ci"
      })
  void keysAreTheSameBytesInEveryCharacterSet(String options) throws Exception {
    List<String> keys =
        List.of("\u8ba2", "\u5355", "\ud83d\ude00", "\ud83d\ude01", "e", "E", "\u00e9");
    try (BarrierFixture fixture = shop(TestDatabase.MYSQL, options);
        Idempotence records = Idempotence.open(JdbcIdempotence.of(fixture.pool))) {
      for (String key : keys) {
        assertThat(records.saveIfAbsent(key)).as(key).isTrue();
      }
      assertThat(fixture.column("SELECT HEX(id) FROM entente_idempotence"))
          .containsExactlyInAnyOrder(
              "E8AEA2", "E58D95", "F09F9880", "F09F9881", "65", "45", "C3A9");
    }
  }

  @Test
  void keysInTheConnectionsCharacterSetAreRefusedUntilTheyAreConverted() throws Exception {
    try (BarrierFixture fixture = shop(TestDatabase.MYSQL, "characterEncoding=GBK");
        Connection connection = fixture.pool.getConnection();
        Statement sql = connection.createStatement()) {
      Idempotence.open(JdbcIdempotence.of(fixture.pool)).close();
      sql.execute(
          "INSERT INTO entente_idempotence (id, status, expires_at) VALUES ('\u8ba2\u5355',"
              + " '\u597d', 9000000000000)");

      String refusal =
          catchThrowable(() -> Idempotence.open(JdbcIdempotence.of(fixture.pool))).getMessage();
      sql.execute(refusal.substring(refusal.indexOf("UPDATE ")));

      try (Idempotence records = Idempotence.open(JdbcIdempotence.of(fixture.pool))) {
        assertThat(records.checkAndSetStatus("\u8ba2\u5355", "\u597d", "done")).isTrue();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"MARIADB,true", "MARIADB,false", "MYSQL,true", "MYSQL,false"})
  void aRowThatIsFoundCountsThoughItIsNotChanged(TestDatabase database, boolean affected)
      throws Exception {
    // The clock stands still, as it does for two calls in one millisecond.
    String options = "sessionVariables=timestamp=2000000000&useAffectedRows=" + affected;
    try (BarrierFixture fixture = shop(database, options);
        Idempotence records = Idempotence.open(JdbcIdempotence.of(fixture.pool))) {
      assertThat(records.saveStatusIfAbsent("k", "paid")).isTrue();
      assertThat(records.saveStatusIfAbsent("k", "paid")).isFalse();
      assertThat(records.checkAndSetStatus("k", "paid", "paid")).isTrue();
      assertThat(records.checkAndSetStatus("k", "sent", "sent")).isFalse();
      assertThat(records.checkAndSetStatus("none", "paid", "paid")).isFalse();
      for (Phase phase : List.of(Phase.TRY, Phase.TRY, Phase.CONFIRM, Phase.CONFIRM)) {
        fixture.call("x", phase);
      }
      assertThat(fixture.effects()).hasSize(2);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void workThatHasWaitedOutALockIsNotRunAgain(TestDatabase database) throws Exception {
    try (BarrierFixture fixture = shop(database, "sessionVariables=innodb_lock_wait_timeout=1");
        Idempotence records = Idempotence.open(JdbcIdempotence.of(fixture.pool));
        Connection holder = fixture.pool.getConnection()) {
      holder.setAutoCommit(false);
      BarrierFixture.write(holder, "held");
      AtomicInteger runs = new AtomicInteger();

      assertThatThrownBy(
              () ->
                  records.runInTransaction(
                      "k",
                      1,
                      Integer.class,
                      attempt -> {
                        runs.incrementAndGet();
                        try (Statement sql = attempt.local(Connection.class).createStatement()) {
                          return sql.executeUpdate("DELETE FROM effect");
                        }
                      }))
          .isInstanceOf(SQLException.class)
          .hasMessageContaining("Lock wait timeout");
      assertThat(runs).hasValue(1);
    }
  }
}
