package io.entente.undo.internal.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a table's primary, unique and foreign keys through the driver. */
final class Keys {
  private final DatabaseMetaData database;
  private final Dialect dialect;
  private final Table.Name name;
  private final List<Column> columns;
  private final Map<String, Column> byName = new HashMap<>();

  /** MySQL's drivers call a schema a catalog, or else a schema, as they are set. */
  private final @Nullable String catalog;

  /** One column of a key. The parts of a key are equal but for the last three. */
  private record Part(Object key, int position, @Nullable Column column, String childColumn) {}

  private record Index(String name, boolean partial) {}

  private record Reference(Table.Name child, String name, boolean onDelete, boolean onUpdate) {}

  Keys(DatabaseMetaData database, Dialect dialect, Table.Name name, List<Column> columns) {
    this.database = database;
    this.dialect = dialect;
    this.name = name;
    this.columns = columns;
    columns.forEach(column -> byName.put(column.name(), column));
    catalog = dialect.syntax().family() == Syntax.Family.MYSQL ? name.schema() : null;
  }

  Table table(boolean triggered) throws SQLException {
    List<Column> key =
        read(
                database.getPrimaryKeys(catalog, name.schema(), name.table()),
                row ->
                    new Part(
                        name, row.getInt("KEY_SEQ"), byName.get(row.getString("COLUMN_NAME")), ""))
            .stream()
            .map(Keys::columns)
            .findAny()
            .orElseThrow(() -> Refusal.because(name + " has no primary key"));
    return new Table(name, dialect.quote(name), columns, key, uniques(key), cascades(), triggered);
  }

  private List<Table.Unique> uniques(List<Column> key) throws SQLException {
    return read(
            database.getIndexInfo(catalog, name.schema(), name.table(), true, true),
            row ->
                new Part(
                    new Index(
                        String.valueOf(row.getString("INDEX_NAME")),
                        row.getString("FILTER_CONDITION") != null),
                    row.getInt("ORDINAL_POSITION"),
                    byName.get(row.getString("COLUMN_NAME")),
                    ""))
        .stream()
        .map(parts -> new Table.Unique(columns(parts), ((Index) parts.get(0).key).partial))
        .filter(unique -> !Set.copyOf(unique.columns()).containsAll(key))
        .toList();
  }

  private List<Table.Cascade> cascades() throws SQLException {
    List<Table.Cascade> cascades = new ArrayList<>();
    for (List<Part> parts :
        read(database.getExportedKeys(catalog, name.schema(), name.table()), this::reference)) {
      Reference from = (Reference) parts.get(0).key;
      if (from.onDelete || from.onUpdate) {
        cascades.add(
            new Table.Cascade(
                from.child,
                dialect.quote(from.child),
                parts.stream().map(part -> dialect.quote(part.childColumn)).toList(),
                columns(parts),
                from.onDelete,
                from.onUpdate));
      }
    }
    return cascades;
  }

  private Part reference(ResultSet row) throws SQLException {
    Table.Name child =
        new Table.Name(
            requireNonNullElse(row.getString("FKTABLE_SCHEM"), row.getString("FKTABLE_CAT")),
            row.getString("FKTABLE_NAME"));
    return new Part(
        new Reference(
            child,
            row.getString("FK_NAME"),
            acts(row.getInt("DELETE_RULE")),
            acts(row.getInt("UPDATE_RULE"))),
        row.getInt("KEY_SEQ"),
        byName.get(row.getString("PKCOLUMN_NAME")),
        row.getString("FKCOLUMN_NAME"));
  }

  private static boolean acts(int rule) {
    return rule != DatabaseMetaData.importedKeyNoAction
        && rule != DatabaseMetaData.importedKeyRestrict;
  }

  /** Leaves out the keys that have an expression for a column. */
  private static List<List<Part>> read(ResultSet rows, Sql.Reader<Part> reader)
      throws SQLException {
    try (rows) {
      return Sql.all(rows, reader).stream()
          .sorted(Comparator.comparingInt(Part::position))
          .collect(Collectors.groupingBy(Part::key, LinkedHashMap::new, Collectors.toList()))
          .values()
          .stream()
          .filter(parts -> parts.stream().allMatch(part -> part.column != null))
          .toList();
    }
  }

  private static List<Column> columns(List<Part> parts) {
    return parts.stream().map(part -> requireNonNull(part.column)).toList();
  }
}
