package io.entente.undo.internal.image;

import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import java.util.HashMap;
import java.util.Map;

/**
 * The rows that a trigger has changed again while they were restored. An earlier change of such a
 * row must expect what the trigger has made of it.
 */
final class Drift {
  private final Map<Version, Row> became = new HashMap<>();

  private record Version(Table.Name table, Row row) {}

  void add(Table.Name table, Row restored, Row actual) {
    became.put(new Version(table, restored), actual);
  }

  boolean isEmpty() {
    return became.isEmpty();
  }

  Change applyTo(Change change) {
    Table.Name table = change.layout().name();
    return new Change(
        change.layout(),
        change.set(),
        change.edits().stream()
            .map(
                edit ->
                    edit.after() == null
                        ? edit
                        : new Change.Edit(
                            edit.before(),
                            became.getOrDefault(new Version(table, edit.after()), edit.after())))
            .toList());
  }
}
