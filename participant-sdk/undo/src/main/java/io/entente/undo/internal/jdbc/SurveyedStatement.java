package io.entente.undo.internal.jdbc;

import io.entente.undo.internal.record.statement.StatementRequest;
import io.entente.undo.internal.sql.ParameterBinding;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.survey.ConnectionSurvey;
import io.entente.undo.internal.survey.StatementSample;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement of any kind that runs as it is, and that a survey hears of. */
final class SurveyedStatement extends JdbcWrapper {
  private static final int MAX_TEXT = 40;
  private static final int MAX_PARAMETERS = 1 << 20;

  private final Statement statement;
  private final Object connection;
  private final ConnectionSurvey watch;

  /** The arguments that it was made with. A prepared one's begin with its SQL. */
  private final Object[] making;

  private final List<@Nullable Value> values = new ArrayList<>();

  /** Its entries, without those that the rules cannot tell from an earlier one. */
  private final Map<Object, StatementRequest> batch = new LinkedHashMap<>();

  /** As much of a parameter as the rules ask for. A stream stays unread. */
  private record Value(boolean isNull, @Nullable String text) implements ParameterBinding {
    @Override
    public void bind(PreparedStatement statement, int index) throws SQLException {
      throw new SQLException("a survey sends no values");
    }
  }

  SurveyedStatement(
      Statement statement, Object connection, ConnectionSurvey watch, Object[] making) {
    this.statement = statement;
    this.connection = connection;
    this.watch = watch;
    this.making = making;
  }

  @Override
  Object target() {
    return statement;
  }

  @Override
  boolean isUndoLog() {
    return false;
  }

  @Override
  @Nullable Object call(Object proxy, Method method, Object[] arguments) throws SQLException {
    String name = method.getName();
    if (name.startsWith("execute")) {
      return execute(proxy, method, arguments);
    }
    Object result = pass(method, arguments);
    if (method.getDeclaringClass() == PreparedStatement.class && name.startsWith("set")) {
      keep((Integer) arguments[0] - 1, new SetterCall(method, arguments, null));
    } else if (name.equals("addBatch")) {
      StatementRequest request = order(arguments);
      batch.putIfAbsent(
          List.of(
              request.sql(), values.stream().map(value -> value == null || value.isNull).toList()),
          request);
    } else if (name.equals("clearBatch")) {
      batch.clear();
    } else if (name.equals("clearParameters")) {
      values.clear();
    }
    return name.equals("getConnection") ? connection : result;
  }

  private void keep(int index, ParameterBinding value) {
    if (index >= 0 && index < MAX_PARAMETERS) {
      while (values.size() <= index) {
        values.add(null);
      }
      String text = value.text();
      values.set(
          index, new Value(value.isNull(), text == null || text.length() > MAX_TEXT ? null : text));
    }
  }

  private @Nullable Object execute(Object proxy, Method method, Object[] arguments)
      throws SQLException {
    boolean batched = method.getName().endsWith("Batch");
    List<StatementRequest> orders =
        batched ? List.copyOf(batch.values()) : List.of(order(arguments));
    if (batched) {
      batch.clear();
    }
    return orders.isEmpty()
        ? pass(method, arguments)
        : watch.run(
            new StatementSample(orders, batched, refusal(proxy)), () -> pass(method, arguments));
  }

  private @Nullable String refusal(Object proxy) {
    try {
      StatementWrapper.refuseUnseen(proxy, statement);
      return null;
    } catch (SQLException e) {
      return SqlRefusals.reason(e);
    }
  }

  /** The arguments are those of an execute or an addBatch. With none, it is the prepared SQL. */
  private StatementRequest order(Object[] arguments) {
    boolean prepared = arguments.length == 0;
    Object[] given = prepared ? making : arguments;
    return new StatementRequest(
        String.valueOf(given[0]),
        prepared,
        new ArrayList<>(values),
        given.length == 2 ? StatementWrapper.keys(given[1]) : null,
        0,
        0);
  }
}
