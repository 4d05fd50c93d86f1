package io.entente.undo.internal.record;

import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Fragment;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A SELECT that locks. It runs with its tables' keys as further columns, and its rows go to the
 * user only once they are locked globally too, when no other transaction can undo them.
 */
record Locking(Context context, Shape.LockingRead shape) implements Work {
  @Override
  public List<String> foresee() throws SQLException {
    List<Table> tables = tables();
    if (!shape.waits()) {
      return List.of();
    }
    try (PreparedStatement statement = prepare(tables, shape.paging())) {
      List<String> names = names(statement.executeQuery(), tables);
      return names.isEmpty() ? context.named(tables.get(0), shape.equalities()) : names;
    }
  }

  @Override
  public Results run() throws SQLException {
    List<Table> tables = tables();
    PreparedStatement statement = prepare(tables, shape.lock());
    try {
      ResultSet rows = statement.executeQuery();
      context.local().seize(context.global(), names(rows, tables));
      rows.beforeFirst();
      return new Results(-1, rows, keyColumns(tables), false, statement);
    } catch (SQLException | RuntimeException e) {
      statement.close();
      if (e instanceof Contention contention && !shape.waits()) {
        throw contention.withoutRetry();
      }
      throw e;
    }
  }

  private List<Table> tables() throws SQLException {
    List<Table> tables = new ArrayList<>();
    for (Shape.Target target : shape.targets()) {
      tables.add(context.local().find(target.name(), false).table());
    }
    return tables;
  }

  private PreparedStatement prepare(List<Table> tables, Fragment ending) throws SQLException {
    Sql query = context.sql(shape.head());
    for (int i = 0; i < tables.size(); i++) {
      query.add(
          ", "
              + Row.select(
                  tables.get(i).key(),
                  shape.targets().get(i).qualifier() + ".",
                  keyColumns(tables.subList(0, i))));
    }
    PreparedStatement statement =
        context.scrollable(query.add(context.sql(shape.source(), ending)));
    int wanted = context.order().maxRows();
    statement.setMaxRows(wanted == 0 ? Access.MAX_ROWS + 1 : Math.min(wanted, Access.MAX_ROWS + 1));
    return statement;
  }

  private static List<String> names(ResultSet rows, List<Table> tables) throws SQLException {
    int shown = rows.getMetaData().getColumnCount() - keyColumns(tables);
    List<String> names = new ArrayList<>();
    for (int count = 1; rows.next(); count++) {
      if (count > Access.MAX_ROWS) {
        throw Access.tooMany();
      }
      int skipped = shown;
      for (Table table : tables) {
        Row key = Row.read(rows, skipped, table.key());
        skipped += table.key().size();
        if (!key.values().containsValue(null)) { // An outer join may have found no row.
          names.add(LockNames.of(table, key));
        }
      }
    }
    return names;
  }

  private static int keyColumns(List<Table> tables) {
    return tables.stream().mapToInt(table -> table.key().size()).sum();
  }
}
