package io.entente.undo.internal.image;

import static java.util.Objects.requireNonNullElse;

import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.RowWriter;
import io.entente.undo.internal.schema.Table;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts back rows that have no key. A change of those has only inserts, or only deletes. */
record KeylessRestorer(
    RowReader access, TableImages change, UndoWrites attempts, UndoConflicts left) {
  /** With somewhere to note them, it passes over the rows that have gone from outside. */
  void run(@Nullable UndoConflicts overwritten) throws SQLException {
    Table table = access.table();
    List<Row> deleted =
        change.edits().stream().map(TableImages.Edit::before).flatMap(Stream::ofNullable).toList();
    List<Row> inserted =
        change.edits().stream().map(TableImages.Edit::after).flatMap(Stream::ofNullable).toList();
    List<Row> present = access.lock(inserted);
    List<Row> missing = table.without(inserted, present);
    for (Row row : missing) {
      requireNonNullElse(overwritten, left)
          .changed(id(row), LockNames.of(table, row), new TableImages.Edit(null, row), null);
    }
    remove(
        table.without(inserted, missing), table.byKey(table.without(present, inserted)).keySet());
    insert(deleted);
  }

  /** Takes the values of which some rows must stay. */
  private void remove(List<Row> rows, Set<List<@Nullable String>> shared) throws SQLException {
    Table table = access.table();
    Map<List<@Nullable String>, List<Row>> copies =
        rows.stream().collect(Collectors.groupingBy(table::keyOf));
    RowWriter writer = new RowWriter(access);
    for (UndoWrites.Failure<List<Row>> failure :
        attempts.writeAll(
            List.copyOf(copies.values()),
            some -> {
              writer.delete(
                  some.stream()
                      .map(equal -> equal.get(0))
                      .filter(row -> !shared.contains(table.keyOf(row)))
                      .toList());
              for (List<Row> equal : some) {
                if (shared.contains(table.keyOf(equal.get(0)))) {
                  writer.deleteCopies(equal.get(0), equal.size());
                }
              }
            })) {
      Row row = failure.item().get(0);
      left.failed(
          id(row),
          LockNames.of(table, row),
          failure.problem(),
          new TableImages.Edit(null, row),
          row);
    }
  }

  private void insert(List<Row> rows) throws SQLException {
    Table table = access.table();
    List<Row> reversed = new ArrayList<>(rows);
    Collections.reverse(reversed);
    for (UndoWrites.Failure<Row> failure :
        attempts.writeAll(
            reversed,
            some -> {
              // A lock would take in the gaps, where other undos insert.
              int before = access.find(access.byKeys(some), "").size();
              new RowWriter(access).insert(table.key(), some);
              if (access.find(access.byKeys(some), "").size() < before + some.size()) {
                throw new SQLException(KeyedRestorer.NOT_TAKEN);
              }
            })) {
      left.failed(
          id(failure.item()),
          LockNames.of(table, failure.item()),
          failure.problem(),
          new TableImages.Edit(failure.item(), null),
          null);
    }
  }

  private Object id(Row row) {
    return List.of(access.table().name(), access.table().keyOf(row));
  }
}
