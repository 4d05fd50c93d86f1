package io.entente.undo.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.record.statement.UserResult;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Any number of result sets as one, less the columns that were added for images and locks. */
final class ResultSetWrapper extends JdbcWrapper {
  private final List<UserResult> parts;
  private final Object statement;
  private int current;
  private boolean closed;

  ResultSetWrapper(List<UserResult> parts, Object statement) {
    this.parts = parts;
    this.statement = statement;
  }

  @Override
  ResultSet target() throws SQLException {
    if (parts.isEmpty()) {
      throw new SQLException("the statement has generated no keys", "24000");
    }
    return requireNonNull(parts.get(current).rows());
  }

  @Override
  @Nullable Object call(Object proxy, Method method, Object[] arguments) throws SQLException {
    return switch (method.getName()) {
      case "next" -> next();
      case "getStatement" -> statement;
      case "getMetaData" -> proxy(ResultSetMetaData.class, new Description());
      case "isClosed" -> closed;
      case "toString" -> "rows of " + statement;
      case "close" -> {
        closed = true; // The rest goes with its statement.
        yield null;
      }
      default -> pass(method, arguments);
    };
  }

  private boolean next() throws SQLException {
    while (!parts.isEmpty() && !target().next()) {
      if (current == parts.size() - 1) {
        return false;
      }
      current++;
    }
    return !parts.isEmpty();
  }

  private final class Description extends JdbcWrapper {
    @Override
    ResultSetMetaData target() throws SQLException {
      return ResultSetWrapper.this.target().getMetaData();
    }

    @Override
    @Nullable Object call(Object proxy, Method method, Object[] arguments) throws SQLException {
      if (method.getName().equals("getColumnCount")) {
        return parts.isEmpty() ? 0 : target().getColumnCount() - parts.get(current).hidden();
      }
      return pass(method, arguments);
    }
  }
}
