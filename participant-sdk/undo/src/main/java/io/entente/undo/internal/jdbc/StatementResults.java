package io.entente.undo.internal.jdbc;

import io.entente.undo.internal.record.statement.UserResult;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers a statement's methods from the results of those that ran in its place. */
final class StatementResults {
  private static final Set<String> METHODS =
      Set.of(
          "getResultSet",
          "getUpdateCount",
          "getLargeUpdateCount",
          "getMoreResults",
          "getGeneratedKeys");

  private final List<UserResult> all;
  private final Object statement;
  private final boolean batch;

  /** Which of several statements in one text the user has come to. */
  private int current;

  StatementResults(List<UserResult> all, boolean batch, Object statement) {
    this.all = all;
    this.batch = batch;
    this.statement = statement;
  }

  static boolean knows(String method) {
    return METHODS.contains(method);
  }

  @Nullable Object give(String method) throws SQLException {
    boolean hasRows = hasRows();
    long count = batch || hasRows || current >= all.size() ? -1 : all.get(current).count();
    return method.startsWith("execute")
        ? ofExecution(method, hasRows)
        : switch (method) {
          case "getResultSet" -> hasRows ? rows(false) : null;
          case "getUpdateCount" -> (Object) (int) count;
          case "getLargeUpdateCount" -> (Object) count;
          case "getGeneratedKeys" -> rows(true);
          default -> {
            current++;
            yield hasRows();
          }
        };
  }

  private boolean hasRows() {
    return !batch
        && current < all.size()
        && all.get(current).rows() != null
        && !all.get(current).areKeys();
  }

  private Object ofExecution(String method, boolean hasRows) throws SQLException {
    if (method.equals("executeQuery") && !hasRows) {
      throw new SQLException("the statement has run, and has no result set", "02000");
    }
    return switch (method) {
      case "executeQuery" -> rows(false);
      case "executeUpdate" -> (Object) (int) all.get(0).count();
      case "executeLargeUpdate" -> (Object) all.get(0).count();
      case "executeBatch" -> Arrays.stream(counts()).mapToInt(Math::toIntExact).toArray();
      case "executeLargeBatch" -> counts();
      default -> hasRows;
    };
  }

  long[] counts() {
    return all.stream().mapToLong(UserResult::count).toArray();
  }

  private ResultSet rows(boolean keys) {
    return JdbcWrapper.proxy(
        ResultSet.class,
        new ResultSetWrapper(
            keys
                ? all.stream().filter(each -> each.rows() != null && each.areKeys()).toList()
                : List.of(all.get(current)),
            statement));
  }

  void close() throws SQLException {
    for (int i = all.size() - 1; i >= 0; i--) {
      all.get(i).statement().close();
    }
  }
}
