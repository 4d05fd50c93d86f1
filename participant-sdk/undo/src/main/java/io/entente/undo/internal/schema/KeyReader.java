package io.entente.undo.internal.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a table's primary, unique and foreign keys. */
final class KeyReader {
  private final List<Column> columns;
  private final Map<String, Column> byName = new HashMap<>();

  private record Index(String name, boolean primary, boolean partial) {}

  private record ForeignKey(
      String id, Table.Name child, Table.Action onDelete, Table.Action onUpdate, boolean hidden) {}

  private record Link(String childColumn, Column column) {}

  KeyReader(List<Column> columns) {
    this.columns = columns;
    columns.forEach(column -> byName.put(column.name(), column));
  }

  Table table(
      Connection connection, UndoDialect dialect, Table.Name name, Table.SideEffects sideEffects)
      throws SQLException {
    Map<Index, List<Table.Part>> indexes =
        grouped(dialect.uniqueKeys(name).query(connection, this::part));
    List<Table.Unique> uniques = new ArrayList<>();
    List<Column> primary = List.of();
    for (Map.Entry<Index, List<Table.Part>> index : indexes.entrySet()) {
      Table.Unique unique = new Table.Unique(index.getValue(), index.getKey().partial);
      uniques.add(unique);
      primary = index.getKey().primary ? unique.columns() : primary;
    }
    List<Column> key = primary.isEmpty() ? firstWithoutNull(uniques) : primary;
    // One that has the whole key cannot be broken unless that is.
    uniques.removeIf(
        unique ->
            !key.isEmpty()
                && unique.columns().containsAll(key)
                && unique.parts().stream().allMatch(part -> part.prefix() == 0));
    return new Table(
        name,
        dialect.quote(name),
        columns,
        key.isEmpty()
            ? columns.stream().filter(column -> !column.is(Column.Trait.COMPUTED)).toList()
            : key,
        key.isEmpty(),
        uniques,
        references(connection, dialect, name),
        sideEffects);
  }

  private static List<Column> firstWithoutNull(List<Table.Unique> uniques) {
    return uniques.stream()
        .filter(Table.Unique::tellsRowsApart)
        .map(Table.Unique::columns)
        .filter(
            key ->
                key.stream()
                    .noneMatch(
                        column ->
                            column.is(Column.Trait.NULLABLE) || column.is(Column.Trait.COMPUTED)))
        .findFirst()
        .orElse(List.of());
  }

  private Map.Entry<Index, Table.Part> part(ResultSet row) throws SQLException {
    return Map.entry(
        new Index(row.getString(1), row.getBoolean(2), row.getBoolean(3)),
        new Table.Part(
            byName.get(row.getString(4)), requireNonNullElse(row.getString(5), ""), row.getInt(6)));
  }

  private List<Table.Reference> references(
      Connection connection, UndoDialect dialect, Table.Name name) throws SQLException {
    return grouped(dialect.foreignKeys(name).query(connection, this::link)).entrySet().stream()
        .map(
            each ->
                new Table.Reference(
                    each.getKey().child,
                    each.getValue().stream().map(Link::childColumn).toList(),
                    each.getValue().stream().map(Link::column).toList(),
                    each.getKey().onDelete,
                    each.getKey().onUpdate,
                    each.getKey().hidden))
        .distinct()
        .toList();
  }

  private Map.Entry<ForeignKey, Link> link(ResultSet row) throws SQLException {
    String referred = row.getString(5);
    return Map.entry(
        new ForeignKey(
            row.getString(1),
            new Table.Name(row.getString(2), row.getString(3)),
            action(row.getString(6)),
            action(row.getString(7)),
            row.getBoolean(8)),
        new Link(
            row.getString(4),
            // MySQL keeps the name as the foreign key has spelled it.
            byName.containsKey(referred)
                ? requireNonNull(byName.get(referred))
                : columns.stream()
                    .filter(column -> column.name().equalsIgnoreCase(referred))
                    .findFirst()
                    .orElseThrow()));
  }

  private static Table.Action action(String rule) {
    return switch (rule) {
      case "CASCADE", "c" -> Table.Action.CASCADE;
      case "SET NULL", "n" -> Table.Action.SET_NULL;
      case "SET DEFAULT", "d" -> Table.Action.SET_DEFAULT;
      default -> Table.Action.NONE;
    };
  }

  private static <K, V> Map<K, List<V>> grouped(List<Map.Entry<K, V>> parts) {
    Map<K, List<V>> groups = new LinkedHashMap<>();
    parts.forEach(
        part ->
            groups.computeIfAbsent(part.getKey(), key -> new ArrayList<>()).add(part.getValue()));
    return groups;
  }
}
