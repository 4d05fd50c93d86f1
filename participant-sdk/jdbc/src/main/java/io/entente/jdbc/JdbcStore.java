package io.entente.jdbc;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.DataLoss;
import io.entente.sdk.internal.barrier.BarrierRow;
import io.entente.sdk.internal.barrier.BarrierRules;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.barrier.GroupRules;
import io.entente.sdk.internal.barrier.OutboxRules;
import io.entente.sdk.internal.barrier.WaitedXids;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The barrier's two tables in one database: their set-up, the store's identity, and the purge. */
final class JdbcStore implements Barrier, BarrierStore {
  private static final int FORMAT = 1;
  private static final int PURGE_BATCH = 500;

  private final DataSource source;
  private final boolean createTables;
  private final Set<DataLoss> accepted;
  private volatile @Nullable JdbcDialect dialect;

  private volatile @Nullable HandlerVisibility visibility;

  private record Identity(int format, String id) {}

  JdbcStore(DataSource source, boolean createTables, Set<DataLoss> accepted) {
    this.accepted = Set.copyOf(accepted);
    this.source = requireNonNull(source, "dataSource");
    this.createTables = createTables;
  }

  @Override
  public String open() throws SQLException, IOException {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      JdbcDialect found = JdbcDialect.of(session.connection);
      Identity identity =
          TableSetUp.setUp(session, found, "barrier", createTables, JdbcStore::identify);
      if (identity.format > FORMAT) {
        throw new SQLException(
            "the barrier's tables have format "
                + identity.format
                + ", which is newer than this release's format "
                + FORMAT);
      }
      JdbcDurabilityCheck.run(session, found, accepted, "entente_barrier", "entente_barrier_store");
      visibility = new HandlerVisibility(source, found);
      dialect = found;
      return identity.id;
    }
  }

  private static Identity identify(BorrowedConnection session) throws SQLException {
    session.first(
        "SELECT began, xid, branch, state, answer FROM entente_barrier WHERE 1 = 0", row -> 0);
    Optional<Identity> stored =
        session.first(
            "SELECT format, store_id FROM entente_barrier_store WHERE id = 1",
            row -> new Identity(row.getInt(1), row.getString(2)));
    Identity identity = stored.orElseGet(() -> new Identity(FORMAT, UUID.randomUUID().toString()));
    if (stored.isEmpty()) {
      session.update(
          "INSERT INTO entente_barrier_store (id, format, store_id, horizon) VALUES (1, ?, ?, 0)",
          identity.format,
          identity.id);
    }
    return identity;
  }

  /** The coordinator's id is in a second row, so that tables from before it need no migration. */
  @Override
  public @Nullable String bind(@Nullable String coordinator) throws SQLException {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      Optional<String> owner = owner(session);
      if (owner.isPresent() || coordinator == null) {
        return owner.orElse(null);
      }
      session.connection.rollback(); // A serializable read's lock would deadlock two inserts.
      try {
        session.update(
            "INSERT INTO entente_barrier_store (id, format, store_id, horizon) VALUES (2, ?, ?, 0)",
            FORMAT,
            coordinator);
        session.connection.commit();
        return coordinator;
      } catch (SQLException e) {
        // Another instance may have been first.
        session.connection.rollback();
        return owner(session).orElseThrow(() -> e);
      }
    }
  }

  private static Optional<String> owner(BorrowedConnection session) throws SQLException {
    return session.first(
        "SELECT store_id FROM entente_barrier_store WHERE id = 2", row -> row.getString(1));
  }

  @Override
  public String rebindCommand(@Nullable String coordinator) {
    return coordinator == null
        ? "DELETE FROM entente_barrier_store WHERE id = 2"
        : "UPDATE entente_barrier_store SET store_id = '" + coordinator + "' WHERE id = 2";
  }

  @Override
  public Answer run(Invocation call, boolean outsideEffects, Work work) throws Exception {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      return new BarrierRules(rows(session, call), call, outsideEffects, work).run();
    }
  }

  @Override
  public boolean runsGroups() {
    return true;
  }

  @Override
  public @Nullable List<Answer> runGroup(List<Member> group) throws Exception {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      List<Invocation> calls = group.stream().map(Member::call).toList();
      return GroupRules.run(
          new ClaimedRows(session, requireNonNull(dialect), calls, requireNonNull(visibility)),
          group);
    }
  }

  @Override
  public Answer send(Invocation call, Work work) throws Exception {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      return OutboxRules.send(rows(session, call), call, work);
    }
  }

  @Override
  public BarrierRow.State enlist(Invocation call, Object local) throws SQLException {
    if (!(local instanceof Connection connection) || connection.getAutoCommit()) {
      throw new SQLException("give the Connection of a local transaction, with auto-commit off");
    }
    JdbcRows rows = rows(new BorrowedConnection(connection), call);
    BarrierRow.State found = rows.lockOnce(true).state();
    if (found == BarrierRow.State.NONE) {
      if (call.began() < rows.horizon()) {
        throw new SQLException("the message began before the barrier's purge horizon");
      }
      rows.store(found, BarrierRow.State.TRIED, null);
    }
    return found;
  }

  @Override
  public Answer check(Invocation call) throws Exception {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      return OutboxRules.check(rows(session, call), call);
    }
  }

  private JdbcRows rows(BorrowedConnection session, Invocation call) {
    return new JdbcRows(session, requireNonNull(dialect), call, requireNonNull(visibility));
  }

  /** Each step borrows the connection anew, so that a small pool keeps serving calls. */
  @Override
  public void purge(long horizon) throws SQLException {
    raiseHorizon(horizon);
    boolean more;
    do {
      more = deleteBatch(horizon);
    } while (more);
  }

  @Override
  public void purgeExcept(long horizon, WaitedXids spared) throws Exception {
    raiseHorizon(horizon);
    for (long from = 0; from < horizon; ) {
      NavigableMap<Long, List<String>> page = xidsByBegan(from, horizon);
      Set<String> kept = spared.among(page.values().stream().flatMap(List::stream).toList());
      deleteRuns(page, kept);
      from = page.isEmpty() ? horizon : page.lastKey() + 1;
    }
  }

  /** It has every xid of each {@code began} that it has at all. */
  private NavigableMap<Long, List<String>> xidsByBegan(long from, long horizon)
      throws SQLException {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      long last =
          session
              .first(
                  "SELECT began FROM entente_barrier WHERE began >= ? AND began < ? ORDER BY began LIMIT 1 OFFSET "
                      + PURGE_BATCH,
                  row -> row.getLong(1),
                  from,
                  horizon)
              .orElse(horizon - 1);
      NavigableMap<Long, List<String>> page = new TreeMap<>();
      for (Map.Entry<Long, String> key :
          session.all(
              "SELECT DISTINCT began, xid FROM entente_barrier WHERE began BETWEEN ? AND ?",
              row -> Map.entry(row.getLong(1), row.getString(2)),
              from,
              last)) {
        page.computeIfAbsent(key.getKey(), began -> new ArrayList<>()).add(key.getValue());
      }
      return page;
    }
  }

  /** Deletes each run of neighbours that has no xid to keep. */
  private void deleteRuns(NavigableMap<Long, List<String>> page, Set<String> kept)
      throws SQLException {
    NavigableMap<Long, Long> runs = new TreeMap<>();
    boolean inRun = false;
    for (Map.Entry<Long, List<String>> rows : page.entrySet()) {
      boolean goes = Collections.disjoint(kept, rows.getValue());
      if (goes) {
        runs.put(inRun ? runs.lastKey() : rows.getKey(), rows.getKey());
      }
      inRun = goes;
    }
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      for (Map.Entry<Long, Long> run : runs.entrySet()) {
        session.update(
            "DELETE FROM entente_barrier WHERE began BETWEEN ? AND ?",
            run.getKey(),
            run.getValue());
      }
      session.connection.commit();
    }
  }

  private void raiseHorizon(long horizon) throws SQLException {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      session.update(
          "UPDATE entente_barrier_store SET horizon = ? WHERE id = 1 AND horizon < ?",
          horizon,
          horizon);
      session.connection.commit();
    }
  }

  private boolean deleteBatch(long horizon) throws SQLException {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      Optional<Long> last =
          session.first(
              "SELECT began FROM entente_barrier WHERE began < ? ORDER BY began LIMIT 1 OFFSET "
                  + PURGE_BATCH,
              row -> row.getLong(1),
              horizon);
      session.update("DELETE FROM entente_barrier WHERE began <= ?", last.orElse(horizon - 1));
      session.connection.commit();
      return last.isPresent();
    }
  }
}
