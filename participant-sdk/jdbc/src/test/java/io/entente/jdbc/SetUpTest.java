package io.entente.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.internal.BarrierDriver;
import io.entente.support.TestDatabase;
import java.sql.Connection;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class SetUpTest {
  @Parameter TestDatabase database;

  @ParameterizedTest
  @CsvSource({"true,1", "false,1", "false,4"})
  void anyPoolWorksWhateverItsAutoCommitAndSize(boolean autoCommit, int size) throws Exception {
    HikariConfig config = database.fresh();
    config.setAutoCommit(autoCommit);
    config.setMaximumPoolSize(size);
    try (BarrierFixture fixture = new BarrierFixture(config)) {
      BarrierDriver.together(4, i -> () -> fixture.call("x", Phase.TRY));
      fixture.store.purge(1);
      BarrierDriver.together(4, i -> () -> fixture.call("x", Phase.CONFIRM));
      assertThat(fixture.effects()).containsExactlyInAnyOrder("x Try", "x Confirm");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE"})
  void duplicatesTakeEffectOnceAtEveryIsolationLevel(String level) throws Exception {
    HikariConfig config = database.fresh();
    config.setTransactionIsolation("TRANSACTION_" + level);
    try (BarrierFixture fixture = new BarrierFixture(config)) {
      assertThat(BarrierDriver.together(12, i -> () -> fixture.call("x", Phase.TRY)))
          .containsOnly(Answer.done(BarrierFixture.RESULT));
      assertThat(BarrierDriver.together(12, i -> () -> fixture.call("x", Phase.CANCEL)))
          .containsOnly(Answer.done(null));
      assertThat(fixture.effects()).containsExactlyInAnyOrder("x Try", "x Cancel");
    }
  }

  @Test
  void instancesThatStartTogetherShareOneIdAndAnotherDatabaseHasItsOwn() throws Exception {
    try (HikariDataSource pool = new HikariDataSource(database.fresh());
        BarrierFixture other = new BarrierFixture(database.fresh())) {
      List<String> ids =
          BarrierDriver.together(8, i -> ((BarrierStore) JdbcBarrier.of(pool))::open);
      assertThat(ids).containsOnly(ids.get(0)).doesNotContain(other.store.open());
    }
  }

  @Test
  void withMigrationsTheShippedDdlIsNamedAndIsEnough() throws Exception {
    try (HikariDataSource pool = new HikariDataSource(database.fresh());
        Connection connection = pool.getConnection()) {
      BarrierStore store = (BarrierStore) JdbcBarrier.onExistingTables(pool);
      String file =
          "barrier-" + JdbcDialect.of(connection).name().toLowerCase(Locale.ROOT) + ".sql";
      assertThatThrownBy(store::open).hasMessageContaining("io/entente/jdbc/" + file);
      for (String statement : TableSetUp.ddl(file)) {
        connection.createStatement().execute(statement);
      }
      store.open();
      assertThat(
              store.run(
                  BarrierDriver.invocation(1, "x", Phase.TRY),
                  false,
                  (local, none) -> Answer.done(Json.NULL)))
          .isEqualTo(Answer.done(Json.NULL));
    }
  }

  @Test
  void tablesOfANewerFormatAreRefused() throws Exception {
    try (BarrierFixture fixture = new BarrierFixture(database.fresh())) {
      fixture.execute("UPDATE entente_barrier_store SET format = 2");
      assertThatThrownBy(fixture::anotherInstance).hasMessageContaining("format 2, which is newer");
    }
  }
}
