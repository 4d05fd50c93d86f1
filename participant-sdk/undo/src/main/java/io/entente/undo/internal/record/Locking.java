package io.entente.undo.internal.record;

import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A SELECT that locks. It runs with its tables' keys as further columns, and its rows go to the
 * user only once they are locked globally too, when no other transaction can undo them. One that
 * sums rows up has a query for their keys run before it.
 */
record Locking(Context context, Shape.LockingRead shape, List<Shape.Target> targets)
    implements Work {
  @Override
  public void check() throws SQLException {
    tables();
  }

  @Override
  public List<String> foresee() throws SQLException {
    List<Table> tables = tables();
    if (!shape.waits()) {
      return List.of();
    }
    try (PreparedStatement statement = prepare(tables, false)) {
      return context.locksOrNamed(
          names(statement.executeQuery(), tables), tables.get(0), shape.equalities());
    }
  }

  @Override
  public Results run() throws SQLException {
    List<Table> tables = tables();
    PreparedStatement statement = prepare(tables, true);
    try {
      ResultSet rows = statement.executeQuery();
      context.local().seize(context.global(), names(rows, tables));
      if (shape.summary() != null) {
        statement.close();
        return new Unrecorded(context).run();
      }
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
    for (Shape.Target target : targets) {
      tables.add(context.tables().find(target.name()).table());
    }
    return tables;
  }

  private PreparedStatement prepare(List<Table> tables, boolean locks) throws SQLException {
    Shape.Summary summary = shape.summary();
    Sql query =
        summary == null ? context.sql(shape.head()) : context.sql(summary.with()).add("SELECT 1");
    for (int i = 0; i < tables.size(); i++) {
      query.add(
          ", "
              + Row.select(
                  tables.get(i).key(),
                  targets.get(i).qualifier() + ".",
                  keyColumns(tables.subList(0, i))));
    }
    if (summary == null) {
      query.add(context.sql(shape.source(), locks ? shape.lock() : shape.paging()));
    } else {
      query.add(context.sql(summary.source())).add(locks ? context.sql(summary.lock()) : new Sql());
    }
    PreparedStatement statement = context.scrollable(query);
    int wanted = summary == null ? context.order().maxRows() : 0;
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
        if (key.values().values().stream()
            .anyMatch(Objects::nonNull)) { // An outer join may have found no row.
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
