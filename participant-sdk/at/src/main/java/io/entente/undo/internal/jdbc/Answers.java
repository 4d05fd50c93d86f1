package io.entente.undo.internal.jdbc;

import io.entente.undo.internal.record.Results;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers a statement's methods from the results of those that ran in its place. */
final class Answers {
  private static final Set<String> METHODS =
      Set.of(
          "getResultSet",
          "getUpdateCount",
          "getLargeUpdateCount",
          "getMoreResults",
          "getGeneratedKeys");

  private final List<Results> all;
  private final Object statement;
  private boolean passed;

  Answers(List<Results> all, Object statement) {
    this.all = all;
    this.statement = statement;
  }

  static boolean knows(String method) {
    return METHODS.contains(method);
  }

  @Nullable Object give(String method) throws SQLException {
    boolean hasRows =
        !passed && all.size() == 1 && all.get(0).rows() != null && !all.get(0).areKeys();
    long count = passed || hasRows || all.size() != 1 ? -1 : all.get(0).count();
    return method.startsWith("execute")
        ? ofExecution(method, hasRows)
        : switch (method) {
          case "getResultSet" -> hasRows ? rows(false) : null;
          case "getUpdateCount" -> (Object) (int) count;
          case "getLargeUpdateCount" -> (Object) count;
          case "getGeneratedKeys" -> rows(true);
          default -> {
            passed = true;
            yield false;
          }
        };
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
    return all.stream().mapToLong(Results::count).toArray();
  }

  private ResultSet rows(boolean keys) {
    return Wrapper.proxy(
        ResultSet.class,
        new RowsWrapper(
            all.stream().filter(each -> each.rows() != null && each.areKeys() == keys).toList(),
            statement));
  }

  void close() throws SQLException {
    for (int i = all.size() - 1; i >= 0; i--) {
      all.get(i).statement().close();
    }
  }
}
