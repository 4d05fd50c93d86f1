package io.entente.undo.internal.record;

import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Syntax;
import java.sql.SQLException;
import java.util.List;

/** A savepoint's command, which runs as it is. The images follow it. */
record SavepointWork(Context context, Shape.SavepointCommand command) implements Work {
  @Override
  public void check() {}

  @Override
  public List<String> foresee() {
    return List.of();
  }

  @Override
  public Results run() throws SQLException {
    Local local = context.local();
    Savepoints.Mark mark = local.savepoints.find(command.name(), context.isOn(Syntax.Family.MYSQL));
    if (command.verb() == Shape.SavepointVerb.ROLL_BACK) {
      local.beforeRollbackTo(mark);
    }
    Results results = new Unrecorded(context).run();
    if (command.verb() == Shape.SavepointVerb.SET) {
      local.mark(null, command.name());
    } else if (command.verb() == Shape.SavepointVerb.ROLL_BACK) {
      local.rolledBackTo(mark);
    } else {
      local.savepoints.release(mark);
    }
    return results;
  }
}
