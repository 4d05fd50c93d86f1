package io.entente.system.sdk;

import static io.entente.rigs.StockResource.BOOK;
import static io.entente.rigs.StockResource.RESERVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Request;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.LossyRelay;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import io.entente.sdk.Transaction;
import io.entente.support.StoredFixtures;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TicketTest extends CoordinatorRig {
  private final Entente warehouse = serveStock();

  @Test
  void anotherTransactionsTicketCanNeitherAddNorRollBack() {
    String other = caller.inTransaction("other", tx -> tx.ticket().orElseThrow());
    List<Transaction.Body<?>> attempts =
        List.of(
            joined -> joined.callLocal("a", RESERVE, BOOK),
            joined -> {
              throw new IOException("roll it back");
            });

    caller.inTransaction(
        "x",
        tx -> {
          for (Transaction.Body<?> attempt : attempts) {
            assertThatThrownBy(() -> warehouse.join(tx.xid(), null, other, attempt))
                .isInstanceOfSatisfying(
                    EntenteException.class,
                    e -> assertThat(e.code()).isEqualTo(ErrorCode.FORBIDDEN));
          }
          return tx.call("mine", RESERVE, BOOK);
        });

    assertThat(stock.effects()).containsExactly("x/mine try", "x/mine confirm");
  }

  @Test
  void aTicketOutlastsARestartIsHandedOnAndIsNotInTheLog() {
    List<Outcome> heard = new CopyOnWriteArrayList<>();

    String ticket =
        caller.inTransaction(
            "x",
            tx -> {
              String own = tx.ticket().orElseThrow();
              coordinator.restart();
              warehouse.join(
                  tx.xid(),
                  null,
                  own,
                  joined -> {
                    assertThat(joined.ticket()).hasValue(own);
                    joined.whenDecided(heard::add);
                    return joined.callLocal("a", RESERVE, BOOK);
                  });
              coordinator.restart();
              assertThat(heard).isEmpty();
              return own;
            });

    eventually().until(() -> !heard.isEmpty());
    assertThat(heard).singleElement().isInstanceOf(Outcome.Committed.class);
    assertThat(stock.effects()).containsExactly("x/a@warehouse try", "x/a@warehouse confirm");
    assertThat(entente("tx", "show", "x", "--json").ok())
        .contains("a@warehouse")
        .doesNotContain(ticket);
  }

  @Test
  void aStoredHashStillKnowsItsTicket(@TempDir Path data) throws IOException {
    StoredFixtures.unzip("ticket.zip", data);
    try (TestCoordinator stored =
        TestCoordinator.start(Map.of("data", data.toString(), "retention", "36500d"))) {
      Entente joiner = stored.connect("stock");
      Transaction.Body<?> late = tx -> tx.call("a", RESERVE, BOOK);

      assertThatThrownBy(() -> joiner.join("ticketed", null, "QxbSJpWQzBKn2pBUjjZDZA", late))
          .hasMessageContaining("has committed");
      assertThatThrownBy(() -> joiner.join("ticketed", null, "QxbSJpWQzBKn2pBUjjZDZB", late))
          .hasMessageContaining("the ticket is not");
    }
  }

  @Test
  void itCostsNoRoundTrip() throws IOException {
    LossyRelay relay = own(new LossyRelay(coordinator.address()));
    Entente both =
        own(Entente.builder(relay.address(), "both").phaseTwoWait(Duration.ofMinutes(1)).connect());

    both.inTransaction(
        "x",
        tx ->
            both.join(
                tx.xid(),
                "r",
                tx.ticket().orElseThrow(),
                joined -> joined.call("a", RESERVE, BOOK)));

    assertThat(relay.messages())
        .filteredOn(Request.class::isInstance)
        .extracting(request -> request.getClass().getSimpleName())
        .containsExactly("Submit", "AddBranch", "Commit");
  }
}
