package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Writes images back into one table, and never lets a foreign key change other rows with them. */
public record RowWriter(RowReader access) {
  /** Keeps a statement well below the size that a server takes. */
  private static final int MAX_CHARACTERS = 1 << 20;

  /** A row as it is, and as it should be. */
  public record Update(Row current, Row wanted) {}

  private Table table() {
    return access.table();
  }

  public void insert(List<Column> columns, List<Row> rows) throws SQLException {
    boolean whole = access.dialect().syntax().family() == SqlSyntax.Family.POSTGRESQL;
    long characters = 0;
    for (int start = 0, i = 0; i < rows.size(); i++) {
      characters +=
          rows.get(i).values().values().stream()
              .mapToLong(value -> value == null ? 0 : value.length())
              .sum();
      if (i == rows.size() - 1
          || (!whole && (characters > MAX_CHARACTERS || i + 1 - start == RowReader.CHUNK))) {
        SqlBuilder.of(
                "INSERT INTO "
                    + table().sql()
                    + columns.stream()
                        .map(Column::quoted)
                        .collect(Collectors.joining(", ", " (", ")"))
                    + access.dialect().overriding()
                    + " ")
            .add(access.dialect().values(columns, rows.subList(start, i + 1)))
            .update(access.connection());
        start = i + 1;
        characters = 0;
      }
    }
  }

  /** Updates the rows in their order. Those that need the same SQL go in one batch. */
  public void update(List<Column> columns, List<Update> updates) throws SQLException {
    requireNoChildFollows(updates);
    List<SqlBuilder> batch = new ArrayList<>();
    for (Update update : updates) {
      List<SqlBuilder> assignments =
          changed(columns, List.of(update)).stream()
              .map(
                  column ->
                      SqlBuilder.of(column.quoted() + " = ")
                          .add(column.value(update.wanted.get(column))))
              .toList();
      if (!assignments.isEmpty()) {
        SqlBuilder next =
            SqlBuilder.of("UPDATE " + table().sql() + " SET ")
                .add(SqlBuilder.join(", ", assignments))
                .add(where(List.of(update.current)));
        if (!batch.isEmpty() && !batch.get(0).text().equals(next.text())) {
          run(batch);
        }
        batch.add(next);
      }
    }
    run(batch);
  }

  /** One statement, for rows that swap unique values where those are checked at its end. */
  public void updateAtOnce(List<Column> columns, List<Update> updates) throws SQLException {
    requireNoChildFollows(updates);
    List<SqlBuilder> assignments = new ArrayList<>();
    for (Column column : changed(columns, updates)) {
      SqlBuilder choice = SqlBuilder.of(column.quoted() + " = CASE");
      for (Update update : updates) {
        choice
            .add(" WHEN ")
            .add(access.among("", List.of(update.current)))
            .add(" THEN ")
            .add(column.value(update.wanted.get(column)));
      }
      assignments.add(choice.add(" END"));
    }
    SqlBuilder.of("UPDATE " + table().sql() + " SET ")
        .add(SqlBuilder.join(", ", assignments))
        .add(where(updates.stream().map(Update::current).toList()))
        .update(access.connection());
  }

  private static List<Column> changed(List<Column> columns, List<Update> updates) {
    return columns.stream()
        .filter(
            column ->
                column.is(Column.Trait.ON_UPDATE)
                    || updates.stream()
                        .anyMatch(
                            each ->
                                !Objects.equals(each.wanted.get(column), each.current.get(column))))
        .toList();
  }

  private void run(List<SqlBuilder> batch) throws SQLException {
    if (batch.size() == 1) {
      batch.get(0).update(access.connection());
    } else if (!batch.isEmpty()) {
      try (PreparedStatement statement =
          access.connection().prepareStatement(batch.get(0).text())) {
        for (SqlBuilder each : batch) {
          each.bind(statement);
          statement.addBatch();
        }
        statement.executeBatch();
      }
    }
    batch.clear();
  }

  /** Deletes every row that has the key of one of these. */
  public void delete(List<Row> rows) throws SQLException {
    for (List<Row> some : access.batches(rows)) {
      requireNoChildGoes(some);
      if (access.dialect().syntax().family() == SqlSyntax.Family.MYSQL) {
        unlinkFromThemselves(some);
      }
      deleteSeen(SqlBuilder.of("DELETE FROM " + table().sql()).add(where(some)));
    }
  }

  /** MySQL lets a row hold back its own delete, as a root does that is its own parent. */
  private void unlinkFromThemselves(List<Row> rows) throws SQLException {
    for (Table.Reference reference : table().references()) {
      if (reference.onDelete() != Table.Action.NONE || !reference.child().equals(table().name())) {
        continue;
      }
      List<Column> own = table().require(reference.childColumns());
      List<Row> roots =
          rows.stream()
              .filter(row -> !row.get(own).contains(null))
              .filter(
                  row -> LockNames.fold(own, row).equals(LockNames.fold(reference.columns(), row)))
              .toList();
      own.removeIf(column -> !column.is(Column.Trait.NULLABLE) || table().key().contains(column));
      if (!roots.isEmpty() && !own.isEmpty()) {
        SqlBuilder.of("UPDATE " + table().sql() + " SET " + own.get(0).quoted() + " = NULL")
            .add(where(roots))
            .update(access.connection());
      }
    }
  }

  /** Deletes so many of the rows that equal this one. */
  public void deleteCopies(Row row, int count) throws SQLException {
    requireNoChildGoes(List.of(row));
    deleteSeen(access.dialect().deleteSome(table(), access.among("", List.of(row)), count));
  }

  /** A child that row-level security hides shows only in the database's own counts. */
  private void deleteSeen(SqlBuilder delete) throws SQLException {
    Map<Table.Name, Long> counts = new HashMap<>();
    for (Table.Reference reference : table().references()) {
      if (reference.hidden() && reference.onDelete() != Table.Action.NONE) {
        counts.put(
            reference.child(),
            access.dialect().rowsChanged(access.connection(), reference.child()));
      }
    }
    int deleted = delete.update(access.connection());
    for (Map.Entry<Table.Name, Long> child : counts.entrySet()) {
      if (access.dialect().rowsChanged(access.connection(), child.getKey()) - child.getValue()
          > (child.getKey().equals(table().name()) ? deleted : 0)) {
        throw new SQLException(
            "deleting it would change hidden rows of " + child.getKey() + " that refer to it",
            "23000");
      }
    }
  }

  private void requireNoChildGoes(List<Row> rows) throws SQLException {
    for (Table.Reference reference : table().references()) {
      if (reference.onDelete() != Table.Action.NONE) {
        requireNoChild(reference, rows, "deleting");
      }
    }
  }

  /** A cascade back to a value is the undo of the cascade away from it. */
  private void requireNoChildFollows(List<Update> updates) throws SQLException {
    for (Table.Reference reference : table().references()) {
      if (reference.onUpdate() != Table.Action.NONE) {
        List<Column> referred = reference.columns();
        requireNoChild(
            reference,
            updates.stream()
                .filter(each -> !each.current.get(referred).equals(each.wanted.get(referred)))
                .filter(
                    each ->
                        reference.onUpdate() != Table.Action.CASCADE
                            || each.wanted.get(referred).contains(null))
                .map(Update::current)
                .toList(),
            "restoring");
      }
    }
  }

  private void requireNoChild(Table.Reference reference, List<Row> rows, String doing)
      throws SQLException {
    // On PostgreSQL, only this lock keeps a new child out.
    access.of(table().key()).find(access.byKeys(rows), " FOR UPDATE");
    List<SqlBuilder> conditions = access.referringTo(reference, rows);
    if (reference.child().equals(table().name())) {
      conditions.forEach(
          condition -> condition.add(" AND NOT (").add(access.among("", rows)).add(")"));
    }
    if (access.hasChild(reference, conditions, " FOR UPDATE")) {
      throw new SQLException(
          doing + " it would change rows of " + reference.child() + " that refer to it", "23000");
    }
  }

  private SqlBuilder where(List<Row> rows) {
    return SqlBuilder.of(" WHERE ").add(access.among("", rows));
  }
}
