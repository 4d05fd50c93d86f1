package io.entente.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import io.entente.sdk.Transaction;
import io.entente.testkit.HandlerChecker.Finding;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

class TestkitTest {
  private static final Resource<Integer, Integer> TAKE =
      Resource.of("take", Integer.class, Integer.class);

  private final HikariDataSource database = new HikariDataSource();

  TestkitTest() throws SQLException {
    database.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
    run("CREATE TABLE stock AS SELECT 10 free, 0 held");
  }

  @AfterEach
  void close() {
    database.close();
  }

  private boolean run(String text) throws SQLException {
    try (Connection connection = database.getConnection();
        Statement sql = connection.createStatement()) {
      return sql.execute(text) && sql.getResultSet().next();
    }
  }

  private class Take implements Tcc<Integer, Integer> {
    void move(Branch branch, int free, int held) throws SQLException {
      try (Statement sql = branch.local(Connection.class).createStatement()) {
        sql.execute(change(free, held));
      }
    }

    String change(int free, int held) {
      return "UPDATE stock SET free = free + " + free + ", held = held + " + held;
    }

    @Override
    public Integer reserve(Branch branch, Integer count) throws SQLException {
      if (count > 10) {
        throw new Rejected("too many");
      }
      move(branch, -count, count);
      return count;
    }

    @Override
    public void confirm(Branch branch, Integer count, Integer result) throws SQLException {
      move(branch, 0, -count);
    }

    @Override
    public void cancel(Branch branch, Integer count, Integer result) throws SQLException {
      move(branch, count, -count);
    }
  }

  private final class OnItsOwnConnection extends Take {
    @Override
    void move(Branch branch, int free, int held) throws SQLException {
      run(change(free, held));
    }
  }

  private HandlerChecker checking(HandlerChecker checker) {
    return checker
        .beforeEach(() -> run("UPDATE stock SET free = 10, held = 0"))
        .always("nothing negative", () -> !run("SELECT 1 FROM stock WHERE held < 0"))
        .afterCommit("sold", () -> run("SELECT 1 FROM stock WHERE free = 8 AND held = 0"))
        .afterRollback("free", () -> run("SELECT 1 FROM stock WHERE free = 10 AND held = 0"));
  }

  private HandlerChecker checker(Take handler, int count) {
    return checking(HandlerChecker.of(TAKE, handler, JdbcBarrier.of(database), count));
  }

  @Test
  void aCorrectHandlerPasses() {
    assertThat(checker(new Take(), 2).run()).isEmpty();
  }

  @Test
  void withNoBarrierEachKindOfFaultShows() {
    assertThat(checking(HandlerChecker.of(TAKE, new OnItsOwnConnection(), Barrier.none(), 2)).run())
        .contains(
            new Finding("Try whose answer is lost, then Try, then Confirm", "sold"),
            new Finding("Try, then Confirm twice at once", "nothing negative"),
            new Finding("Cancel with no Try", "free"),
            new Finding("Cancel with no Try, then a late Try", "nothing negative"),
            new Finding("Try, then Cancel, then a late Try", "free"))
        .noneMatch(finding -> finding.scenario().matches("Try, then (Confirm|Cancel)"));
  }

  @Test
  void aWriteOutsideTheBarriersTransactionShows() {
    HandlerChecker checker = checker(new OnItsOwnConnection(), 2);
    assertThat(checker.run())
        .isNotEmpty()
        .allMatch(finding -> finding.scenario().contains("fails at its commit"));
    assertThatThrownBy(checker::verify)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("Try that fails at its commit, then Try, then Confirm: sold");
  }

  @Test
  void aCallThatCannotFinishIsNamed() {
    Take brokenCancel =
        new Take() {
          @Override
          public void cancel(Branch branch, Integer count, Integer result) {
            throw new IllegalStateException("oops");
          }
        };
    assertThat(checker(brokenCancel, 2).run())
        .contains(
            new Finding(
                "Try, then Cancel", "Cancel keeps failing: java.lang.IllegalStateException: oops"));
    assertThat(checker(new Take(), 11).run())
        .contains(new Finding("Try, then Confirm", "Try was rejected: too many"));
  }

  @Test
  void stepsAndActionsGetTheirOwnScenarios() {
    Step<Integer, Integer> forgetful =
        new Step<>() {
          @Override
          public Integer run(Branch branch, Integer count) throws SQLException {
            new Take().move(branch, -count, 0);
            return count;
          }

          @Override
          public void compensate(Branch branch, Integer count, Integer result) {}
        };
    Action<Integer, Integer> action = forgetful::run;
    assertThat(checking(HandlerChecker.of(TAKE, action, JdbcBarrier.of(database), 2)).run())
        .isEmpty();
    assertThat(checking(HandlerChecker.of(TAKE, forgetful, JdbcBarrier.of(database), 2)).run())
        .contains(new Finding("Action, then Compensation", "free"))
        .allMatch(finding -> finding.problem().equals("free"));
  }

  @Test
  void aCheckThatCannotFailIsRefused() {
    assertThatThrownBy(HandlerChecker.of(TAKE, new Take(), Barrier.none(), 2)::verify)
        .hasMessageContaining("nothing to check");
    assertThatThrownBy(
            checking(
                    HandlerChecker.of(
                        (client, barriers) -> client.serve(TAKE, new Take(), Barrier.none()),
                        "tkae",
                        2))
                ::verify)
        .hasMessageContaining("the resources are [take]");
  }

  @Nested
  @ExtendWith(EntenteExtension.class)
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class Extension {
    private final List<Entente> clients = new ArrayList<>();

    @RepeatedTest(2)
    void eachTestHasItsOwnCoordinatorAndItsClientIsClosed(
        Entente entente, TestCoordinator coordinator) {
      clients.forEach(
          earlier ->
              assertThatThrownBy(() -> earlier.inTransaction("late", tx -> 1))
                  .hasMessageContaining("closed"));
      clients.add(entente);
      assertThat(entente.outcome("mine")).isEmpty();
      entente.inTransaction("mine", Transaction::xid);
      assertThat(coordinator.connect("other").outcome("mine"))
          .containsInstanceOf(Outcome.Committed.class);
    }
  }
}
