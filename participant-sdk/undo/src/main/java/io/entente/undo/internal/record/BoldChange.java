package io.entente.undo.internal.record;

import io.entente.undo.internal.image.Change;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Dialect;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE or a DELETE that goes by what its table's name has lately meant. The statement that
 * takes its images also shows whether that still holds, and it waits for no row.
 */
record BoldChange(TableChange change, Shape.Target target, Catalog.Guess guess) {
  /** Locks the rows, and gives the change their images. */
  void lock() throws SQLException {
    Context context = change.context;
    List<Column> columns = change.access.columns();
    Sql version = context.dialect().version(target.name());
    Forecast forecast = new Forecast(change);
    change.before =
        change.access.select(
            change.selection.query(
                stamps("", version).add(", " + Row.select(columns, "", 0)).add(forecast.list()),
                true,
                new Sql()),
            change.selection.isLimited(),
            rowLock(),
            row -> {
              requireSame(row, version != null);
              Row before = Row.read(row, 2, columns);
              forecast.read(before, row, 2 + columns.size());
              return before;
            });
    change.forecast = forecast.rows();
    if (version == null
        && !change.before.isEmpty()
        && !context.tables().hold(target.name(), guess).table().equals(change.table)) {
      throw changed();
    }
  }

  /**
   * On PostgreSQL, a write of one row by its key that reaches no other can image the row itself.
   */
  boolean fitsOneStatement() {
    Table table = change.table;
    Shape.Modify shape = change.shape;
    return change.context.isOn(Syntax.Family.POSTGRESQL)
        && shape.with().isEmpty()
        && shape.returning().isEmpty()
        && change.context.order().keys() == null
        && !table.keyless()
        && !table.triggered()
        && change.context.named(table, shape.filter().equalities()) != null
        && (shape.deletes()
            ? !Cascades.followDeletes(table)
            : !Cascades.mayMove(table, change.set));
  }

  /**
   * Runs and records that write. If it finds no row, as when another's commit has just moved that,
   * it rolls back and returns null.
   */
  @Nullable Results write() throws SQLException {
    Context context = change.context;
    List<Column> columns = change.access.columns();
    Sql version = guess.isHeld() ? null : context.dialect().version(target.name());
    String own = target.qualifier() + ".";
    Sql write =
        context
            .sql(change.shape.head())
            .add(change.shape.deletes() ? "USING (" : "FROM (")
            .add(
                change.selection.query(
                    Sql.of("ctid AS entente_at, " + Row.select(columns, "", 0)), true, new Sql()))
            .add(rowLock() + ") entente_old WHERE " + own + "ctid = entente_at RETURNING ")
            .add(stamps(own, version))
            .add(", entente_old.*, " + Row.select(columns, own, columns.size()));
    PreparedStatement statement =
        context.setUp(context.local().connection.prepareStatement(write.text()), write);
    List<Change.Edit> edits = new ArrayList<>();
    List<Row> reached = new ArrayList<>();
    try (statement;
        ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        requireSame(rows, version != null);
        Row before = Row.read(rows, 3, columns);
        reached.add(before);
        Context.addIfChanged(
            before,
            change.shape.deletes() ? null : Row.read(rows, 3 + columns.size(), columns),
            edits);
      }
    }
    if (reached.size() != 1) {
      context.local().rollback();
      return null;
    }
    context.local().setUnrecorded(true);
    hold(version != null);
    new Effects(context).add(change.part(edits), reached).record();
    return new Results(1, null, 0, true, statement);
  }

  private void hold(boolean checked) throws SQLException {
    LocalTables tables = change.context.tables();
    Catalog.Held held = checked ? guess.lead() : guess.join();
    if (held != null) {
      tables.keep(target.name(), held);
      return;
    }
    tables.forget(); // What it has found was from before the write.
    if (!tables.hold(target.name()).seen().equals(guess.found.seen())) {
      throw changed();
    }
  }

  private String rowLock() {
    return change.selection.rowLock(change.table) + " NOWAIT";
  }

  private Sql stamps(String qualifier, @Nullable Sql version) {
    return Sql.of(change.context.dialect().stamp(qualifier) + ", ")
        .add(version == null ? Sql.of("0") : version);
  }

  private void requireSame(ResultSet row, boolean versioned) throws SQLException {
    Dialect.Sighting seen = guess.found.seen();
    if (!Objects.equals(seen.stamp(), row.getString(1))
        || (versioned && !seen.version().equals(row.getString(2)))) {
      throw changed();
    }
  }

  private SQLException changed() {
    return new SQLException(change.table.name() + " has changed");
  }
}
