package io.entente.system.sdk;

import static io.entente.rigs.StockResource.BOOK;
import static io.entente.rigs.StockResource.RESERVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.ErrorCode;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/**
 * A body that runs again under its xid while the first run is undecided, as after a double click.
 */
class SecondRunTest extends CoordinatorRig {
  private final Entente warehouse = serveStock();

  /** Returns once the second run waits for the coordinator. */
  private <T> Future<T> secondRun(Transaction.Body<T> body) {
    FutureTask<T> run = new FutureTask<>(() -> warehouse.inTransaction("x", body));
    Thread thread = new Thread(run);
    thread.start();
    eventually().until(() -> thread.getState() == Thread.State.WAITING);
    // Responses keep the order of their requests.
    assertThat(warehouse.outcome("x")).containsInstanceOf(Outcome.Pending.class);
    assertThat(run).isNotDone();
    return run;
  }

  @Test
  void itWaitsForTheCommitAndGetsTheStoredResultsButTellsNoListener() throws Exception {
    List<Outcome> heard = new CopyOnWriteArrayList<>();
    Transaction.Body<StockResource.Hold> whole =
        tx -> {
          tx.whenDecided(heard::add);
          tx.call("a", RESERVE, BOOK);
          return warehouse.join(
              tx.xid(),
              tx.nextName("http"),
              tx.ticket().orElse(null),
              joined -> joined.call(joined.nextName("b"), RESERVE, BOOK));
        };

    Future<StockResource.Hold> second =
        caller.inTransaction(
            "x",
            first -> {
              whole.run(first);
              return secondRun(whole);
            });

    assertThat(second.get().count()).isEqualTo(2);
    assertThat(stock.effects()).hasSize(4);
    assertThat(heard).singleElement().isInstanceOf(Outcome.Committed.class);
  }

  @Test
  void aDuplicateThatEndsBeforeTheFirstHasAnyWorkLeavesTheXidToIt() {
    caller.inTransaction(
        "x",
        first -> {
          String guarded = warehouse.inTransaction("x", second -> "busy");
          assertThat(guarded).isEqualTo("busy");
          assertThatThrownBy(
                  () ->
                      warehouse.inTransaction(
                          "x",
                          second -> {
                            throw new IllegalStateException("busy");
                          }))
              .isInstanceOf(RolledBackException.class);
          return first.call("a", RESERVE, BOOK);
        });

    assertThat(caller.outcome("x")).containsInstanceOf(Outcome.Committed.class);
    eventually().untilAsserted(() -> assertThat(stock.effects()).hasSize(2));
  }

  @Test
  void neitherItsFailureNorItsOtherBranchesReachTheFirst() {
    List<Future<?>> others =
        caller.inTransaction(
            "x",
            first -> {
              first.call("a", RESERVE, BOOK);
              coordinator.restart();
              eventually().until(warehouse::isConnected);
              return List.of(
                  secondRun(
                      tx -> {
                        throw new IOException("duplicate key");
                      }),
                  secondRun(tx -> tx.call("b", RESERVE, BOOK)));
            });

    for (Future<?> other : others) {
      assertThatThrownBy(other::get)
          .cause()
          .isInstanceOfSatisfying(
              EntenteException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DECIDED));
    }
    assertThat(stock.effects()).containsExactly("x/a try", "x/a confirm");
  }

  @Test
  void itHearsOfTheFirstOnesRollback() {
    List<Future<?>> second = new CopyOnWriteArrayList<>();
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x",
                    first -> {
                      first.call("a", RESERVE, BOOK);
                      second.add(secondRun(tx -> tx.call("a", RESERVE, BOOK)));
                      throw new IOException("no printer");
                    }))
        .isInstanceOf(RolledBackException.class);

    assertThatThrownBy(second.get(0)::get)
        .cause()
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("no printer");
    assertThat(stock.effects()).containsExactly("x/a try", "x/a cancel");
  }
}
