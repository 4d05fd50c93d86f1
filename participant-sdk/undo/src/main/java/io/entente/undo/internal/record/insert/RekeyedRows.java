package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Recognizes the rows that have been given new keys, by their other unique values. */
final class RekeyedRows {
  private RekeyedRows() {}

  /** Like {@link StatementContext#edits}, with one update for each such row. */
  static List<TableImages.Edit> edits(Table table, List<Row> before, List<Row> after) {
    List<TableImages.Edit> moves =
        pairs(table, table.without(before, after), table.without(after, before));
    List<TableImages.Edit> edits = new ArrayList<>(moves);
    edits.addAll(
        StatementContext.edits(
            table,
            table.without(before, moves.stream().map(TableImages.Edit::either).toList()),
            table.without(
                after, moves.stream().map(move -> requireNonNull(move.after())).toList())));
    return edits;
  }

  private static List<TableImages.Edit> pairs(Table table, List<Row> vacated, List<Row> fresh) {
    Map<List<@Nullable String>, Row> old = table.byKey(vacated);
    Map<List<@Nullable String>, Row> now = table.byKey(fresh);
    List<TableImages.Edit> moves = new ArrayList<>();
    for (Table.Unique unique : table.uniques()) {
      Map<List<@Nullable String>, Row> byValue = new HashMap<>();
      now.values().forEach(row -> byValue.put(row.get(unique.columns()), row));
      for (Row before : List.copyOf(old.values())) {
        List<@Nullable String> values = before.get(unique.columns());
        Row after = unique.tellsRowsApart() && !values.contains(null) ? byValue.get(values) : null;
        if (after != null) {
          old.remove(table.keyOf(before));
          now.remove(table.keyOf(after));
          moves.add(new TableImages.Edit(before, after));
        }
      }
    }
    return moves;
  }
}
