package io.entente.jdbc;

import static io.entente.protocol.internal.plan.Phase.CANCEL;
import static io.entente.protocol.internal.plan.Phase.CONFIRM;
import static io.entente.protocol.internal.plan.Phase.TRY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.barrier.UngroupableException;
import io.entente.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that share a local transaction. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class GroupsTest {
  private static final String ROWS = "SELECT state FROM entente_barrier ORDER BY began";

  @Parameter TestDatabase database;
  @AutoClose private BarrierFixture fixture;

  @BeforeEach
  void open() throws Exception {
    fixture = new BarrierFixture(database.fresh());
  }

  /** Every other call has a result of its own. */
  private static Json result(int number) {
    return number % 2 == 0 ? Json.NULL : Json.of("\"\u00e9" + number + "\"");
  }

  private static BarrierStore.Member member(int number, Phase phase) {
    return new BarrierStore.Member(
        BarrierFixture.invocation(
            100 + number, "x" + number, phase, phase.isForward() ? null : result(number)),
        (local, stored) -> {
          BarrierFixture.write(local, number + " " + phase + " " + stored);
          return Answer.done(phase.isForward() ? result(number) : null);
        });
  }

  private static List<BarrierStore.Member> members(Phase phase, int... numbers) {
    return IntStream.of(numbers).mapToObj(number -> member(number, phase)).toList();
  }

  private Answer alone(BarrierStore.Member member) throws Exception {
    return fixture.store.run(member.call(), false, member.work());
  }

  private List<BarrierStore.Member> withLast(Phase phase, BarrierStore.Work last) {
    return List.of(
        member(1, phase), member(2, phase), new BarrierStore.Member(member(3, phase).call(), last));
  }

  @Test
  void eachCallOfAGroupGetsItsOwnRowAndResultAndTakesEffectOnce() throws Exception {
    assertThat(fixture.store.runGroup(members(TRY, 1, 2, 3, 4, 5)))
        .extracting(Answer::result)
        .containsExactly(result(1), result(2), result(3), result(4), result(5));
    assertThat(fixture.store.runGroup(members(CONFIRM, 1, 2))).hasSize(2);
    assertThat(fixture.store.runGroup(members(CANCEL, 3, 4))).hasSize(2);
    for (int number = 1; number <= 5; number++) {
      assertThat(alone(member(number, TRY)).result())
          .isEqualTo(number == 3 || number == 4 ? null : result(number));
    }
    assertThat(fixture.column(ROWS))
        .containsExactly("CONFIRMED", "CONFIRMED", "CANCELLED", "CANCELLED", "TRIED");
    assertThat(fixture.effects()).hasSize(9).contains("1 Confirm " + result(1), "4 Cancel null");
  }

  @Test
  void aGroupWithOneCallThatHasComeBeforeRunsNothing() throws Exception {
    alone(member(3, TRY));
    assertThat(attempt(members(TRY, 1, 2, 3))).isNull();
    assertThat(attempt(members(CONFIRM, 1, 3))).isNull();
    assertThat(fixture.column(ROWS)).containsExactly("TRIED");
    assertThat(fixture.effects()).containsExactly("3 Try null");
  }

  private @Nullable List<Answer> attempt(List<BarrierStore.Member> group) throws Exception {
    try {
      return fixture.store.runGroup(group);
    } catch (SQLException e) {
      assertThat(database).isEqualTo(TestDatabase.H2);
      return null;
    }
  }

  @Test
  void aRejectionUndoesTheGroupAndIsNotStored() throws Exception {
    assertThat(fixture.store.runGroup(withLast(TRY, (local, none) -> Answer.rejected("no"))))
        .isNull();
    assertThat(fixture.column(ROWS)).isEmpty();
    assertThat(fixture.effects()).isEmpty();
  }

  @Test
  void aTryFromBelowTheHorizonUndoesItsGroup() throws Exception {
    fixture.store.purge(102);
    assertThat(fixture.store.runGroup(members(TRY, 1, 2, 3))).isNull();
    assertThat(fixture.effects()).isEmpty();
    assertThat(fixture.store.runGroup(members(TRY, 2, 3))).hasSize(2);
  }

  @Test
  void aGroupThatWasRolledBackUnderItsLastHandlerIsNotDone() throws Exception {
    BarrierStore.Work careless =
        (local, none) -> {
          ((Connection) local).unwrap(Connection.class).createStatement().execute("ROLLBACK");
          BarrierFixture.write(local, "half");
          return Answer.done(null);
        };
    assertThatThrownBy(() -> fixture.store.runGroup(withLast(TRY, careless)))
        .hasMessageContaining("swallow");
    fixture.store.runGroup(members(TRY, 1, 2, 3));
    assertThatThrownBy(() -> fixture.store.runGroup(withLast(CONFIRM, careless)))
        .hasMessageContaining("swallow");
    assertThat(fixture.column(ROWS)).containsExactly("TRIED", "TRIED", "TRIED");
    assertThat(fixture.effects()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "COMMIT",
        "SAVEPOINT sp",
        "ROLLBACK TO SAVEPOINT sp",
        "CREATE TABLE t (n INT)",
        "CALL p()",
        "SELECT 1; COMMIT"
      })
  void sqlThatCouldReachTheNeighboursIsNotRunEvenIfItsErrorIsIgnored(String sql) throws Exception {
    BarrierStore.Work careless =
        (local, none) -> {
          assertThatThrownBy(() -> ((Connection) local).createStatement().execute(sql))
              .isInstanceOf(UngroupableException.class);
          return Answer.done(Json.NULL);
        };
    assertThatThrownBy(() -> fixture.store.runGroup(withLast(TRY, careless)))
        .isInstanceOf(UngroupableException.class);
    assertThat(fixture.column(ROWS)).isEmpty();
    assertThat(fixture.effects()).isEmpty();
  }
}
