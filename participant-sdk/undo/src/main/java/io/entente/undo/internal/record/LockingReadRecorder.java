package io.entente.undo.internal.record;

import io.entente.undo.internal.record.local.ContentionException;
import io.entente.undo.internal.record.statement.PassThroughRecorder;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.StatementRecorder;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.StatementShape;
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
record LockingReadRecorder(
    StatementContext context, StatementShape.LockingRead shape, List<StatementShape.Target> targets)
    implements StatementRecorder {
  @Override
  public void check() throws SQLException {
    tables();
  }

  @Override
  public List<String> predictLocks() throws SQLException {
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
  public UserResult run() throws SQLException {
    List<Table> tables = tables();
    PreparedStatement statement = prepare(tables, true);
    try {
      ResultSet rows = statement.executeQuery();
      context.local().seize(context.global(), names(rows, tables));
      if (shape.summary() != null) {
        statement.close();
        return new PassThroughRecorder(context).run();
      }
      rows.beforeFirst();
      return new UserResult(-1, rows, keyColumns(tables), false, statement);
    } catch (SQLException | RuntimeException e) {
      statement.close();
      if (e instanceof ContentionException contention && !shape.waits()) {
        throw contention.withoutRetry();
      }
      throw e;
    }
  }

  private List<Table> tables() throws SQLException {
    List<Table> tables = new ArrayList<>();
    for (StatementShape.Target target : targets) {
      tables.add(context.tables().find(target.name()).table());
    }
    return tables;
  }

  private PreparedStatement prepare(List<Table> tables, boolean locks) throws SQLException {
    StatementShape.Summary summary = shape.summary();
    SqlBuilder query =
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
      query
          .add(context.sql(summary.source()))
          .add(locks ? context.sql(summary.lock()) : new SqlBuilder());
    }
    PreparedStatement statement = context.scrollable(query);
    int wanted = summary == null ? context.request().maxRows() : 0;
    statement.setMaxRows(
        wanted == 0 ? RowReader.MAX_ROWS + 1 : Math.min(wanted, RowReader.MAX_ROWS + 1));
    return statement;
  }

  private static List<String> names(ResultSet rows, List<Table> tables) throws SQLException {
    int shown = rows.getMetaData().getColumnCount() - keyColumns(tables);
    List<String> names = new ArrayList<>();
    for (int count = 1; rows.next(); count++) {
      if (count > RowReader.MAX_ROWS) {
        throw RowReader.tooMany();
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
