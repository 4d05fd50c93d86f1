package io.entente.undo.internal.image;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Form;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one statement did to the rows of one table.
 *
 * @param set the columns that it assigned, as opposed to those that triggers did
 */
public record Change(Layout layout, List<String> set, List<Edit> edits) {
  /**
   * A table as it was then. Component names, here and below, are the stored format.
   *
   * @param settings those of the session that the text of its values depends on
   */
  public record Layout(String schema, String table, List<Heading> columns, List<String> settings) {
    public static Layout of(Catalog.Found found) {
      Table table = found.table();
      return new Layout(
          table.name().schema(),
          table.name().table(),
          table.columns().stream()
              .map(column -> new Heading(column.name(), column.type(), column.form()))
              .toList(),
          found.settings());
    }

    Table.Name name() {
      return new Table.Name(schema, table);
    }
  }

  /** A column, with its type in the database's own words. */
  public record Heading(String name, String type, Form form) {}

  /** One row. It has no before if it was inserted, and no after if it was deleted. */
  public record Edit(@Nullable Row before, @Nullable Row after) {
    Row either() {
      return before != null ? before : requireNonNull(after);
    }
  }
}
