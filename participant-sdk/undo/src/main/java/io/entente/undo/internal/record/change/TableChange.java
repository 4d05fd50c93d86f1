package io.entente.undo.internal.record.change;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.WriteResult;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an UPDATE or a DELETE does to one of its tables. */
abstract class TableChange {
  final TargetRowQueries selection;
  final StatementContext context;
  final StatementShape.Modify shape;
  final Table table;
  final String qualifier;
  final List<StatementShape.Assignment> assignments;

  /** The column of each assignment. */
  final List<Column> set;

  /** Reads the columns of its images. */
  final RowReader rowReader;

  /** The rows that it reaches, once they are locked. */
  List<Row> before = List.of();

  /** The same rows after the write, if that is known beforehand. */
  @Nullable List<Row> predicted;

  private final TableCache.Found found;

  TableChange(TargetRowQueries selection, StatementShape.Target target, TableCache.Found found)
      throws SQLException {
    this.selection = selection;
    this.found = found;
    context = selection.context();
    shape = selection.shape();
    table = found.table();
    qualifier = selection.qualifier(target);
    assignments = selection.assignments(target);
    set = StatementContext.columns(table, assignments);
    rowReader = context.access(table, shape.deletes() ? table.columns() : table.imageFor(set));
  }

  /** Refuses what cannot be undone, whatever the rows are. */
  void check() throws SQLException {}

  /** What it adds to the write's assignments. */
  SqlBuilder moreAssignments() throws SQLException {
    return new SqlBuilder();
  }

  /** Reads what else must be known before the write. */
  abstract void prepare(Cascades cascades) throws SQLException;

  /** Takes whether the write's count is this table's alone. */
  abstract List<TableImages.Edit> edits(WriteResult written, boolean alone) throws SQLException;

  final StatementImages.Part part(List<TableImages.Edit> edits) {
    return new StatementImages.Part(found, rowReader.columns(), set, edits);
  }
}
