package io.entente.undo.internal.image;

import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows that have not gone back exactly, because of a trigger or a version that goes on
 * counting. An earlier change of such a row must expect what has become of it.
 */
final class InexactRows {
  private final Map<Table.Name, Rows> tables = new HashMap<>();

  private record Shift(Row imaged, Row actual) {}

  /** For each key, its latest shift. */
  private record Rows(List<String> key, Map<List<@Nullable String>, Shift> shifts) {
    List<@Nullable String> keyOf(Row row) {
      List<@Nullable String> values = new ArrayList<>();
      key.forEach(name -> values.add(row.values().get(name)));
      return values;
    }
  }

  void add(Table table, Row imaged, Row actual) {
    Rows rows =
        tables.computeIfAbsent(
            table.name(),
            name -> new Rows(table.key().stream().map(Column::name).toList(), new HashMap<>()));
    rows.shifts.put(rows.keyOf(imaged), new Shift(imaged, actual));
  }

  boolean isEmpty() {
    return tables.isEmpty();
  }

  TableImages applyTo(TableImages change) {
    Rows rows = tables.get(change.layout().name());
    return rows == null
        ? change
        : change.with(change.edits().stream().map(edit -> apply(rows, edit)).toList());
  }

  /** Two images of a row need not have the same columns. */
  private static TableImages.Edit apply(Rows rows, TableImages.Edit edit) {
    Row after = edit.after();
    Shift shift = after == null ? null : rows.shifts.get(rows.keyOf(after));
    if (after == null || shift == null) {
      return edit;
    }
    Map<String, @Nullable String> expected = new LinkedHashMap<>(after.values());
    for (Map.Entry<String, @Nullable String> value : shift.actual.values().entrySet()) {
      String name = value.getKey();
      if (expected.containsKey(name)) {
        if (!Objects.equals(expected.get(name), shift.imaged.values().get(name))) {
          return edit;
        }
        expected.put(name, value.getValue());
      }
    }
    return new TableImages.Edit(edit.before(), new Row(expected));
  }
}
