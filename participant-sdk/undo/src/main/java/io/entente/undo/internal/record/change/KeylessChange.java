package io.entente.undo.internal.record.change;

import static java.util.Objects.requireNonNullElse;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.WriteResult;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE or a DELETE of rows that have no key, and may be equal. What it has done is the
 * difference between two readings of all the rows that look like those before it or after it.
 */
public final class KeylessChange extends TableChange {
  /** Picks those rows. It is empty if the write itself will tell enough. */
  private List<SqlBuilder> alike = List.of();

  private List<Row> alikeBefore = List.of();

  KeylessChange(TargetRowQueries selection, StatementShape.Target target, TableCache.Found found)
      throws SQLException {
    super(selection, target, found);
  }

  @Override
  void check() throws SQLException {
    if (!shape.deletes()) {
      requireUpdatable(table);
    }
  }

  /**
   * The undo of an update with no key is a delete and an insert, which children would not survive.
   */
  public static void requireUpdatable(Table table) throws SQLException {
    if (table.keyless() && !table.references().isEmpty()) {
      throw SqlRefusals.because(
          "other rows refer to those of "
              + table.name()
              + ", which has no key to update them by; give it a primary key");
    }
  }

  @Override
  void prepare(Cascades cascades) throws SQLException {
    before = rowReader.restorable(before, table.columns());
    if (shape.deletes()) {
      cascades.deleting(table, before);
    }
    boolean tells =
        (shape.deletes() || context.dialect().returnsRows(shape))
            && shape.join() == null
            && !selection.takesWhole(table)
            && !selection.isLimited()
            && !shape.ignores()
            && !table.triggered();
    if (!tells) {
      alike =
          shape.deletes()
              ? rowReader.byKeys(before)
              : List.of(
                  SqlBuilder.of("(")
                      .add(rowReader.among("", before))
                      .add(" OR ")
                      .add(afterwards())
                      .add(")"));
      alikeBefore = rowReader.restorable(rowReader.find(alike, " FOR UPDATE"), table.columns());
    }
  }

  /** The condition for the updated rows, by the columns whose values are certain. */
  private SqlBuilder afterwards() {
    List<Column> certain = new ArrayList<>(table.key());
    certain.removeIf(
        column ->
            column.is(Column.Trait.ON_UPDATE)
                || table.sideEffects().mentioned().contains(column.name()));
    List<Row> rows = before;
    for (int i = 0; i < set.size(); i++) {
      Column column = set.get(i);
      String constant = context.constant(assignments.get(i).value());
      if (constant != null && column.keeps(constant) && !shape.ignores()) {
        rows = rows.stream().map(row -> row.with(column, constant)).toList();
      } else {
        certain.remove(column);
      }
    }
    return rowReader.alike(certain, "", rows);
  }

  @Override
  List<TableImages.Edit> edits(WriteResult written, boolean alone) throws SQLException {
    if (alike.isEmpty()) {
      if (alone && written.count() != before.size()) {
        throw StatementContext.raced(table);
      }
      return StatementContext.edits(
          table,
          before,
          shape.deletes() ? List.of() : requireNonNullElse(written.rows(), List.of()));
    }
    List<Row> now = rowReader.restorable(rowReader.find(alike, " FOR UPDATE"), table.columns());
    Map<List<@Nullable String>, Row> old = table.byKey(alikeBefore);
    if (now.stream().anyMatch(row -> !row.equals(old.getOrDefault(table.keyOf(row), row)))) {
      throw StatementContext.untraceable(table); // Only the types inside its JSON have changed.
    }
    List<TableImages.Edit> edits = StatementContext.edits(table, alikeBefore, now);
    long added = edits.stream().filter(edit -> edit.before() == null).count();
    long removed = edits.size() - added;
    if (added < removed && !shape.deletes()) {
      throw StatementContext.untraceable(table);
    } else if (shape.deletes()
        ? added > 0 || (alone && removed != written.count())
        : added > removed) {
      throw StatementContext.raced(table);
    }
    return edits;
  }
}
