package io.entente.jdbc;

import static io.entente.protocol.internal.plan.Phase.CONFIRM;
import static io.entente.protocol.internal.plan.Phase.TRY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a claim of rows does is the same with every driver and option. */
class ClaimOptionsTest {
  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, postgresql, preferQueryMode=simple",
    "POSTGRESQL, postgresql, autosave=always&prepareThreshold=1",
    "MARIADB, mariadb, useAffectedRows=true&useServerPrepStmts=true",
    "MARIADB, mysql, useServerPrepStmts=true&sslMode=DISABLED",
    "MYSQL, mariadb, useServerPrepStmts=true",
    "MYSQL, mysql, useAffectedRows=true&characterEncoding=GBK",
    "MYSQL, mysql, useServerPrepStmts=true&characterEncoding=GBK"
  })
  void rowsAreClaimedAndKeepTheirResults(TestDatabase database, String driver, String options)
      throws Exception {
    HikariConfig config = database.fresh();
    config.setJdbcUrl(
        config.getJdbcUrl().replaceFirst("jdbc:\\w+", "jdbc:" + driver) + "&" + options);
    try (BarrierFixture fixture = new BarrierFixture(config)) {
      for (Phase phase : List.of(TRY, CONFIRM)) {
        assertThat(fixture.store.runGroup(List.of(member(1, phase), member(2, phase)))).hasSize(2);
        assertThat(fixture.store.runGroup(List.of(member(3, phase), member(4, phase)))).hasSize(2);
        assertThat(fixture.store.runGroup(List.of(member(4, phase), member(5, phase)))).isNull();
      }
      for (int number = 1; number <= 4; number++) {
        BarrierStore.Member again = member(number, TRY);
        assertThat(fixture.store.run(again.call(), false, again.work()).result())
            .isEqualTo(result(number));
      }
      assertThat(fixture.effects()).hasSize(8).doesNotHaveDuplicates();
    }
  }

  @Test
  void anErrorThatTheDriverRollsBackToItsOwnSavepointMayBeCaught() throws Exception {
    HikariConfig config = TestDatabase.POSTGRESQL.fresh();
    config.setJdbcUrl(config.getJdbcUrl() + "&autosave=always");
    try (BarrierFixture fixture = new BarrierFixture(config)) {
      fixture.store.run(
          member(1, TRY).call(),
          false,
          (local, none) -> {
            BarrierFixture.write(local, "kept");
            assertThatThrownBy(() -> BarrierFixture.write(local, "too long".repeat(100)))
                .isInstanceOf(SQLException.class);
            return Answer.done(Json.NULL);
          });
      assertThat(fixture.effects()).containsExactly("kept");
    }
  }

  private static Json result(int number) {
    return number % 2 == 0 ? Json.NULL : BarrierFixture.RESULT;
  }

  /** The fourth unwraps its connection, which makes its group mark its rows. */
  private static BarrierStore.Member member(int number, Phase phase) {
    return new BarrierStore.Member(
        BarrierFixture.invocation(100, "x" + number, phase, phase == TRY ? null : result(number)),
        (local, stored) -> {
          if (number == 4) {
            ((Connection) local).unwrap(Connection.class);
          }
          BarrierFixture.write(local, number + " " + phase);
          return Answer.done(phase == TRY ? result(number) : null);
        });
  }
}
