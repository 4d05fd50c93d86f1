package io.entente.undo.internal.record.statement;

import io.entente.undo.internal.sql.SqlBuilder;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** A statement that needs no image, and runs among some that do. */
public record PassThroughRecorder(StatementContext context) implements StatementRecorder {
  @Override
  public void check() {}

  @Override
  public List<String> predictLocks() {
    return List.of();
  }

  @Override
  public UserResult run() throws SQLException {
    return run(context, context.sql(context.parsed().whole()));
  }

  public static UserResult run(StatementContext context, SqlBuilder sql) throws SQLException {
    PreparedStatement statement = context.scrollable(sql);
    try {
      statement.setMaxRows(context.request().maxRows());
      return statement.execute()
          ? new UserResult(-1, statement.getResultSet(), 0, false, statement)
          : new UserResult(statement.getUpdateCount(), null, 0, false, statement);
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }
}
