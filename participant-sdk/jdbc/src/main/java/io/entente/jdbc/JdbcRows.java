package io.entente.jdbc;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.internal.barrier.BarrierRow;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.barrier.GroupRules;
import io.entente.sdk.internal.barrier.RowAccess;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One branch's row in {@code entente_barrier}. It first claims the row as a call usually finds it,
 * and reads it only if that fails, as for a duplicate or a Cancel with no Try.
 */
final class JdbcRows implements RowAccess {
  private static final String KEY = " WHERE began = ? AND xid = ? AND branch = ?";

  private final BorrowedConnection session;
  private final JdbcDialect dialect;
  private final long began;
  private final Object xid;
  private final Object branch;
  private final Invocation call;

  /** The claim that has yet to be tried. */
  private @Nullable ClaimedRows untried;

  /** The claim that holds the row in the present local transaction. */
  private @Nullable ClaimedRows claimed;

  JdbcRows(
      BorrowedConnection session,
      JdbcDialect dialect,
      Invocation call,
      HandlerVisibility visibility) {
    this.call = call;
    untried =
        GroupRules.isPredictable(call)
            ? new ClaimedRows(session, dialect, List.of(call), visibility)
            : null;
    this.session = session;
    this.dialect = dialect;
    began = call.began();
    xid = dialect.exact(call.xid());
    branch = dialect.exact(call.branch());
  }

  /** Nothing else has run in the local transaction yet, so a lost race is simply run again. */
  @Override
  public BarrierRow lock(boolean create) throws SQLException {
    if (claims()) {
      return call.phase().isForward()
          ? BarrierRow.NONE
          : new BarrierRow(BarrierRow.State.TRIED, call.result());
    }
    for (int races = 0; ; races++) {
      try {
        return lockOnce(create);
      } catch (SQLException e) {
        rollback();
        dialect.backOffOrThrow(e, races);
      }
    }
  }

  private boolean claims() throws SQLException {
    ClaimedRows once = untried;
    untried = null;
    if (once == null) {
      return false;
    }
    try {
      if (once.lock()) {
        claimed = once;
        return true;
      }
    } catch (SQLException e) {
      if (!dialect.isRace(e) && !dialect.isDuplicate(e)) {
        throw e;
      }
    }
    rollback(); // On MySQL, a miss leaves a lock that would deadlock with another copy's.
    return false;
  }

  @Override
  public BarrierRow lockAfter(BarrierStore.Work work) throws Exception {
    runMarked(work, null);
    return lockOnce(true);
  }

  @Override
  public Answer runLocked(BarrierStore.Work work, @Nullable Json result) throws Exception {
    return claimed == null && dialect.goesOnAfterRollback()
        ? runMarked(work, result)
        : work.run(local(), result);
  }

  /** A marker row, which never commits, shows that the work's transaction is still the same one. */
  private Answer runMarked(BarrierStore.Work work, @Nullable Json result) throws Exception {
    Object marker = dialect.exact("@work-" + UUID.randomUUID());
    session.update(dialect.insert, began, xid, marker);
    Answer answer = work.run(local(), result);
    requireOne(session.update("DELETE FROM entente_barrier" + KEY, began, xid, marker));
    return answer;
  }

  /** Inserts first: on MySQL, two locking reads of a missing row deadlock when both then insert. */
  BarrierRow lockOnce(boolean create) throws SQLException {
    if (create && insert()) {
      return BarrierRow.NONE;
    }
    Optional<BarrierRow> row =
        session.first(
            "SELECT state, answer FROM entente_barrier" + KEY + " FOR UPDATE",
            JdbcRows::read,
            began,
            xid,
            branch);
    if (row.isEmpty() && create) {
      throw new SQLException("the barrier's row exists, but not in this snapshot", "40001");
    }
    if (row.filter(ClaimedRows::isMark).isPresent()) {
      throw new SQLException(
          "a handler of this branch has committed a part of its work by itself, as COMMIT does, and"
              + " DDL on MySQL; unless it is still running, put the data right by hand, and resolve the branch");
    }
    return row.orElse(BarrierRow.NONE);
  }

  /** Makes sure that the row exists, and returns true only if it is known to be new. */
  private boolean insert() throws SQLException {
    try {
      return session.update(dialect.insert, began, xid, branch) == 1 && dialect.countsOnlyNewRows();
    } catch (SQLException e) {
      if (dialect.isDuplicate(e)) {
        return false;
      }
      throw e;
    }
  }

  private static BarrierRow read(ResultSet row) throws SQLException {
    byte[] answer = row.getBytes(2);
    return new BarrierRow(
        BarrierRow.State.valueOf(row.getString(1)), answer == null ? null : new Json(answer));
  }

  @Override
  public void store(BarrierRow.State from, BarrierRow.State to, @Nullable Json answer)
      throws SQLException {
    if (claimed != null) {
      if (to != GroupRules.stateAfter(call.phase())) {
        throw new IllegalStateException(
            "a row that was claimed for " + call.phase() + " cannot become " + to);
      }
      claimed.store(List.of(Answer.done(answer)));
      return;
    }
    String where = KEY + " AND state = ?";
    int changed =
        answer == null
            ? session.update(
                "UPDATE entente_barrier SET state = ?" + where,
                to.name(),
                began,
                xid,
                branch,
                from.name())
            : session.update(
                "UPDATE entente_barrier SET state = ?, answer = ?" + where,
                to.name(),
                answer.bytes(),
                began,
                xid,
                branch,
                from.name());
    requireOne(changed);
  }

  private static void requireOne(int changed) throws SQLException {
    BarrierStatements.requireSameTransaction(changed == 1);
  }

  @Override
  public long horizon() throws SQLException {
    return claimed != null ? claimed.horizon() : new BarrierStatements(session, dialect).horizon();
  }

  @Override
  public Object local() {
    return claimed != null ? claimed.local() : HandlerConnection.guard(session.connection);
  }

  @Override
  public void commit() throws SQLException {
    session.commit();
  }

  @Override
  public void rollback() throws SQLException {
    claimed = null;
    session.connection.rollback();
  }
}
