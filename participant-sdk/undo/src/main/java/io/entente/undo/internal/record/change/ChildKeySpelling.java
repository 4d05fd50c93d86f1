package io.entente.undo.internal.record.change;

import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlRefusals;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A child that refers to its parent in another spelling, such as 'B' for 'b'. A cascade there and
 * back gives it the parent's, so its own must be restored after that.
 *
 * @param table the parent's
 * @param own the child's columns
 */
record ChildKeySpelling(Table table, Row parent, List<Column> referred, List<Column> own) {
  /** Gives those among the children by their keys, and refuses if one could not be restored. */
  static Map<List<@Nullable String>, ChildKeySpelling> find(
      Table table, List<Row> parents, Table.Reference reference, Table child, List<Row> children)
      throws SQLException {
    List<Column> referred = reference.columns();
    Map<List<@Nullable String>, ChildKeySpelling> found = new HashMap<>();
    if (referred.stream().noneMatch(column -> column.is(Column.Trait.CASELESS))) {
      return found;
    }
    List<Column> own = child.require(reference.childColumns());
    Map<List<String>, Row> byValue = new HashMap<>();
    parents.forEach(row -> byValue.put(LockNames.fold(referred, row), row));
    for (Row row : children) {
      Row parent = byValue.get(LockNames.fold(own, row));
      if (parent != null && parent.get(referred).equals(row.get(own))) {
        continue;
      } else if (parent == null
          || !Collections.disjoint(own, child.key())
          || own.stream().anyMatch(column -> Cascades.follow(child, column))) {
        throw SqlRefusals.because(
            "rows of "
                + child.name()
                + " spell their parent's key in another way, which a cascade would lose");
      }
      found.put(child.keyOf(row), new ChildKeySpelling(table, parent, referred, own));
    }
    return found;
  }

  /** The child as the undo of its parent will leave it. */
  Row applyTo(Row child, StatementContext context) throws SQLException {
    if (child.get(own).contains(null)
        || context.access(table, table.imageFor(List.of())).lock(List.of(parent)).stream()
            .anyMatch(now -> now.get(referred).equals(parent.get(referred)))) {
      return child;
    }
    Row row = child;
    for (int i = 0; i < own.size(); i++) {
      row = row.with(own.get(i), parent.get(referred.get(i)));
    }
    return row;
  }
}
