package io.entente.undo.internal.record;

import io.entente.undo.internal.sql.Sql;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** A statement that needs no image, and runs among some that do. */
record Unrecorded(Context context) implements Work {
  @Override
  public void check() {}

  @Override
  public List<String> foresee() {
    return List.of();
  }

  @Override
  public Results run() throws SQLException {
    return run(context, context.sql(context.parsed().whole()));
  }

  static Results run(Context context, Sql sql) throws SQLException {
    PreparedStatement statement = context.scrollable(sql);
    try {
      statement.setMaxRows(context.order().maxRows());
      return statement.execute()
          ? new Results(-1, statement.getResultSet(), 0, false, statement)
          : new Results(statement.getUpdateCount(), null, 0, false, statement);
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }
}
