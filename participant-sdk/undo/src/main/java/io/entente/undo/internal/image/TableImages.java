package io.entente.undo.internal.image;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.schema.ValueFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one statement did to the rows of one table.
 *
 * @param set the columns that it assigned, as opposed to those that triggers did
 * @param group if not 0, the neighbours with the same are one statement's, and have no fixed order
 */
public record TableImages(Layout layout, List<String> set, List<Edit> edits, int group) {
  TableImages with(List<Edit> others) {
    return new TableImages(layout, set, others, group);
  }

  /** Leaves out the large values that the statement has not touched. */
  public static TableImages of(
      TableCache.Found found,
      List<Column> columns,
      List<Column> set,
      @Nullable String version,
      List<Edit> edits,
      int group) {
    List<Heading> headings =
        columns.stream()
            .filter(column -> edits.stream().noneMatch(edit -> edit.leavesOut(column)))
            .map(column -> new Heading(column.name(), column.type(), column.form()))
            .toList();
    Table.Name name = found.table().name();
    return new TableImages(
        new Layout(
            name.schema(),
            name.table(),
            headings,
            found.settings(),
            headings.size() < columns.size(),
            version),
        set.stream().map(Column::name).toList(),
        edits,
        group);
  }

  /**
   * A table as it was then. Component names, here and below, are the stored format.
   *
   * @param settings those of the session that its rows and the text of their values depend on
   * @param partial whether columns with large values are left out
   * @param version the column that counts for optimistic locking, if there is one
   */
  public record Layout(
      String schema,
      String table,
      List<Heading> columns,
      List<String> settings,
      boolean partial,
      @Nullable String version) {
    Table.Name name() {
      return new Table.Name(schema, table);
    }
  }

  /** A column, with its type in the database's own words. */
  public record Heading(String name, String type, ValueFormat form) {}

  /** One row. It has no before if it was inserted, and no after if it was deleted. */
  public record Edit(@Nullable Row before, @Nullable Row after) {
    public Row either() {
      return before != null ? before : requireNonNull(after);
    }

    /** The version that has the key under which the row is now. */
    Row latest() {
      return after != null ? after : requireNonNull(before);
    }

    private boolean leavesOut(Column column) {
      return (before != null && column.isLeftOut(before.get(column)))
          || (after != null && column.isLeftOut(after.get(column)));
    }
  }
}
