package io.entente.system.sdk;

import static io.entente.support.Proxies.forward;
import static io.entente.support.Proxies.proxy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.examples.processes.ChildProcess;
import io.entente.jdbc.JdbcBarrier;
import io.entente.protocol.RetryPolicy;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.MessagePlan;
import io.entente.sdk.Outbox;
import io.entente.sdk.Outcome;
import io.entente.sdk.OutcomeUnknownException;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.RetryLater;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sagas, callbacks and messages as users write them, on a real database. */
class SagaAndMessageTest extends CoordinatorRig {
  private static final Resource<String, String> BOOK =
      Resource.of("book", String.class, String.class);
  private static final Resource<String, String> TELL =
      Resource.of("tell", String.class, String.class);

  private final Barrier barrier = JdbcBarrier.of(stock.database);
  private final Entente services = serveStock();

  @BeforeEach
  void serve() {
    services.serve(
        BOOK,
        new Step<String, String>() {
          @Override
          public String run(Branch branch, String input) throws SQLException {
            stock.note(branch, "action");
            if (input.equals("full")) {
              throw new Rejected("it is full");
            }
            return input + "!";
          }

          @Override
          public void compensate(Branch branch, String input, String result) throws SQLException {
            stock.note(branch, "undo " + result);
          }
        },
        barrier);
    services.serve(
        TELL,
        (branch, from) -> {
          stock.note(branch, "told");
          return from.isEmpty() ? "" : branch.resultOf(from, BOOK);
        },
        barrier);
  }

  private void awaitEnd(String xid, String status) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(entente("tx", "show", xid, "--json").json().path("status").asText())
                    .isEqualTo(status));
  }

  @Test
  void stepsFollowEachOtherAndPassTypedResults() {
    Outcome outcome =
        caller.saga("x").step("a", BOOK, "1").pivot("b", BOOK, "2").step("c", TELL, "b").run();
    assertThat(((Outcome.Committed) outcome).result("c", TELL)).isEqualTo("2!");
    assertThat(stock.effects()).containsExactly("x/a action", "x/b action", "x/c told");
  }

  @Test
  void aRejectionCompensatesInReverseAndLeavesNothingOfItsOwn() {
    Outcome outcome =
        caller
            .saga("x")
            .step("a", BOOK, "1")
            .step("b", BOOK, "2")
            .step("c", BOOK, "full")
            .afterRollback("d", TELL, "")
            .run();
    assertThat(outcome).hasToString("x rolled back: branch \"c\": rejected: it is full");
    assertThat(stock.effects())
        .containsExactly("x/a action", "x/b action", "x/b undo 2!", "x/a undo 1!", "x/d told");
  }

  @Test
  void ordinaryCodeMixesStepsWithTccAndUnwindsLastFirst() {
    assertThatThrownBy(
            () ->
                services.inTransaction(
                    "x",
                    tx -> {
                      String first = tx.call("a", BOOK, "1");
                      tx.call("b", StockResource.RESERVE, StockResource.BOOK);
                      tx.callLocal("c", BOOK, first);
                      throw new IOException("changed my mind");
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasCauseInstanceOf(IOException.class);
    awaitEnd("x", "ROLLED_BACK");
    assertThat(stock.effects())
        .containsExactly(
            "x/a action", "x/b try", "x/c action", "x/c undo 1!!", "x/b cancel", "x/a undo 1!");
  }

  @Test
  void aCallbackSurvivesItsCallersDeath() {
    Entente dying = own(client("dying").closeTimeout(Duration.ofMillis(1)).connect());
    assertThatThrownBy(
            () ->
                dying
                    .open("x")
                    .timeout(Duration.ofDays(1))
                    .run(
                        tx -> {
                          tx.afterCommit("thanks", TELL, "");
                          tx.afterRollback("sorry", TELL, "");
                          tx.call("a", BOOK, "1");
                          dying.close();
                          return null;
                        }))
        .isInstanceOf(OutcomeUnknownException.class);
    coordinator.restart();
    entente("tx", "rollback", "x").ok();
    awaitEnd("x", "ROLLED_BACK");
    assertThat(stock.effects()).containsExactly("x/a action", "x/a undo 1!", "x/sorry told");
  }

  @Test
  void aHandlerMayAskForAWaitAndTheBranchsPolicyEndsTheAttempts() {
    stock.during =
        phase -> {
          throw new RetryLater(Duration.ofMillis(1), "busy");
        };
    Outcome outcome =
        caller
            .saga("x")
            .step("a", BOOK, "1")
            .branchRetry(RetryPolicy.fixed(Duration.ofDays(1)).maxAttempts(3))
            .retry(RetryPolicy.never())
            .run();
    assertThat(outcome).hasToString("x rolled back: branch \"a\": retries are exhausted: busy");
    assertThat(entente("tx", "show", "x").ok())
        .contains("Action, attempt 3: retries are exhausted: busy");
  }

  @Test
  void aPlanThatMakesNoSenseIsRefusedAndStoresNothing() {
    assertThatThrownBy(caller.saga("x").step("a", BOOK, "").after("b").step("b", BOOK, "")::run)
        .hasMessageContaining("cycle");
    assertThatThrownBy(caller.saga("x").step("a", BOOK, "").pivot("p", TELL, "").after()::run)
        .hasMessageContaining("neither before nor after");
    assertThatThrownBy(caller.saga("x").step("a", TELL, "")::run)
        .hasMessageContaining("no compensation");
    assertThat(caller.outcome("x")).isEmpty();
  }

  @Test
  void aMessageIsDeliveredToAllOnceIfItsWorkCommits() {
    Outbox outbox = caller.outbox("outbox", barrier);
    for (int i = 0; i < 2; i++) {
      caller
          .message("x")
          .to("a", TELL, "")
          .to("b", TELL, "")
          .send(outbox, branch -> stock.note(branch, "work"));
    }
    awaitEnd("x", "COMMITTED");
    assertThat(stock.effects()).containsExactlyInAnyOrder("x/@sender work", "x/a told", "x/b told");
  }

  @Test
  void aMessageWhoseWorkFailsIsNeverDelivered() {
    assertThatThrownBy(
            () ->
                caller
                    .message("x")
                    .to("a", TELL, "")
                    .send(
                        caller.outbox("outbox", barrier),
                        branch -> {
                          stock.note(branch, "work");
                          throw new IOException("no");
                        }))
        .isInstanceOf(RolledBackException.class)
        .hasCauseInstanceOf(IOException.class);
    awaitEnd("x", "ROLLED_BACK");
    assertThat(stock.effects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"before", "after"})
  void aSenderThatDiesIsSettledByItsRow(String when, @TempDir Path folder) throws IOException {
    String url = "jdbc:h2:" + folder.resolve("orders") + ";WRITE_DELAY=0";
    ChildProcess sender =
        new ChildProcess(
            ChildProcess.java(
                "-XX:TieredStopAtLevel=1",
                Sender.class.getName(),
                coordinator.address(),
                url,
                when),
            Map.of(),
            folder.resolve("sender.log"));
    assertThat(sender.awaitExit()).isEqualTo(9);
    try (StockResource orders = new StockResource(url);
        Entente successor = client("orders").connect()) {
      successor.outbox("outbox", JdbcBarrier.of(orders.database, StockResource.H2_FILE));
      boolean committed = when.equals("after");
      awaitEnd("x", committed ? "COMMITTED" : "ROLLED_BACK");
      assertThat(orders.effects()).hasSize(committed ? 1 : 0);
      assertThat(stock.effects()).hasSize(committed ? 1 : 0);
      assertThat(entente("tx", "show", "x").ok()).contains("sender-asked");
    }
  }

  @Test
  void aSenderThatPausesUntilAfterTheCheckCannotCommit() {
    MessagePlan message = caller.message("x").to("a", TELL, "").timeout(Duration.ofMillis(100));
    assertThatThrownBy(
            () ->
                message.send(
                    caller.outbox("outbox", barrier),
                    branch -> {
                      stock.note(branch, "work");
                      awaitEnd("x", "ROLLED_BACK");
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("can no longer commit");
    assertThat(stock.effects()).isEmpty();
  }

  /** Halts just before its local commit, or just after it. */
  static final class Sender {
    public static void main(String[] args) {
      StockResource orders = new StockResource(args[1]);
      AtomicBoolean armed = new AtomicBoolean();
      Thread sending = Thread.currentThread();
      DataSource fatal =
          proxy(
              DataSource.class,
              (source, getConnection, none) -> {
                Connection real = orders.database.getConnection();
                return proxy(
                    Connection.class,
                    (connection, method, values) -> {
                      if (method.getName().equals("commit")
                          && armed.get()
                          && Thread.currentThread() == sending) {
                        if (args[2].equals("after")) {
                          real.commit();
                        }
                        Runtime.getRuntime().halt(9);
                      }
                      return forward(real, method, values);
                    });
              });
      Entente entente = Entente.connect(args[0], "orders");
      entente
          .message("x")
          .to("a", TELL, "")
          .timeout(Duration.ofSeconds(5))
          .send(
              entente.outbox("outbox", JdbcBarrier.of(fatal, StockResource.H2_FILE)),
              branch -> {
                orders.note(branch, "work");
                armed.set(true);
              });
    }
  }
}
