package io.entente.undo.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values of a row, or of its key, by the names of their columns and in their order. */
public record Row(Map<String, @Nullable String> values) {
  private static final String NULL = "-";

  /** The list for a SELECT that {@link #read} can take. It has names that no user's column has. */
  public static String select(List<Column> columns, String qualifier, int firstNumber) {
    StringJoiner list = new StringJoiner(", ");
    for (int i = 0; i < columns.size(); i++) {
      list.add(columns.get(i).read(qualifier) + " AS entente_" + (firstNumber + i));
    }
    return list.toString();
  }

  /** Reads the columns that come after so many others. */
  public static Row read(ResultSet from, int skipped, List<Column> columns) throws SQLException {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (Column column : columns) {
      values.put(column.name(), column.read(from, skipped + values.size() + 1));
    }
    return new Row(values);
  }

  /** The expression that gives these columns as one string, as {@link #encode} does. */
  public static String encoded(UndoDialect dialect, List<Column> columns, String qualifier) {
    return dialect.concat(
        columns.stream()
            .map(
                column ->
                    "COALESCE(" + dialect.hex(column, column.read(qualifier)) + ", '" + NULL + "')")
            .flatMap(value -> Stream.of(value, "','"))
            .toList());
  }

  /** Each value as hexadecimal digits, and a comma. */
  String encode(List<Column> columns) {
    StringBuilder text = new StringBuilder();
    for (Column column : columns) {
      String value = column.plain(get(column));
      text.append(
              value == null
                  ? NULL
                  : column.form() == ValueFormat.BYTES
                      ? value
                      : HexFormat.of().formatHex(value.getBytes(UTF_8)))
          .append(',');
    }
    return text.toString();
  }

  public static Row decode(String text, List<Column> columns) throws SQLException {
    String[] parts = text.split(",", -1);
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (Column column : columns) {
      String part = parts[values.size()];
      values.put(
          column.name(),
          part.equals(NULL)
              ? null
              : column.form() == ValueFormat.BYTES
                  ? part
                  : column.text(HexFormat.of().parseHex(part)));
    }
    return new Row(values);
  }

  public @Nullable String get(Column column) {
    return values.get(column.name());
  }

  /** The values to compare. */
  public List<@Nullable String> get(List<Column> columns) {
    List<@Nullable String> chosen = new ArrayList<>(columns.size());
    columns.forEach(column -> chosen.add(column.plain(get(column))));
    return chosen;
  }

  public Row without(Column column) {
    Map<String, @Nullable String> rest = new LinkedHashMap<>(values);
    rest.remove(column.name());
    return new Row(rest);
  }

  public Row with(Column column, @Nullable String value) {
    Map<String, @Nullable String> changed = new LinkedHashMap<>(values);
    changed.put(column.name(), value);
    return new Row(changed);
  }
}
