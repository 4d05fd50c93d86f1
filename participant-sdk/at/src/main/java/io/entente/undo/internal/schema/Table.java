package io.entente.undo.internal.schema;

import io.entente.protocol.internal.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table whose rows can be imaged.
 *
 * @param sql its name in a statement
 * @param uniques its unique keys of plain columns, beside the primary one
 * @param cascades the foreign keys through which a write to it changes other rows
 */
public record Table(
    Name name,
    String sql,
    List<Column> columns,
    List<Column> key,
    List<Unique> uniques,
    List<Cascade> cascades,
    boolean triggered) {
  /** Where a table is, as its database spells that. */
  public record Name(String schema, String table) {
    @Override
    public String toString() {
      return Text.printable(schema + "." + table);
    }
  }

  /** A unique key. A partial one holds for only some of the rows. */
  public record Unique(List<Column> columns, boolean partial) {}

  /** A foreign key of another table, or of this one, with an action on delete or on update. */
  public record Cascade(
      Name child,
      String childSql,
      List<String> childColumns,
      List<Column> columns,
      boolean onDelete,
      boolean onUpdate) {}

  /** The column that a statement means, or null. */
  public @Nullable Column column(String written) {
    return columns.stream()
        .filter(column -> column.name().equals(written))
        .findAny()
        .or(
            () ->
                columns.stream()
                    .filter(column -> column.name().equalsIgnoreCase(written))
                    .findAny())
        .orElse(null);
  }

  public Map<List<@Nullable String>, Row> byKey(List<Row> rows) {
    Map<List<@Nullable String>, Row> byKey = new LinkedHashMap<>();
    rows.forEach(row -> byKey.put(row.get(key), row));
    return byKey;
  }
}
