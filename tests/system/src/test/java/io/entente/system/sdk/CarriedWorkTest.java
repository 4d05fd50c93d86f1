package io.entente.system.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.jdbc.JdbcBarrier;
import io.entente.rigs.CoordinatorRig;
import io.entente.sdk.Entente;
import io.entente.sdk.Outbox;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Transaction;
import java.sql.Connection;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

/**
 * Which work belongs to a transaction: other threads, other requests, and a local transaction of
 * the user's.
 */
class CarriedWorkTest extends CoordinatorRig {
  @Test
  void aCarriedTaskHasTheTransactionAndLeavesItsThreadClean() throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    own(pool::shutdown);
    List<String> seen = new CopyOnWriteArrayList<>();
    Runnable look = () -> seen.add(MDC.get("xid") + " " + caller.currentTransaction().isPresent());
    caller.inTransaction(
        "carried",
        tx -> {
          caller.withoutTransaction(Executors.callable(look));
          return pool.submit(tx.carry(look));
        });
    assertThat(seen).containsExactly("null false", "carried true");
    pool.submit(look).get();
    assertThat(seen).last().isEqualTo("null false");
  }

  @Test
  void aTaskThatIsDroppedRollsBack() {
    assertThatThrownBy(
            () ->
                caller
                    .open("dropped")
                    .timeout(Duration.ofMillis(200))
                    .run(tx -> tx.carry(() -> {})))
        .isInstanceOf(RolledBackException.class)
        .hasStackTraceContaining("has not ended");
  }

  @Test
  void namesRepeatOnlyForTheSameRequest() {
    Entente other = own(client("other").connect());
    Transaction.Body<String> name = tx -> tx.nextName("a");
    assertThat(other.join("x", "r1", name))
        .isEqualTo("r1.a:1")
        .isEqualTo(other.join("x", "r1", name))
        .isNotEqualTo(other.join("x", "r2", name));
    assertThat(other.join("x", name)).isNotEqualTo(other.join("x", name));
  }

  @Test
  void anEnlistedMessageFollowsItsLocalTransactionWithNoWordFromItsSender() throws Exception {
    Resource<String, Void> hear = Resource.of("hear", String.class, Void.class);
    List<String> heard = new CopyOnWriteArrayList<>();
    caller.serve(
        hear,
        (branch, text) -> {
          heard.add(text);
          return null;
        },
        JdbcBarrier.of(stock.database));
    Outbox outbox = caller.outbox("outbox", JdbcBarrier.of(stock.database));
    try (Connection local = stock.database.getConnection()) {
      assertThatThrownBy(() -> caller.message().to("it", hear, "auto").enlist(outbox, local))
          .hasMessageContaining("auto-commit");
      local.setAutoCommit(false);
      caller
          .message("kept")
          .to("it", hear, "kept")
          .timeout(Duration.ofSeconds(2))
          .enlist(outbox, local);
      Savepoint point = local.setSavepoint();
      Runnable ended = caller.message("dropped").to("it", hear, "dropped").enlist(outbox, local);
      local.rollback(point);
      local.commit();
      ended.run();
    }
    eventually()
        .until(
            () ->
                !heard.isEmpty()
                    && caller.outcome("dropped").orElseThrow() instanceof Outcome.RolledBack);
    assertThat(heard).containsExactly("kept");
  }
}
