package io.entente.system.sdk;

import static io.entente.rigs.StockResource.BOOK;
import static io.entente.rigs.StockResource.RESERVE;
import static io.entente.rigs.StockResource.TOO_MANY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.Reason;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.LossyRelay;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Transaction;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class OpenTransactionTest extends CoordinatorRig {
  private final Entente warehouse = serveStock();

  @Test
  void aBodyThatReturnsCommitsAndRunningItAgainGetsTheStoredResults() {
    Transaction.Body<StockResource.Hold> body =
        tx ->
            tx.call(
                "b",
                RESERVE,
                new StockResource.Item("pen", tx.call("a", RESERVE, BOOK).count() + 1));
    assertThat(caller.inTransaction("x", body))
        .isEqualTo(caller.inTransaction("x", body))
        .isEqualTo(new StockResource.Hold("b", 3));
    assertThat(stock.effects())
        .containsExactlyInAnyOrder("x/a try", "x/b try", "x/a confirm", "x/b confirm");
  }

  @Test
  void aSecondRunThatEndsEarlyWaitsForTheFirstAndDoesNotCommitItsHalf() {
    Transaction.Body<String> early = tx -> tx.call("a", RESERVE, BOOK).id();
    assertThatThrownBy(
            () ->
                caller
                    .open("x")
                    .timeout(Duration.ofSeconds(3))
                    .run(
                        first -> {
                          early.run(first);
                          warehouse.join(
                              first.xid(),
                              first.nextName("http"),
                              joined -> joined.call(joined.nextName("b"), RESERVE, BOOK));
                          coordinator.restart();
                          return caller.inTransaction("x", early);
                        }))
        .isInstanceOfSatisfying(
            RolledBackException.class,
            e -> assertThat(e.reason().code()).isEqualTo(Reason.Code.TIMEOUT));
    assertThat(stock.effects()).noneMatch(effect -> effect.endsWith("confirm"));
  }

  @Test
  void aBodyThatThrowsRollsBackAndIsTheCause() {
    IOException thrown = new IOException("no printer");
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x",
                    tx -> {
                      tx.call("a", RESERVE, BOOK);
                      throw thrown;
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasCauseReference(thrown);
    assertThat(stock.effects()).containsExactly("x/a try", "x/a cancel");
  }

  @Test
  void aSwallowedFailureStillRollsBack() {
    for (StockResource.Item bad :
        List.of(TOO_MANY, new StockResource.Item("x".repeat(2 << 20), 1))) {
      String xid = caller.newXid();
      assertThatThrownBy(
              () ->
                  caller.inTransaction(
                      xid,
                      tx -> {
                        tx.call("a", RESERVE, BOOK);
                        return catchThrowable(() -> tx.call("b", RESERVE, bad));
                      }))
          .isInstanceOf(RolledBackException.class);
      assertThat(stock.effects()).endsWith(xid + "/a try", xid + "/a cancel");
    }
  }

  @Test
  void theCommitWaitsForCallsThatTheBodyDidNotWaitFor() {
    caller.inTransaction(
        "x", tx -> List.of(tx.callAsync("a", RESERVE, BOOK), tx.callAsync("b", RESERVE, BOOK)));
    assertThat(stock.effects()).contains("x/a confirm", "x/b confirm");
  }

  @Test
  void aServiceThatJoinsNamesItsBranchesAndLeavesTheCommitToTheInitiator() {
    caller.inTransaction(
        "x",
        tx -> {
          warehouse.join(tx.xid(), joined -> joined.callLocal("a", RESERVE, BOOK));
          assertThat(caller.outcome("x")).containsInstanceOf(Outcome.Pending.class);
          return tx.call("a", RESERVE, BOOK);
        });
    assertThat(stock.effects())
        .containsExactlyInAnyOrder(
            "x/a@warehouse try", "x/a try", "x/a@warehouse confirm", "x/a confirm");
  }

  @Test
  void aJoinedServiceThatFailsRollsBackEvenIfTheInitiatorSwallowsIt() {
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x",
                    tx -> {
                      tx.call("a", RESERVE, BOOK);
                      return catchThrowable(
                          () ->
                              warehouse.join(
                                  tx.xid(),
                                  joined -> {
                                    throw new IOException("out of boxes");
                                  }));
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("out of boxes");
    assertThat(stock.effects()).containsExactly("x/a try", "x/a cancel");
  }

  @Test
  void joiningAnUnknownOrCommittedTransactionRunsNothing() {
    ThrowingCallable join = () -> warehouse.join("x", tx -> tx.callLocal("a", RESERVE, BOOK));
    assertThat(catchThrowableOfType(EntenteException.class, join).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    caller.inTransaction("x", tx -> tx.xid());
    assertThat(catchThrowableOfType(EntenteException.class, join).code())
        .isEqualTo(ErrorCode.DECIDED);
    assertThat(stock.effects()).isEmpty();
  }

  @Test
  void aCallerRunTryRunsInTheCallersThreadAndItsExceptionIsTheCause() {
    Thread mine = Thread.currentThread();
    stock.during =
        phase -> {
          throw new IllegalStateException(
              phase + " in my thread: " + (Thread.currentThread() == mine));
        };
    assertThatThrownBy(() -> warehouse.inTransaction("x", tx -> tx.callLocal("a", RESERVE, BOOK)))
        .isInstanceOf(RolledBackException.class)
        .hasRootCauseMessage("try in my thread: true");
    assertThat(stock.effects()).isEmpty();
  }

  @Test
  void aCallerRunTryDoesNotWaitForItsReportWhichSurvivesALostConnection() throws IOException {
    LossyRelay relay = own(new LossyRelay(coordinator.address()));
    Entente distant =
        stock.servedBy(
            own(
                Entente.builder(relay.address(), "distant")
                    .phaseTwoWait(Duration.ofMinutes(1))
                    .connect()));
    stock.during = phase -> relay.losingRequests = phase.equals("try");
    distant.inTransaction(
        "x",
        tx -> {
          assertThat(tx.callLocal("a", RESERVE, BOOK)).isEqualTo(new StockResource.Hold("a", 2));
          assertThat(entente("tx", "show", "x", "--json").ok()).contains("TRYING");
          relay.reset();
          return null;
        });
    assertThat(stock.effects()).containsExactly("x/a try", "x/a confirm");
  }

  @Test
  void aServiceThatJoinedHearsOfARollbackThatOvertookItsTry() {
    stock.during =
        phase -> {
          if (phase.equals("try")) {
            new ApiTestClient(coordinator.httpAddress())
                .post("/v1/transactions/x/rollback?wait=0", "{}")
                .json(202);
          }
        };
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x",
                    tx -> {
                      String xid = tx.xid();
                      Throwable heard =
                          catchThrowable(
                              () ->
                                  warehouse.join(
                                      xid, joined -> joined.callLocal("a", RESERVE, BOOK)));
                      throw new IOException("it heard " + heard);
                    }))
        .hasRootCauseInstanceOf(IOException.class)
        .rootCause()
        .hasMessageContaining("it heard " + RolledBackException.class.getName());
    assertThat(stock.effects()).containsExactly("x/a@warehouse try", "x/a@warehouse cancel");
  }

  @Test
  void aBodyThatOutlastsItsDeadlineIsToldThatItRolledBack() {
    RolledBackException thrown =
        catchThrowableOfType(
            RolledBackException.class,
            () ->
                caller
                    .open("x")
                    .timeout(Duration.ofMillis(100))
                    .run(
                        tx -> {
                          String xid = tx.xid();
                          eventually()
                              .until(
                                  () ->
                                      caller.outcome(xid).orElseThrow()
                                          instanceof Outcome.RolledBack);
                          return "too late";
                        }));
    assertThat(thrown.reason().code()).isEqualTo(Reason.Code.TIMEOUT);
  }

  @Test
  void aRunThatFailsAfterAnotherHasCommittedIsNotToldThatItRolledBack() {
    caller.inTransaction("x", tx -> tx.call("a", RESERVE, BOOK));
    EntenteException thrown =
        catchThrowableOfType(
            EntenteException.class,
            () ->
                caller.inTransaction(
                    "x",
                    tx -> {
                      return caller.tcc("an unrelated refusal");
                    }));
    assertThat(thrown.code()).isEqualTo(ErrorCode.DECIDED);
  }

  @Test
  void aResultThatTheCallerCannotReadRollsBackEvenFromAnAsynchronousCall() {
    Resource<StockResource.Item, Integer> mistyped =
        Resource.of(RESERVE.name(), StockResource.Item.class, Integer.class);
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x", tx -> catchThrowable(tx.callAsync("a", mistyped, BOOK)::join)))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("cannot read the result");
  }

  @Test
  void aJoinedServiceHasRolledBackByTheTimeThatItsErrorIsSeen() {
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x",
                    tx ->
                        catchThrowable(
                            () ->
                                warehouse.join(
                                    tx.xid(),
                                    joined -> {
                                      throw new StackOverflowError();
                                    }))))
        .isInstanceOf(RolledBackException.class);
  }
}
