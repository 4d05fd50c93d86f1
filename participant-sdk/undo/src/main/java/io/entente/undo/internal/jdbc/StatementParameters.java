package io.entente.undo.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A prepared statement's values. In a global transaction the driver gets them only if the statement
 * runs as it is, since setting one may have an effect, such as a large object.
 */
final class StatementParameters {
  private static final int MAX_INDEX = 1 << 20;

  private final List<@Nullable SetterCall> values = new ArrayList<>();
  private final BitSet withheld = new BitSet();

  void set(Statement statement, Method setter, Object[] arguments, boolean global)
      throws SQLException {
    int index = (Integer) arguments[0] - 1;
    if (index < 0 || index >= MAX_INDEX) {
      throw new SQLException("there is no parameter " + arguments[0], "07009");
    } else if (!global) {
      JdbcWrapper.pass(statement, setter, arguments);
    }
    while (values.size() <= index) {
      values.add(null);
    }
    values.set(
        index,
        global ? SetterCall.kept(setter, arguments) : new SetterCall(setter, arguments, null));
    withheld.set(index, global);
  }

  /** Gives the driver those that it has not had. */
  void handOver(Statement statement) throws SQLException {
    for (int i = withheld.nextSetBit(0); i >= 0; i = withheld.nextSetBit(i + 1)) {
      requireNonNull(values.get(i)).bind((PreparedStatement) statement, i + 1);
    }
    withheld.clear();
  }

  List<@Nullable SetterCall> copy() {
    return new ArrayList<>(values);
  }

  void clear() {
    values.clear();
    withheld.clear();
  }
}
