package io.entente.undo.internal.record.change;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.OrmMappings;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** All that one statement has done, put in an order in which it can be undone. */
public final class StatementImages {
  private final StatementContext context;
  private final int group;
  private final List<Part> own = new ArrayList<>();
  private final List<Part> cascaded = new ArrayList<>();
  private final List<String> locks = new ArrayList<>();

  /** The rows that it has reached and left as they were. Another's undo could still change them. */
  private final List<String> unchanged = new ArrayList<>();

  /**
   * Edits of one table.
   *
   * @param columns those of the images
   * @param set those that the statement has assigned
   */
  public record Part(
      TableCache.Found found,
      List<Column> columns,
      List<Column> set,
      List<TableImages.Edit> edits) {
    public Table table() {
      return found.table();
    }

    Part with(List<TableImages.Edit> others) {
      return new Part(found, columns, set, others);
    }
  }

  public StatementImages(StatementContext context) {
    this(context, 0);
  }

  /** Takes the {@link TableImages#group} of its changes. */
  public StatementImages(StatementContext context, int group) {
    this.context = context;
    this.group = group;
  }

  /** Adds what it has done to a table that it names, in which it has reached these rows. */
  public StatementImages add(Part part, List<Row> reached) {
    own.add(noted(part, reached));
    return this;
  }

  /** Adds what foreign keys have done. */
  public void addCascaded(Part part, List<Row> reached) {
    cascaded.add(noted(part, reached));
  }

  void addLocks(List<String> more) {
    unchanged.addAll(more);
  }

  private Part noted(Part part, List<Row> reached) {
    Table table = part.table();
    part.edits.forEach(edit -> locks.addAll(LockNames.of(table, edit.before(), edit.after())));
    if (context.dialect().addsChildrenWithoutLock()
        && part.edits.stream().anyMatch(edit -> mayCascade(table, edit))) {
      context.tables().checkAtCommit(part.found);
    }
    List<Row> changed =
        part.edits.stream().map(TableImages.Edit::before).flatMap(Stream::ofNullable).toList();
    if (changed.size() < reached.size()) {
      unchanged.addAll(StatementContext.locks(table, table.without(reached, changed)));
    }
    return table.keyless()
        ? part.with(part.edits.stream().flatMap(StatementImages::split).toList())
        : part;
  }

  /** Whether a foreign key to one of the table's keys would act on this edit. */
  private static boolean mayCascade(Table table, TableImages.Edit edit) {
    Row before = edit.before();
    Row after = edit.after();
    return before != null
        && (after == null
            || Stream.concat(
                    Stream.of(table.key()), table.uniques().stream().map(Table.Unique::columns))
                .anyMatch(columns -> !before.get(columns).equals(after.get(columns))));
  }

  /** An update as a delete and an insert. */
  public static Stream<TableImages.Edit> split(TableImages.Edit edit) {
    return edit.before() == null || edit.after() == null
        ? Stream.of(edit)
        : Stream.of(
            new TableImages.Edit(edit.before(), null), new TableImages.Edit(null, edit.after()));
  }

  /**
   * An undo first takes back its own inserts and updates, then inserts the deleted rows, and last
   * lets other rows refer to those again.
   */
  public void record() throws SQLException {
    ParentsFirstSorter deleted =
        new ParentsFirstSorter(
            select(Stream.concat(own.stream(), cascaded.stream()).toList(), true), true);
    List<Part> updated = select(cascaded, false);
    List<Part> parts =
        new ArrayList<>(updated.stream().filter(part -> !part.table().keyless()).toList());
    parts.addAll(deleted.unlinked());
    for (int i = deleted.parts().size() - 1; i >= 0; i--) {
      List<TableImages.Edit> edits = new ArrayList<>(deleted.parts().get(i).edits);
      Collections.reverse(edits);
      parts.add(deleted.parts().get(i).with(edits));
    }
    // With no key, a row's new version must go before its old one comes back.
    updated.stream().filter(part -> part.table().keyless()).forEach(parts::add);
    for (Part part : select(own, false)) {
      parts.addAll(
          part.edits.stream().allMatch(edit -> edit.before() == null)
              ? new ParentsFirstSorter(List.of(part), false).parts()
              : List.of(part));
    }
    OrmMappings mappings = context.local().database.mappings();
    context
        .local()
        .record(
            context.global(),
            parts.stream()
                .map(
                    part ->
                        TableImages.of(
                            part.found,
                            part.columns,
                            part.set,
                            mappings.version(part.table()),
                            part.edits,
                            group))
                .toList(),
            locks,
            unchanged);
  }

  private static List<Part> select(List<Part> parts, boolean deletes) {
    return parts.stream()
        .map(
            part ->
                part.with(
                    part.edits.stream().filter(edit -> (edit.after() == null) == deletes).toList()))
        .filter(part -> !part.edits.isEmpty())
        .toList();
  }
}
