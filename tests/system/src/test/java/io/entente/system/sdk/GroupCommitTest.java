package io.entente.system.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.jdbc.JdbcBarrier;
import io.entente.micrometer.EntenteMetrics;
import io.entente.rigs.CoordinatorRig;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import io.entente.support.TestDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** A resource that allows group commit, from the caller to a real database. */
class GroupCommitTest extends CoordinatorRig {
  private static final Resource<Move, String> MOVE = Resource.of("move", Move.class, String.class);
  private static final int ACCOUNTS = 4;

  /** The number comes first, so that groups lock the accounts in no common order. */
  record Move(int number, int account, boolean rejects) {}

  /** Holds an amount of 1, and fails the first Confirm of every 40th move. */
  private static class Mover implements Tcc<Move, String> {
    final Set<Integer> failed = ConcurrentHashMap.newKeySet();
    final Set<Long> transactions = ConcurrentHashMap.newKeySet();
    final CompletableFuture<Boolean> opened = new CompletableFuture<>();

    @Override
    public boolean allowsGroupCommit() {
      return true;
    }

    @Override
    public String reserve(Branch branch, Move move) throws SQLException {
      opened.join();
      if (branch
          .local(Connection.class)
          .getMetaData()
          .getDatabaseProductName()
          .equals("PostgreSQL")) {
        transactions.add(
            new JdbcTemplate(new SingleConnectionDataSource(branch.local(Connection.class), true))
                .queryForObject("SELECT txid_current()", Long.class));
      }
      change(branch, move, "held = held + 1");
      if (move.rejects) {
        throw new Rejected("no to " + move.number);
      }
      return MDC.get("xid");
    }

    @Override
    public void confirm(Branch branch, Move move, String xid) throws SQLException {
      assertThat(xid).isEqualTo(branch.xid());
      change(branch, move, "held = held - 1, paid = paid + 1");
      if (move.number % 40 == 0 && failed.add(move.number)) {
        throw new SQLException("once");
      }
    }

    @Override
    public void cancel(Branch branch, Move move, String xid) throws SQLException {
      change(branch, move, "held = held - 1");
    }

    private static void change(Branch branch, Move move, String change) throws SQLException {
      try (Statement sql = branch.local(Connection.class).createStatement()) {
        sql.executeUpdate("UPDATE account SET " + change + " WHERE id = " + move.account);
      }
    }
  }

  private final Mover mover = new Mover();

  private DataSource serve(TestDatabase database, Entente service) throws SQLException {
    HikariDataSource pool = own(new HikariDataSource(database.fresh()));
    new JdbcTemplate(pool)
        .batchUpdate(
            "CREATE TABLE account (id INT PRIMARY KEY, held INT, paid INT)",
            "INSERT INTO account VALUES (0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0)");
    service.serve(MOVE, mover, JdbcBarrier.of(pool));
    return pool;
  }

  @ParameterizedTest
  @EnumSource(TestDatabase.class)
  void throughDeadlocksRejectionsAndFailuresEachCallTakesEffectOnce(TestDatabase database)
      throws SQLException {
    DataSource pool = serve(database, own(client("bank").connect()));
    Random random = new Random(7);
    List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      outcomes.add(
          caller
              .tcc("t" + i)
              .branch("a", MOVE, new Move(2 * i, random.nextInt(ACCOUNTS), false))
              .branch("b", MOVE, new Move(2 * i + 1, random.nextInt(ACCOUNTS), i % 50 == 49))
              .runAsync());
    }
    mover.opened.complete(true);
    for (int i = 0; i < 200; i++) {
      assertThat(outcomes.get(i).join().toString())
          .contains(i % 50 == 49 ? "no to " + (2 * i + 1) : "committed");
    }
    JdbcTemplate sql = new JdbcTemplate(pool);
    eventually()
        .until(() -> sql.queryForList("SELECT held FROM account WHERE held <> 0").isEmpty());
    assertThat(sql.queryForObject("SELECT sum(paid) FROM account", Integer.class))
        .isEqualTo(2 * 196);
  }

  @Test
  void callsThatWaitShareALocalTransactionAndAreEachCountedOnce() throws SQLException {
    Entente service = own(client("bank").concurrency(4).connect());
    MeterRegistry meters = new SimpleMeterRegistry();
    service.addTelemetry(EntenteMetrics.of(meters));
    DataSource pool = serve(TestDatabase.POSTGRESQL, service);
    List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
    for (int i = 1; i <= 39; i++) {
      outcomes.add(caller.tcc().branch("a", MOVE, new Move(i, 0, false)).runAsync());
    }
    eventually()
        .until(
            () ->
                meters.get("entente.sdk.calls.queued").gauges().stream()
                    .anyMatch(gauge -> gauge.value() > 2));
    mover.opened.complete(true);
    outcomes.forEach(CompletableFuture::join);
    assertThat(mover.transactions).hasSizeLessThan(39);
    assertThat(meters.get("entente.sdk.calls").tag("phase", "try").timers())
        .singleElement()
        .satisfies(timer -> assertThat(timer.count()).isEqualTo(39));
    assertThat(
            new JdbcTemplate(pool).queryForObject("SELECT sum(paid) FROM account", Integer.class))
        .isEqualTo(39);
  }

  @Test
  void aHandlerWithOutsideEffectsIsRefused() {
    Mover outside =
        new Mover() {
          @Override
          public boolean hasOutsideEffects() {
            return true;
          }
        };
    assertThatThrownBy(() -> caller.serve(MOVE, outside, Barrier.none()))
        .hasMessageContaining("turn its group commit off");
  }
}
