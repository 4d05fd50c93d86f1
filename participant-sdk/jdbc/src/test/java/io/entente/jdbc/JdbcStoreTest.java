package io.entente.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.storetest.internal.BarrierDriver;
import io.entente.storetest.internal.StoreFixture;
import io.entente.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is particular to SQL databases. */
class JdbcStoreTest {
  @ParameterizedTest
  @CsvSource({
    "H2,false,SERIALIZABLE",
    "POSTGRESQL,false,SERIALIZABLE",
    "POSTGRESQL,true,REPEATABLE_READ",
    "MARIADB,false,SERIALIZABLE",
    "MARIADB,true,READ_COMMITTED",
    "MYSQL,false,SERIALIZABLE",
    "MYSQL,true,READ_COMMITTED"
  })
  void jdbcRecordsWorkOnAnyPoolAndNoticeASwallowedRollback(
      TestDatabase database, boolean autoCommit, String isolation) throws Exception {
    HikariConfig config = database.fresh();
    config.setAutoCommit(autoCommit);
    config.setTransactionIsolation("TRANSACTION_" + isolation);
    config.setMaximumPoolSize(autoCommit ? 8 : 1);
    try (JdbcFixture fixture = new JdbcFixture(config);
        Idempotence keys =
            Idempotence.builder(fixture.records()).duplicateWait(Duration.ofMinutes(1)).open()) {
      assertThat(BarrierDriver.together(8, i -> () -> keys.saveIfAbsent("s")))
          .containsOnlyOnce(true);
      assertThat(
              BarrierDriver.together(8, i -> () -> keys.checkAndSetStatus("s", "saved", "moved")))
          .containsOnlyOnce(true);
      assertThatThrownBy(
              () ->
                  keys.runInTransaction(
                      "k",
                      1,
                      Boolean.class,
                      attempt ->
                          attempt.local(Connection.class).createStatement().execute("ROLLBACK")))
          .hasMessageContaining("swallow");
      BarrierDriver.together(
          8,
          i ->
              () ->
                  keys.runInTransaction(
                      "k",
                      1,
                      Integer.class,
                      attempt -> {
                        BarrierFixture.write(attempt.local(Connection.class), "once");
                        return i;
                      }));
      assertThat(fixture.effects()).containsExactly("once");
    }
  }

  @Test
  void workThatLosesARaceInTheDatabaseIsRunAgain() throws Exception {
    try (StoreFixture fixture = JdbcBackend.POSTGRESQL.fresh();
        Idempotence keys = Idempotence.open(fixture.records())) {
      AtomicInteger runs = new AtomicInteger();
      keys.runInTransaction(
          "k",
          1,
          Integer.class,
          attempt -> {
            BarrierFixture.write(attempt.local(Connection.class), "once");
            if (runs.incrementAndGet() == 1) {
              throw new SQLException("could not serialize", "40001");
            }
            return 1;
          });
      assertThat(fixture.effects()).containsExactly("once");
    }
  }
}
