package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.record.change.StatementImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.StatementRecorder;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.record.statement.WriteExecutor;
import io.entente.undo.internal.record.statement.WriteResult;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.RowWriter;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An INSERT that changes no row that exists. */
public record InsertRecorder(StatementContext context, StatementShape.Insert shape)
    implements StatementRecorder {
  @Override
  public void check() throws SQLException {
    Table table = context.tables().hold(shape.target().name()).table();
    InsertedRowFinder traced = traced(new ProposedRows(context, shape, table));
    if (traced != null) {
      traced.identity();
    }
  }

  @Override
  public List<String> predictLocks() throws SQLException {
    return shape.conflict() == StatementShape.Conflict.IGNORE
        ? UpsertTarget.foresee(context, shape)
        : List.of();
  }

  /** Null if the database will give the rows. */
  private @Nullable InsertedRowFinder traced(ProposedRows proposal) throws SQLException {
    return context.dialect().returnsRows(shape)
        ? null
        : new InsertedRowFinder(proposal, proposal.table);
  }

  @Override
  public UserResult run() throws SQLException {
    TableCache.Found found = context.tables().hold(shape.target().name());
    Table table = found.table();
    RowReader rowReader = context.access(table, table.columns());
    try (ProposedRows proposal = new ProposedRows(context, shape, table)) {
      InsertedRowFinder traced = traced(proposal);
      WriteExecutor writeExecutor = new WriteExecutor(context, table, shape.returning());
      WriteResult written =
          traced == null
              ? writeExecutor.write(proposal.head(), table.columns())
              : trace(proposal, traced, writeExecutor, rowReader);
      List<Row> rows = requireNonNull(written.rows());
      if (traced == null && table.triggered() && !table.keyless()) {
        rows = rowReader.lock(rows);
      } else if (table.keyless()) {
        rowReader.requireNoTwins(rows);
      }
      new StatementImages(context)
          .add(
              new StatementImages.Part(
                  found,
                  table.columns(),
                  List.of(),
                  StatementContext.edits(table, List.of(), rows)),
              passedOver(proposal, rows))
          .record();
      return written.results();
    }
  }

  /**
   * The rows that have kept its own out. They need their locks, or an undo could still take them
   * away.
   */
  private List<Row> passedOver(ProposedRows proposal, List<Row> inserted) throws SQLException {
    if (shape.conflict() != StatementShape.Conflict.IGNORE || inserted.size() >= proposal.size()) {
      return List.of();
    }
    Table table = proposal.table;
    RowReader rowReader = context.access(table, table.key());
    List<SqlBuilder> conflicts = new RowLookups(proposal).conflicts();
    List<Row> met = table.without(rowReader.find(conflicts, ""), inserted);
    // They may be too new for the snapshot.
    return met.isEmpty() && context.isOn(SqlSyntax.Family.MYSQL)
        ? table.without(rowReader.find(conflicts, " LOCK IN SHARE MODE"), inserted)
        : met;
  }

  private WriteResult trace(
      ProposedRows proposal,
      InsertedRowFinder traced,
      WriteExecutor writeExecutor,
      RowReader rowReader)
      throws SQLException {
    if (!traced.identity().isEmpty()) {
      proposal.settle(traced.identity(), List.of());
    }
    traced.prepare();
    Savepoint mark = null;
    if (!traced.isCertain()) {
      traced.lookBefore(rowReader);
      mark = context.mark();
    }
    WriteResult written = writeExecutor.writeToTrace(proposal.head(), rowReader.columns());
    WriteExecutor.requireFew(written.count());
    List<Row> rows = traced.find(rowReader, written.count(), written.firstId(), List.of());
    if (rows.size() > written.count() && mark != null) {
      rows = ownAmong(rows, written.count(), mark, rowReader);
    }
    if (rows.size() != written.count()) {
      throw StatementContext.untraceable(rowReader.table());
    }
    return new WriteResult(written.results(), rows, written.firstId());
  }

  /**
   * Its own rows are those that go when it is taken back. They are then inserted again as they
   * were.
   */
  private List<Row> ownAmong(List<Row> candidates, long count, Savepoint mark, RowReader rowReader)
      throws SQLException {
    Table table = rowReader.table();
    List<Row> alike =
        rowReader.restorable(
            table.keyless() ? rowReader.find(rowReader.byKeys(candidates), "") : candidates,
            table.columns());
    context.local().connection.rollback(mark);
    List<Row> own = table.without(alike, rowReader.find(rowReader.byKeys(candidates), ""));
    if (own.size() != count) {
      throw StatementContext.raced(table);
    }
    new RowWriter(rowReader)
        .insert(
            table.columns().stream().filter(column -> !column.is(Column.Trait.COMPUTED)).toList(),
            own);
    return table.keyless() ? own : rowReader.find(rowReader.byKeys(own), "");
  }
}
