package io.entente.system.sdk;

import static io.entente.rigs.StockResource.BOOK;
import static io.entente.rigs.StockResource.RESERVE;
import static io.entente.rigs.StockResource.TOO_MANY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.Reason;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import io.entente.sdk.TccPlan;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SubmittedPlanTest extends CoordinatorRig {
  private static <I, R> Tcc<I, R> trying(BiFunction<Branch, I, R> reserve) {
    return new Tcc<>() {
      @Override
      public R reserve(Branch branch, I input) {
        return reserve.apply(branch, input);
      }

      @Override
      public void confirm(Branch branch, I input, R result) {
        // Nothing is held.
      }

      @Override
      public void cancel(Branch branch, I input, R result) {
        // Nothing is held.
      }
    };
  }

  @BeforeEach
  void serve() {
    serveStock();
  }

  @Test
  void aCommitGivesTypedResultsAndRunningItAgainChangesNothing() {
    TccPlan plan =
        StockResource.order(caller, "x")
            .branch("b", RESERVE, new StockResource.Item("pen", 5))
            .after("a");
    for (Outcome outcome :
        List.of(plan.run(), plan.runAsync().join(), caller.outcome("x").orElseThrow())) {
      assertThat(((Outcome.Committed) outcome).finished()).isTrue();
      assertThat(((Outcome.Committed) outcome).result("b", RESERVE))
          .isEqualTo(new StockResource.Hold("b", 5));
    }
    assertThat(stock.effects())
        .startsWith("x/a try", "x/b try")
        .containsOnlyOnce("x/a confirm", "x/b confirm")
        .hasSize(4);
  }

  @Test
  void aRejectionGivesTheParticipantsWordsAndUndoesTheRest() {
    Outcome outcome =
        StockResource.order(caller, "x").branch("b", RESERVE, TOO_MANY).after("a").run();
    assertThat(((Outcome.RolledBack) outcome).reason())
        .isEqualTo(new Reason(Reason.Code.REJECTED, "b", "only 100 of book"));
    assertThat(stock.effects()).containsExactly("x/a try", "x/a cancel");
  }

  @Test
  void aHandlerThatThrowsIsTriedAgain() {
    Set<String> failed = ConcurrentHashMap.newKeySet();
    stock.during =
        phase -> {
          if (failed.add(phase)) {
            throw new IllegalStateException("once");
          }
        };
    assertThat(StockResource.order(caller, "x").run()).hasToString("x committed");
    assertThat(stock.effects()).containsExactly("x/a try", "x/a confirm");
  }

  @Test
  void aSlowConfirmGivesTheDecisionAndSaysThatItIsStillBeingCarriedOut() {
    StockResource.Gate gate = stock.block("confirm");
    Entente hasty = own(client("hasty").phaseTwoWait(Duration.ofMillis(50)).connect());
    assertThat(StockResource.order(hasty, "x").run()).hasToString("x committed (not finished)");
    gate.open();
    assertThat(StockResource.order(caller, "x").run()).hasToString("x committed");
  }

  @Test
  void itEndsAlthoughItsCallerHasGone() {
    StockResource.Gate gate = stock.block("try");
    Entente doomed = client("doomed").closeTimeout(Duration.ofMillis(1)).connect();
    CompletableFuture<Outcome> outcome = StockResource.order(doomed, "x").runAsync();
    gate.awaitReached();
    doomed.close();
    assertThat(outcome.join()).isInstanceOf(Outcome.Pending.class);
    gate.open();
    eventually().until(() -> stock.effects().contains("x/a confirm"));
  }

  @Test
  void aRefusedPlanNamesTheCauseAndStoresNothing() {
    assertThatThrownBy(() -> caller.tcc("no spaces"))
        .hasMessageContaining("xid \"no spaces\" may hold only");
    assertThatThrownBy(() -> StockResource.order(caller, "x").after("ghost").run())
        .hasMessage("branch \"a\": \"after\" names \"ghost\", which is not a branch");
    for (int size : List.of(2 << 20, 9 << 20)) {
      TccPlan large =
          caller.tcc("x").branch("a", RESERVE, new StockResource.Item("x".repeat(size), 1));
      assertThat(catchThrowableOfType(EntenteException.class, large::run).code())
          .isEqualTo(ErrorCode.TOO_LARGE);
    }
    assertThat(caller.outcome("x")).isEmpty();
  }

  @Test
  void anotherPlanUnderAKnownXidIsAConflict() {
    StockResource.order(caller, "x").run();
    assertThatThrownBy(caller.tcc("x").branch("a", RESERVE, TOO_MANY)::run)
        .hasMessage("xid \"x\" is in use with another plan: branch \"a\" has another input");
  }

  @Test
  void anInputThatTheHandlersTypeCannotReadRollsBackAndNamesTheField() {
    Resource<Object, Object> untyped = Resource.of(RESERVE.name(), Object.class, Object.class);
    for (Object count : List.of("two", 2.5)) {
      Outcome outcome =
          caller.tcc().branch("a", untyped, Map.of("name", "book", "count", count)).run();
      assertThat(((Outcome.RolledBack) outcome).reason().detail())
          .contains("cannot read the input as", "StockResource$Item", "field \"count\"");
    }
    assertThat(stock.column("SELECT state FROM entente_barrier")).isEmpty();
  }

  @Test
  void aTimeoutOnAnUnservedResourceNamesTheConnectedOnes() {
    Outcome outcome =
        caller
            .tcc("x")
            .timeout(Duration.ofMillis(200))
            .branch("a", Resource.of("stock.resrve", String.class, Void.class), "book")
            .run();
    assertThat(outcome)
        .hasToString(
            "x rolled back: branch \"a\": timed out after 200ms: no instance serves"
                + " \"stock.resrve\"; connected resources: stock.reserve");
  }

  @Test
  void genericTypesNumbersAndTextPassThroughExactly() {
    TypeReference<Map<String, List<BigDecimal>>> type = new TypeReference<>() {};
    Resource<Map<String, List<BigDecimal>>, Map<String, List<BigDecimal>>> echo =
        Resource.of("echo", type, type);
    caller.serve(echo, trying((branch, input) -> input), Barrier.none());
    Map<String, List<BigDecimal>> input =
        Map.of(
            "\u00e9\ud83d\ude00\n'",
            List.of(new BigDecimal("1.10"), new BigDecimal("9".repeat(40))));
    assertThat(
            ((Outcome.Committed) caller.tcc("x").branch("a", echo, input).run()).result("a", echo))
        .isEqualTo(input);
    assertThat(entente("tx", "show", "x", "--json").ok()).contains("[1.10," + "9".repeat(40) + "]");
  }

  @Test
  void aBranchReadsItsPredecessorsResultOnTheUsersOwnExecutor() {
    ExecutorService threads = Executors.newCachedThreadPool(task -> new Thread(task, "mine"));
    own(threads::shutdown);
    Resource<Void, String> bill = Resource.of("bill", Void.class, String.class);
    own(client("billing").executor(threads).connect())
        .serve(
            bill,
            trying(
                (branch, none) ->
                    branch.resultOf("a", RESERVE).count()
                        + " on "
                        + Thread.currentThread().getName()),
            Barrier.none());
    Outcome outcome = StockResource.order(caller, "x").branch("b", bill, null).after("a").run();
    assertThat(((Outcome.Committed) outcome).result("b", bill))
        .isEqualTo(BOOK.count() + " on mine");
  }

  @Test
  void aCallbackMayBlockOnTheSameClient() {
    assertThat(
            StockResource.order(caller, "x")
                .runAsync()
                .thenApply(first -> StockResource.order(caller, "y").run())
                .join())
        .hasToString("y committed");
  }

  @Test
  void anInstanceOnAnotherDatabaseIsRefusedWithTheReason() {
    EntenteException refusal =
        catchThrowableOfType(
            EntenteException.class, () -> own(new StockResource()).servedBy(caller));
    assertThat(refusal.code()).isEqualTo(ErrorCode.STORE_MISMATCH);
    assertThat(refusal).hasMessageContaining("all instances of a resource must share one database");
    assertThat(StockResource.order(caller, "x").run()).hasToString("x committed");
    assertThat(stock.effects()).hasSize(2);
  }
}
