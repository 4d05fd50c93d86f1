package io.entente.undo.internal.record.change;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.statement.RowReport;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.WriteResult;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The new keys of an UPDATE's rows, where only the write itself can tell them. It tells no old key,
 * so rows are paired by the columns that it leaves alone. Those that are alike in all of these may
 * be paired in any way, as long as nothing else depends on which is which.
 */
final class NewKeys {
  private final TableChange change;
  private final Table table;
  private final List<Column> untouched;
  private final @Nullable RowReport report;

  /** Takes a change whose rows are locked, and refuses one that could not be followed. */
  NewKeys(TableChange change) throws SQLException {
    this.change = change;
    table = change.table;
    untouched = change.rowReader.columns().stream().filter(this::isUntouched).toList();
    boolean mysql = change.context.isOn(SqlSyntax.Family.MYSQL);
    report = mysql ? new RowReport(change.rowReader.of(table.key()), "") : null;
    if (mysql && (change.shape.join() != null || change.shape.ignores() || isKeyInTrigger())) {
      throw refusal("and this database does not tell it after a join, an IGNORE or a trigger");
    } else if (byUntouched(change.before).values().stream().anyMatch(this::mustNotBeMixedUp)) {
      throw refusal("and nothing else tells those rows apart; update them one by one");
    }
  }

  private boolean isUntouched(Column column) {
    return !change.set.contains(column)
        && !column.is(Column.Trait.COMPUTED)
        && !column.is(Column.Trait.ON_UPDATE)
        && !table.sideEffects().mentioned().contains(column.name())
        && table.references().stream()
            .noneMatch(
                reference ->
                    reference.child().equals(table.name())
                        && reference.childColumns().contains(column.name()));
  }

  private boolean isKeyInTrigger() {
    return table.key().stream()
        .anyMatch(key -> table.sideEffects().mentioned().contains(key.name()));
  }

  /** Whether rows that look alike may have children, or values that their images do not show. */
  private boolean mustNotBeMixedUp(List<Row> alike) {
    return alike.size() > 1
        && (table.triggered()
            || !table.references().isEmpty()
            || untouched.stream()
                .anyMatch(
                    column ->
                        column.isLeftOut(alike.get(0).get(column))
                            || (column.is(Column.Trait.TYPED_JSON)
                                && alike.get(0).get(column) != null)));
  }

  private SQLException refusal(String rest) {
    return SqlRefusals.because(
        "it gives rows of "
            + table.name()
            + " a new key that cannot be worked out beforehand, "
            + rest);
  }

  /** On MySQL, a last assignment sees the new key. */
  SqlBuilder moreAssignments() throws SQLException {
    return report == null
        ? new SqlBuilder()
        : SqlBuilder.of(", ").add(report.begin(SqlBuilder.of(report.columns())));
  }

  List<TableImages.Edit> edits(WriteResult written) throws SQLException {
    List<Row> keys = new ArrayList<>(change.before);
    if (report == null) {
      keys.addAll(requireNonNull(written.rows()));
    } else {
      report.read().forEach(key -> keys.add(requireNonNull(key)));
    }
    Map<List<@Nullable String>, List<Row>> after = byUntouched(change.rowReader.lock(keys));
    Map<List<@Nullable String>, Row> successors = new HashMap<>();
    for (Map.Entry<List<@Nullable String>, List<Row>> alike :
        byUntouched(change.before).entrySet()) {
      pair(
          alike.getValue(),
          requireNonNullElse(after.remove(alike.getKey()), List.of()),
          successors);
    }
    if (!after.isEmpty()) {
      throw StatementContext.untraceable(table);
    }
    List<TableImages.Edit> edits = new ArrayList<>();
    change.before.forEach(
        row -> StatementContext.addIfChanged(row, successors.get(table.keyOf(row)), edits));
    return edits;
  }

  /** A key that is there before and after stays with its row. */
  private void pair(List<Row> before, List<Row> after, Map<List<@Nullable String>, Row> successors)
      throws SQLException {
    if (before.size() != after.size()) {
      throw StatementContext.untraceable(table);
    }
    Map<List<@Nullable String>, Row> stayed = table.byKey(after);
    Iterator<Row> moved = table.without(after, before).iterator();
    for (Row row : before) {
      Row same = stayed.get(table.keyOf(row));
      successors.put(table.keyOf(row), same != null ? same : moved.next());
    }
  }

  private Map<List<@Nullable String>, List<Row>> byUntouched(List<Row> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row.get(untouched)));
  }
}
