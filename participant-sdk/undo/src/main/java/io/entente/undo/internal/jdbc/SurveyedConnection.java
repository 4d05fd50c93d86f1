package io.entente.undo.internal.jdbc;

import io.entente.undo.internal.survey.ConnectionSurvey;
import io.entente.undo.internal.survey.DataSourceSurvey;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A connection that tells a survey when its transactions end. */
final class SurveyedConnection extends JdbcWrapper {
  private final Connection connection;
  private final ConnectionSurvey watch;

  SurveyedConnection(Connection connection, DataSourceSurvey survey) {
    this.connection = connection;
    watch = new ConnectionSurvey(connection, survey);
  }

  @Override
  Object target() {
    return connection;
  }

  @Override
  boolean isUndoLog() {
    return false;
  }

  @Override
  @Nullable Object call(Object proxy, Method method, Object[] arguments) throws SQLException {
    String name = method.getName();
    if (name.equals("close")) {
      watch.close();
    }
    Object result = pass(method, arguments);
    if (name.equals("commit")
        || (name.equals("rollback") && arguments.length == 0)
        || (name.equals("setAutoCommit") && (Boolean) arguments[0])) {
      watch.ended();
    }
    return result instanceof Statement statement
            && Statement.class.isAssignableFrom(method.getReturnType())
        ? proxy(method.getReturnType(), new SurveyedStatement(statement, proxy, watch, arguments))
        : result;
  }
}
