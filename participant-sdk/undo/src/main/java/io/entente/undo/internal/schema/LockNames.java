package io.entente.undo.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Request;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names of global locks. Every instance must give a row the same one, so they are a format that
 * cannot change. Two rows with one name would only wait for each other.
 */
public final class LockNames {
  private static final Pattern PLAIN = Pattern.compile("[\\w-]+");
  private static final Pattern MARKS = Pattern.compile("\\p{M}");
  private static final int KEPT_OF_LONG = 140;

  private LockNames() {}

  /** Such as {@code shop.stock(7,red)}. */
  public static String of(Table table, Row row) {
    return name(table, "", table.key(), row);
  }

  /**
   * The row, and each unique value that the write has taken or freed. Another transaction that took
   * a freed one would make the undo impossible.
   */
  public static List<String> of(Table table, @Nullable Row before, @Nullable Row after) {
    List<Row> versions = Stream.of(before, after).filter(Objects::nonNull).toList();
    List<String> names = new ArrayList<>(List.of(of(table, versions.get(0))));
    if (before != null && after != null && !table.keyOf(before).equals(table.keyOf(after))) {
      names.add(of(table, after));
    }
    for (Table.Unique unique : table.uniques()) {
      List<Column> columns = unique.columns();
      if (unique.tellsRowsApart()
          && (before == null || after == null || !before.get(columns).equals(after.get(columns)))) {
        String label =
            columns.stream()
                .map(column -> quote(column.name()))
                .collect(Collectors.joining(",", "[", "]"));
        versions.stream()
            .filter(row -> !row.get(columns).contains(null))
            .forEach(row -> names.add(name(table, label, columns, row)));
      }
    }
    return names;
  }

  private static String name(Table table, String label, List<Column> columns, Row row) {
    String name =
        quote(table.name().schema())
            + "."
            + quote(table.name().table())
            + label
            + columns.stream()
                .map(column -> quote(fold(column, String.valueOf(column.plain(row.get(column))))))
                .collect(Collectors.joining(",", "(", ")"));
    return Text.wellFormed(
        name.length() <= Request.Lock.MAX_ROW_LENGTH
            ? name
            : name.substring(0, KEPT_OF_LONG) + "#" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8)));
  }

  /** Close to what the usual collations take for equal. */
  public static List<String> fold(List<Column> columns, Row row) {
    return columns.stream().map(column -> fold(column, String.valueOf(row.get(column)))).toList();
  }

  private static String fold(Column column, String value) {
    return column.is(Column.Trait.CASELESS)
        ? MARKS
            .matcher(Normalizer.normalize(value, Normalizer.Form.NFD))
            .replaceAll("")
            .toLowerCase(Locale.ROOT)
            .stripTrailing()
        : value;
  }

  private static String quote(String part) {
    return PLAIN.matcher(part).matches() ? part : "'" + part.replace("'", "''") + "'";
  }
}
