package io.entente.undo.internal.schema;

import io.entente.protocol.internal.Text;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table whose rows can be imaged.
 *
 * @param sql its name in a statement
 * @param key its primary key, or else a unique key that has no NULL, or else all its stored columns
 * @param keyless whether the key is all its columns, so that several rows may have the same
 * @param uniques its unique keys, beside that one
 * @param references the foreign keys that refer to it
 */
public record Table(
    Name name,
    String sql,
    List<Column> columns,
    List<Column> key,
    boolean keyless,
    List<Unique> uniques,
    List<Reference> references,
    SideEffects sideEffects) {

  /** Where a table is, as its database spells that. */
  public record Name(String schema, String table) {
    @Override
    public String toString() {
      return Text.printable(schema + "." + table);
    }
  }

  /** A unique key. A partial one holds for only some of the rows. */
  public record Unique(List<Part> parts, boolean partial) {
    /** Its parts that are columns. */
    public List<Column> columns() {
      return parts.stream().map(Part::column).flatMap(Stream::ofNullable).toList();
    }

    public boolean hasExpression() {
      return parts.stream().anyMatch(part -> part.column == null);
    }

    /** Whether two rows never have the same values in its columns, unless one is NULL. */
    public boolean tellsRowsApart() {
      return !partial && !hasExpression();
    }
  }

  /**
   * A column of a key, or an expression.
   *
   * @param prefix how many of the column's characters count, or 0 for all
   */
  public record Part(@Nullable Column column, String expression, int prefix) {}

  /** What a foreign key does to a row when the one that it refers to goes or changes. */
  public enum Action {
    NONE,
    CASCADE,
    SET_NULL,
    SET_DEFAULT
  }

  /**
   * A foreign key of another table, or of this one.
   *
   * @param hidden whether row-level security may hide rows of that table, which a cascade still
   *     reaches
   */
  public record Reference(
      Name child,
      List<String> childColumns,
      List<Column> columns,
      Action onDelete,
      Action onUpdate,
      boolean hidden) {}

  /**
   * The code that the database runs when it is written.
   *
   * @param mentioned the columns that a trigger may read or set
   * @param assigned on MySQL, those that a trigger sets
   * @param writingDefaults the columns whose default calls a function that may write
   * @param settings the names of the session's settings that triggers or policies may read
   */
  public record SideEffects(
      boolean triggered,
      Set<String> mentioned,
      Set<String> assigned,
      Set<String> writingDefaults,
      List<String> settings) {}

  public boolean triggered() {
    return sideEffects.triggered;
  }

  /** The column that a statement means, or null. */
  public @Nullable Column column(String written) {
    Column found = null;
    for (Column column : columns) {
      if (column.name().equals(written)) {
        return column;
      } else if (found == null && column.name().equalsIgnoreCase(written)) {
        found = column;
      }
    }
    return found;
  }

  /** The same, but it fails as the database would. */
  public Column require(String written) throws SQLException {
    Column column = column(written);
    if (column == null) {
      throw new SQLException(name + " has no column " + Text.quote(written), "42703");
    }
    return column;
  }

  /** The columns of these names. The list may be changed. */
  public List<Column> require(List<String> written) throws SQLException {
    List<Column> found = new ArrayList<>();
    for (String each : written) {
      found.add(require(each));
    }
    return found;
  }

  public List<@Nullable String> keyOf(Row row) {
    return row.get(key);
  }

  public Map<List<@Nullable String>, Row> byKey(List<Row> rows) {
    Map<List<@Nullable String>, Row> byKey = new LinkedHashMap<>();
    rows.forEach(row -> byKey.put(keyOf(row), row));
    return byKey;
  }

  /**
   * The rows whose keys are not those of the others. Of equal rows, each of the others takes one.
   */
  public List<Row> without(List<Row> rows, Collection<Row> others) {
    Map<List<@Nullable String>, Integer> counts = new HashMap<>();
    others.forEach(row -> counts.merge(keyOf(row), 1, Integer::sum));
    List<Row> rest = new ArrayList<>();
    for (Row row : rows) {
      if (counts.merge(keyOf(row), -1, Integer::sum) < 0) {
        rest.add(row);
      }
    }
    return rest;
  }

  /** The same table, as if this were its key. */
  public Table keyedBy(List<Column> other) {
    return new Table(name, sql, columns, other, false, uniques, references, sideEffects);
  }

  /** The same table with no key, as if it had only these columns to go by. */
  public Table keylessBy(List<Column> some) {
    return new Table(name, sql, columns, some, true, uniques, references, sideEffects);
  }

  /** Its columns for an update of these, with no large values that the update cannot change. */
  public List<Column> imageFor(Collection<Column> set) {
    return columns.stream()
        .map(
            column ->
                column.conversion().size() == null
                        || keyless
                        || set.contains(column)
                        || matters(column)
                    ? column
                    : column.brief())
        .toList();
  }

  /** The columns that an update of these may change, with the help of triggers. */
  public List<Column> mayChange(Collection<Column> set) {
    return columns.stream()
        .filter(column -> set.contains(column) || sideEffects.assigned.contains(column.name()))
        .toList();
  }

  private boolean matters(Column column) {
    return key.contains(column)
        || sideEffects.mentioned.contains(column.name())
        || uniques.stream().anyMatch(unique -> unique.columns().contains(column))
        || references.stream().anyMatch(reference -> reference.columns.contains(column));
  }
}
