package io.entente.undo.internal.record;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.Change;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Recognizes the rows that have been given new keys, by their other unique values. */
final class Moves {
  private Moves() {}

  /** Like {@link Context#edits}, with one update for each such row. */
  static List<Change.Edit> edits(Table table, List<Row> before, List<Row> after) {
    List<Change.Edit> moves =
        pairs(table, table.without(before, after), table.without(after, before));
    List<Change.Edit> edits = new ArrayList<>(moves);
    edits.addAll(
        Context.edits(
            table,
            table.without(before, moves.stream().map(Change.Edit::either).toList()),
            table.without(
                after, moves.stream().map(move -> requireNonNull(move.after())).toList())));
    return edits;
  }

  private static List<Change.Edit> pairs(Table table, List<Row> vacated, List<Row> fresh) {
    Map<List<@Nullable String>, Row> old = table.byKey(vacated);
    Map<List<@Nullable String>, Row> now = table.byKey(fresh);
    List<Change.Edit> moves = new ArrayList<>();
    for (Table.Unique unique : table.uniques()) {
      Map<List<@Nullable String>, Row> byValue = new HashMap<>();
      now.values().forEach(row -> byValue.put(row.get(unique.columns()), row));
      for (Row before : List.copyOf(old.values())) {
        List<@Nullable String> values = before.get(unique.columns());
        Row after = unique.tellsRowsApart() && !values.contains(null) ? byValue.get(values) : null;
        if (after != null) {
          old.remove(table.keyOf(before));
          now.remove(table.keyOf(after));
          moves.add(new Change.Edit(before, after));
        }
      }
    }
    return moves;
  }
}
