package io.entente.undo.internal.record;

import io.entente.undo.internal.record.local.RecordedTransaction;
import io.entente.undo.internal.record.local.Savepoints;
import io.entente.undo.internal.record.statement.PassThroughRecorder;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.StatementRecorder;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.List;

/** A savepoint's command, which runs as it is. The images follow it. */
record SavepointRecorder(StatementContext context, StatementShape.SavepointCommand command)
    implements StatementRecorder {
  @Override
  public void check() {}

  @Override
  public List<String> predictLocks() {
    return List.of();
  }

  @Override
  public UserResult run() throws SQLException {
    RecordedTransaction local = context.local();
    Savepoints.Mark mark =
        local.savepoints.find(command.name(), context.isOn(SqlSyntax.Family.MYSQL));
    if (command.verb() == StatementShape.SavepointVerb.ROLL_BACK) {
      local.beforeRollbackTo(mark);
    }
    UserResult results = new PassThroughRecorder(context).run();
    if (command.verb() == StatementShape.SavepointVerb.SET) {
      local.mark(null, command.name());
    } else if (command.verb() == StatementShape.SavepointVerb.ROLL_BACK) {
      local.rolledBackTo(mark);
    } else {
      local.savepoints.release(mark);
    }
    return results;
  }
}
