package io.entente.jdbc;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.internal.barrier.BarrierRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;

/** The statements on {@code entente_barrier} that take the rows of any number of calls at once. */
record BarrierStatements(BorrowedConnection session, JdbcDialect dialect) {
  private static final String KEY = "began = ? AND xid = ? AND branch = ?";
  private static final String HORIZON = "SELECT horizon FROM entente_barrier_store WHERE id = 1";

  /**
   * The horizon must be no older than the lock, and a statement's snapshot is. But {@code xmax} is
   * read when the row is, which the reference to the new row puts after the insert, and it is 0
   * only if nobody has begun to replace the horizon.
   */
  private static final String RETURNING_HORIZON =
      " ON CONFLICT DO NOTHING RETURNING (" + HORIZON + " AND xmax = 0 AND state IS NOT NULL)";

  /** How many rows were new, and the horizon after their insert if that is known. */
  record Inserted(int count, OptionalLong horizon) {}

  /** Passes over those that exist, though on H2 they are a failure. */
  Inserted insert(List<Invocation> calls, BarrierRow row) throws SQLException {
    List<Object> values = new ArrayList<>();
    for (Invocation call : calls) {
      addKey(values, call);
      values.add(row.state().name());
      values.add(bytes(row));
    }
    String rows =
        " INTO entente_barrier (began, xid, branch, state, answer) VALUES "
            + repeat("(?, ?, ?, ?, ?)", ", ", calls);
    if (dialect != JdbcDialect.POSTGRESQL) {
      String insert = dialect == JdbcDialect.MYSQL ? "INSERT IGNORE" : "INSERT";
      return new Inserted(session.update(insert + rows, values.toArray()), OptionalLong.empty());
    }
    List<OptionalLong> horizons =
        session.all(
            "INSERT" + rows + RETURNING_HORIZON, BarrierStatements::readHorizon, values.toArray());
    return new Inserted(
        horizons.size(),
        horizons.isEmpty() ? OptionalLong.empty() : horizons.get(horizons.size() - 1));
  }

  private static OptionalLong readHorizon(ResultSet row) throws SQLException {
    long horizon = row.getLong(1);
    return row.wasNull() ? OptionalLong.empty() : OptionalLong.of(horizon);
  }

  /** Changes rows from one state to another, and says whether each was as expected. */
  boolean update(
      List<Invocation> calls,
      Function<Invocation, BarrierRow> from,
      Function<Invocation, BarrierRow> to)
      throws SQLException {
    Invocation first = calls.get(0);
    StringBuilder sql = new StringBuilder("UPDATE entente_barrier");
    // MySQL would scan a small table, and lock all of it.
    sql.append(dialect == JdbcDialect.MYSQL && calls.size() > 1 ? " FORCE INDEX (PRIMARY)" : "")
        .append(" SET state = ?");
    List<Object> values = new ArrayList<>(List.of(to.apply(first).state().name()));
    if (calls.stream()
        .anyMatch(call -> !Objects.equals(from.apply(call).answer(), to.apply(call).answer()))) {
      sql.append(", answer = CASE ")
          .append(repeat("WHEN " + KEY + " THEN ?", " ", calls))
          .append(" ELSE answer END");
      addRows(values, calls, to);
    }
    sql.append(" WHERE state = ? AND (")
        .append(repeat(KEY + " AND answer = ?", " OR ", calls))
        .append(')');
    values.add(from.apply(first).state().name());
    addRows(values, calls, from);
    if (calls.size() > 1 && dialect != JdbcDialect.MYSQL) {
      // Otherwise a plan that was made while the table was small would scan all of it.
      LongSummaryStatistics began = calls.stream().mapToLong(Invocation::began).summaryStatistics();
      sql.append(" AND began BETWEEN ? AND ?");
      values.addAll(List.of(began.getMin(), began.getMax()));
    }
    return session.update(sql.toString(), values.toArray()) == calls.size();
  }

  /**
   * Groups may lock rows in opposite orders, and PostgreSQL finds a deadlock only after a second.
   */
  void limitLockWaits() throws SQLException {
    if (dialect == JdbcDialect.POSTGRESQL) {
      session.update("SET LOCAL lock_timeout = '200ms'");
    }
  }

  long horizon() throws SQLException {
    return session
        .first(HORIZON, row -> row.getLong(1))
        .orElseThrow(() -> new SQLException("the row in entente_barrier_store has been deleted"));
  }

  static void requireSameTransaction(boolean same) throws SQLException {
    if (!same) {
      throw new SQLException(
          "the barrier's local transaction was rolled back under the handler; did it swallow an"
              + " error?");
    }
  }

  private void addRows(
      List<Object> values, List<Invocation> calls, Function<Invocation, BarrierRow> rows) {
    for (Invocation call : calls) {
      addKey(values, call);
      values.add(bytes(rows.apply(call)));
    }
  }

  private void addKey(List<Object> values, Invocation call) {
    values.add(call.began());
    values.add(dialect.exact(call.xid()));
    values.add(dialect.exact(call.branch()));
  }

  private static byte[] bytes(BarrierRow row) {
    return requireNonNull(row.answer()).bytes();
  }

  private static String repeat(String part, String between, List<Invocation> calls) {
    return String.join(between, Collections.nCopies(calls.size(), part));
  }
}
