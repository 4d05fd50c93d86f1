package io.entente.undo.internal.record.change;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.local.ResolvedTables;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.schema.UndoDialect;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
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
record OptimisticChange(TableChange change, StatementShape.Target target, TableCache.Guess guess) {
  /** Locks the rows, and gives the change their images. */
  void lock() throws SQLException {
    StatementContext context = change.context;
    List<Column> columns = change.rowReader.columns();
    SqlBuilder version = context.dialect().version(target.name());
    AfterImagePrediction prediction = new AfterImagePrediction(change);
    change.before =
        change.rowReader.select(
            change.selection.query(
                stamps("", version).add(", " + Row.select(columns, "", 0)).add(prediction.list()),
                true,
                new SqlBuilder()),
            change.selection.isLimited(),
            rowLock(),
            row -> {
              requireSame(row, version != null);
              Row before = Row.read(row, 2, columns);
              prediction.read(before, row, 2 + columns.size());
              return before;
            });
    change.predicted = prediction.rows();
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
    StatementShape.Modify shape = change.shape;
    return change.context.isOn(SqlSyntax.Family.POSTGRESQL)
        && shape.with().isEmpty()
        && shape.returning().isEmpty()
        && change.context.request().keys() == null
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
  @Nullable UserResult write() throws SQLException {
    StatementContext context = change.context;
    List<Column> columns = change.rowReader.columns();
    SqlBuilder version = guess.isHeld() ? null : context.dialect().version(target.name());
    String own = target.qualifier() + ".";
    SqlBuilder write =
        context
            .sql(change.shape.head())
            .add(change.shape.deletes() ? "USING (" : "FROM (")
            .add(
                change.selection.query(
                    SqlBuilder.of("ctid AS entente_at, " + Row.select(columns, "", 0)),
                    true,
                    new SqlBuilder()))
            .add(rowLock() + ") entente_old WHERE " + own + "ctid = entente_at RETURNING ")
            .add(stamps(own, version))
            .add(", entente_old.*, " + Row.select(columns, own, columns.size()));
    PreparedStatement statement =
        context.setUp(context.local().connection.prepareStatement(write.text()), write);
    List<TableImages.Edit> edits = new ArrayList<>();
    List<Row> reached = new ArrayList<>();
    try (statement;
        ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        requireSame(rows, version != null);
        Row before = Row.read(rows, 3, columns);
        reached.add(before);
        StatementContext.addIfChanged(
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
    new StatementImages(context).add(change.part(edits), reached).record();
    return new UserResult(1, null, 0, true, statement);
  }

  private void hold(boolean checked) throws SQLException {
    ResolvedTables tables = change.context.tables();
    TableCache.Held held = checked ? guess.lead() : guess.join();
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

  private SqlBuilder stamps(String qualifier, @Nullable SqlBuilder version) {
    return SqlBuilder.of(change.context.dialect().stamp(qualifier) + ", ")
        .add(version == null ? SqlBuilder.of("0") : version);
  }

  private void requireSame(ResultSet row, boolean versioned) throws SQLException {
    UndoDialect.TableLookup seen = guess.found.seen();
    if (!Objects.equals(seen.stamp(), row.getString(1))
        || (versioned && !seen.version().equals(row.getString(2)))) {
      throw changed();
    }
  }

  private SQLException changed() {
    return new SQLException(change.table.name() + " has changed");
  }
}
