package io.entente.undo.internal.record;

import io.entente.undo.internal.image.Change;
import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an UPDATE or a DELETE does to one of its tables. */
abstract class TableChange {
  final Selection selection;
  final Context context;
  final Shape.Modify shape;
  final Table table;
  final String qualifier;
  final List<Shape.Assignment> assignments;

  /** The column of each assignment. */
  final List<Column> set;

  /** Reads the columns of its images. */
  final Access access;

  /** The rows that it reaches, once they are locked. */
  List<Row> before = List.of();

  /** The same rows after the write, if that is known beforehand. */
  @Nullable List<Row> forecast;

  private final Catalog.Found found;

  TableChange(Selection selection, Shape.Target target, Catalog.Found found) throws SQLException {
    this.selection = selection;
    this.found = found;
    context = selection.context();
    shape = selection.shape();
    table = found.table();
    qualifier = selection.qualifier(target);
    assignments = selection.assignments(target);
    set = Context.columns(table, assignments);
    access = context.access(table, shape.deletes() ? table.columns() : table.imageFor(set));
  }

  /** Refuses what cannot be undone, whatever the rows are. */
  void check() throws SQLException {}

  /** What it adds to the write's assignments. */
  Sql moreAssignments() throws SQLException {
    return new Sql();
  }

  /** Reads what else must be known before the write. */
  abstract void prepare(Cascades cascades) throws SQLException;

  /** Takes whether the write's count is this table's alone. */
  abstract List<Change.Edit> edits(Written written, boolean alone) throws SQLException;

  final Effects.Part part(List<Change.Edit> edits) {
    return new Effects.Part(found, access.columns(), set, edits);
  }
}
