package io.entente.jdbc;

import static io.entente.jdbc.BarrierFixture.RESULT;
import static io.entente.protocol.internal.plan.Phase.TRY;
import static io.entente.storetest.internal.BarrierDriver.invocation;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.internal.BarrierDriver;
import io.entente.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class HandlerConnectionTest {

  @Parameter TestDatabase database;
  @AutoClose private BarrierFixture fixture;

  @BeforeEach
  void open() throws Exception {
    fixture = new BarrierFixture(database.fresh());
  }

  @Test
  void aHandlerCannotEndTheBarriersTransaction() throws Exception {
    fixture.store.run(
        invocation(100, "x", TRY),
        false,
        (local, none) -> {
          try (Connection connection = (Connection) local) {
            BarrierFixture.write(connection, "kept from committing");
            assertThatThrownBy(connection::commit).hasMessageContaining("may not call commit()");
            assertThatThrownBy(connection::rollback)
                .hasMessageContaining("may not call rollback()");
            assertThatThrownBy(() -> connection.setAutoCommit(true))
                .isInstanceOf(SQLException.class);
          }
          return Answer.rejected("no");
        });
    assertThat(fixture.effects()).isEmpty();
  }

  @Test
  void aTransactionRolledBackUnderTheHandlerIsNeverAnsweredAsDone() throws Exception {
    assertThatThrownBy(
            () ->
                fixture.store.run(
                    invocation(100, "x", TRY),
                    false,
                    (local, none) -> {
                      ((Connection) local).createStatement().execute("ROLLBACK");
                      BarrierFixture.write(local, "half of the work");
                      return Answer.done(RESULT);
                    }))
        .hasMessageContaining("rolled back under the handler");
    assertThat(fixture.effects()).isEmpty();
  }

  /** H2 and InnoDB undo all the work of a deadlock's victim, and PostgreSQL stops at any error. */
  private void swallowAFatalError(Object local) throws SQLException {
    try (Statement sql = ((Connection) local).createStatement()) {
      if (database == TestDatabase.POSTGRESQL) {
        assertThatThrownBy(() -> sql.execute("SELECT 1 / 0")).isInstanceOf(SQLException.class);
      } else {
        sql.execute("ROLLBACK");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CONFIRM", "CANCEL", "COMPENSATE"})
  void aSecondPhaseWhoseWritesWereLostIsRunAgain(Phase phase) throws Exception {
    fixture.call("x", TRY);
    BarrierStore.Work careless =
        (local, result) -> {
          BarrierFixture.write(local, "lost");
          swallowAFatalError(local);
          return Answer.done(null);
        };
    assertThatThrownBy(() -> fixture.store.run(invocation(100, "x", phase), false, careless))
        .isInstanceOf(SQLException.class);
    assertThat(fixture.call("x", phase).verdict()).isEqualTo(Answer.Verdict.DONE);
    assertThat(fixture.effects()).containsExactlyInAnyOrder("x " + TRY, "x " + phase);
    assertThat(fixture.column("SELECT state FROM entente_barrier")).hasSize(1);
  }

  @Test
  void workThatTheDatabaseRolledBackUnnoticedIsNotSent() throws Exception {
    BarrierStore.Work swallowsADeadlock =
        (local, none) -> {
          BarrierFixture.write(local, "x");
          try (Statement sql = ((Connection) local).createStatement()) {
            sql.execute("ROLLBACK");
          }
          return Answer.done(Json.NULL);
        };
    assertThatThrownBy(
            () ->
                fixture.store.send(
                    BarrierDriver.invocation(100, "x", Phase.CHECK), swallowsADeadlock))
        .hasMessageContaining("swallow");
    assertThat(fixture.store.check(BarrierDriver.invocation(100, "x", Phase.CHECK)).verdict())
        .isEqualTo(Answer.Verdict.REJECTED);
    assertThat(fixture.column("SELECT branch FROM entente_barrier")).hasSize(1);
  }
}
