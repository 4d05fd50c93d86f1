package io.entente.jdbc;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.barrier.BarrierRow;
import io.entente.sdk.internal.barrier.GroupRules;
import io.entente.sdk.internal.barrier.RowGroup;
import io.entente.sdk.internal.barrier.UngroupableException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The rows of calls in one phase, locked by one statement that writes what those calls will most
 * likely store. If they do, nothing is left to write at the end.
 *
 * <p>A database may roll a transaction back under a handler, which may swallow the error. While the
 * handler's connection is watched, that is noticed at once. Otherwise the rows are marked: they
 * hold what no commit stores, and the statement at the end must still find that. A mark that is
 * found committed shows that a handler has committed a part of its work.
 */
final class ClaimedRows implements RowGroup, WatchedConnection.Listener {
  /** White space, so that a marked result is still the same JSON to an earlier release. */
  private static final String MARK = " \t ";

  private final BorrowedConnection session;
  private final JdbcDialect dialect;
  private final List<Invocation> calls;
  private final BarrierStatements statements;
  private final HandlerVisibility visibility;
  private final boolean forward;
  private final BarrierRow.State target;
  private boolean marked;
  private boolean lost;
  private boolean doubted;
  private @Nullable String ungroupable;
  private OptionalLong horizon = OptionalLong.empty();

  ClaimedRows(
      BorrowedConnection session,
      JdbcDialect dialect,
      List<Invocation> calls,
      HandlerVisibility visibility) {
    this.visibility = visibility;
    this.session = session;
    this.dialect = dialect;
    this.calls = calls;
    statements = new BarrierStatements(session, dialect);
    marked = !visibility.isComplete();
    Phase phase = calls.get(0).phase();
    forward = phase.isForward();
    target = GroupRules.stateAfter(phase);
  }

  @Override
  public boolean lock() throws SQLException {
    if (calls.size() > 1) {
      statements.limitLockWaits();
    }
    if (!forward) {
      return statements.update(
          calls, call -> new BarrierRow(BarrierRow.State.TRIED, call.result()), this::held);
    }
    BarrierStatements.Inserted inserted = statements.insert(calls, held(calls.get(0)));
    horizon = inserted.horizon();
    return inserted.count() == calls.size();
  }

  /** What a call's row holds while its handler runs. */
  private BarrierRow held(Invocation call) {
    return marked ? mark(call) : likely(call);
  }

  private BarrierRow likely(Invocation call) {
    return new BarrierRow(target, forward ? Json.NULL : call.result());
  }

  private BarrierRow mark(Invocation call) {
    return new BarrierRow(
        forward ? BarrierRow.State.NONE : BarrierRow.State.TRIED,
        Json.of(likely(call).answer() + MARK));
  }

  static boolean isMark(BarrierRow row) {
    return (row.state() == BarrierRow.State.NONE || row.state() == BarrierRow.State.TRIED)
        && String.valueOf(row.answer()).endsWith(MARK);
  }

  @Override
  public Object local() {
    Connection guarded = HandlerConnection.guard(session.connection);
    return marked && calls.size() == 1 ? guarded : WatchedConnection.of(guarded, dialect, this);
  }

  @Override
  public void losingSight() throws SQLException {
    if (!marked && !lost) {
      lost = true; // Unless the statement succeeds.
      lost = !statements.update(calls, this::likely, this::mark);
      marked = true;
    }
  }

  @Override
  public void failed() {
    if (!lost && !marked && !dialect.survives(session.connection)) {
      lost = true;
      doubted = true;
    }
  }

  @Override
  public void leavingPlainSql(String what) throws SQLException {
    if (calls.size() > 1) {
      ungroupable = "its handler uses " + what;
      requireGroupable();
    }
    losingSight();
  }

  @Override
  public void requireGroupable() {
    if (ungroupable != null) {
      throw new UngroupableException(ungroupable);
    }
  }

  /**
   * Unless the insert has told it, it is read now. See {@link BarrierRules} for why not earlier.
   */
  @Override
  public long horizon() throws SQLException {
    return horizon.isPresent() ? horizon.getAsLong() : statements.horizon();
  }

  @Override
  public void store(List<Answer> answers) throws SQLException {
    if (doubted) {
      // The handler has swallowed an error, and a proxy may have answered for the database.
      visibility.distrust();
    }
    IdentityHashMap<Invocation, BarrierRow> changes = new IdentityHashMap<>();
    for (int i = 0; i < calls.size(); i++) {
      Invocation call = calls.get(i);
      Json result = answers.get(i).result();
      BarrierRow row = result == null ? likely(call) : new BarrierRow(target, result);
      if (marked || !row.equals(likely(call))) {
        changes.put(call, row);
      }
    }
    List<Invocation> changed = calls.stream().filter(changes::containsKey).toList();
    BarrierStatements.requireSameTransaction(
        !lost
            && (changed.isEmpty()
                || statements.update(
                    changed, this::held, call -> requireNonNull(changes.get(call)))));
  }

  @Override
  public void commit() throws SQLException {
    session.commit();
  }
}
