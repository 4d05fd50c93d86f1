package io.entente.undo.internal.record.change;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.WriteResult;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An UPDATE or a DELETE of rows that have keys. */
final class KeyedChange extends TableChange {
  /** Each row with the key that it will have. */
  private List<Row> expected = List.of();

  /** Null unless only the write can tell the rows' new keys. */
  private @Nullable NewKeys newKeys;

  KeyedChange(TargetRowQueries selection, StatementShape.Target target, TableCache.Found found)
      throws SQLException {
    super(selection, target, found);
  }

  @Override
  void prepare(Cascades cascades) throws SQLException {
    before = rowReader.restorable(before, shape.deletes() ? table.columns() : table.mayChange(set));
    expected = before;
    if (shape.deletes()) {
      cascades.deleting(table, before);
      return;
    }
    List<Integer> moving = IntStream.range(0, set.size()).filter(this::mayMove).boxed().toList();
    List<Column> columns = moving.stream().map(set::get).toList();
    if (moving.isEmpty()) {
      return;
    } else if (moving.stream().allMatch(this::isPredictable)) {
      expected = predict(moving);
      cascades.updating(
          table,
          IntStream.range(0, before.size())
              .filter(i -> !before.get(i).get(columns).equals(expected.get(i).get(columns)))
              .mapToObj(before::get)
              .toList(),
          columns);
    } else {
      newKeys = Collections.disjoint(columns, table.key()) ? null : new NewKeys(this);
      cascades.updating(table, before, columns);
    }
  }

  @Override
  SqlBuilder moreAssignments() throws SQLException {
    return newKeys == null ? new SqlBuilder() : newKeys.moreAssignments();
  }

  /** Whether an assignment may change a row's key, or a column that others follow. */
  private boolean mayMove(int index) {
    Column column = set.get(index);
    String constant = context.constant(assignments.get(index).value());
    return (table.key().contains(column) || Cascades.follow(table, column))
        && !assignments.get(index).toItself()
        && before.stream().anyMatch(row -> constant == null || !constant.equals(row.get(column)));
  }

  /** On MySQL, a value sees the assignments before it. */
  private boolean isPredictable(int index) {
    StatementShape.Value value = assignments.get(index).value();
    return value != null
        && context.isRepeatable(value)
        && !value.is("DEFAULT")
        && !value.names().contains("select")
        && shape.join() == null
        && !shape.ignores()
        && !table.sideEffects().assigned().contains(set.get(index).name())
        && (!context.isOn(SqlSyntax.Family.MYSQL)
            || set.subList(0, index).stream()
                .noneMatch(
                    earlier -> value.names().contains(earlier.name().toLowerCase(Locale.ROOT))));
  }

  private List<Row> predict(List<Integer> moving) throws SQLException {
    List<Column> columns = moving.stream().map(set::get).toList();
    SqlBuilder list = SqlBuilder.of(Row.select(table.key(), "", 0));
    for (int index : moving) {
      Column column = set.get(index);
      list.add(", ")
          .add(
              column.readAsStored(
                  context.sql(requireNonNull(assignments.get(index).value()).text())));
    }
    Map<List<@Nullable String>, Row> values = new HashMap<>();
    for (SqlBuilder some : rowReader.byKeys(before)) {
      rowReader
          .query(
              selection
                  .from(list, true)
                  .add(" WHERE ")
                  .add(some)
                  .add(context.dialect().updateLock()),
              row ->
                  Map.entry(
                      table.keyOf(Row.read(row, 0, table.key())),
                      Row.read(row, table.key().size(), columns)))
          .forEach(each -> values.put(each.getKey(), each.getValue()));
    }
    List<Row> predicted = new ArrayList<>();
    for (Row old : before) {
      Map<String, @Nullable String> row = new LinkedHashMap<>(old.values());
      row.putAll(values.getOrDefault(table.keyOf(old), old).values());
      predicted.add(new Row(row));
    }
    return predicted;
  }

  @Override
  List<TableImages.Edit> edits(WriteResult written, boolean alone) throws SQLException {
    return newKeys != null ? newKeys.edits(written) : editsByKeys(written, alone);
  }

  private List<TableImages.Edit> editsByKeys(WriteResult written, boolean alone)
      throws SQLException {
    boolean asExpected = alone && !table.triggered() && written.count() == before.size();
    // A cascade may come back to a row after the write has returned it.
    boolean cascades = set.stream().anyMatch(column -> Cascades.follow(table, column));
    List<Row> returned =
        shape.deletes()
            ? List.of()
            : cascades ? null : predicted != null ? predicted : written.rows();
    Map<List<@Nullable String>, Row> after =
        table.byKey(asExpected && returned != null ? returned : rowReader.lock(expected));
    List<TableImages.Edit> edits = new ArrayList<>();
    for (int i = 0; i < before.size(); i++) {
      StatementContext.addIfChanged(
          before.get(i), after.remove(table.keyOf(expected.get(i))), edits);
    }
    // A key that does not pick its own row, or a trigger that has moved one.
    long gone = edits.stream().filter(edit -> edit.after() == null).count();
    if (!after.isEmpty()
        || (alone && written.count() > (shape.deletes() ? gone : before.size()))
        || (!shape.deletes() && gone > 0)) {
      throw StatementContext.untraceable(table);
    }
    requireMoved();
    return edits;
  }

  /** If a row is still under its old key, the one under its new key is another. */
  private void requireMoved() throws SQLException {
    List<Row> vacated = table.without(before, expected);
    // The old key also finds the new one, if that differs only in its letter case.
    List<Row> found = rowReader.of(table.key()).find(rowReader.byKeys(vacated), "");
    if (!table.without(found, expected).isEmpty()) {
      throw StatementContext.untraceable(table);
    }
  }
}
