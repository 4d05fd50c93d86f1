package io.entente.undo.internal.record.change;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.local.RecordedTransaction;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlRefusals;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows that foreign keys will delete or change along with those of one statement. */
public final class Cascades {
  private final StatementContext context;

  /** Whether it only looks, and locks nothing. */
  private final boolean ahead;

  private final Map<Table.Name, Reached> tables = new LinkedHashMap<>();

  /**
   * The keys of the statement's own rows, and of those among them that it has been told may change.
   */
  private final Map<Table.Name, Set<List<@Nullable String>>> own = new HashMap<>();

  private final Map<Table.Name, Set<List<@Nullable String>>> followed = new HashMap<>();

  /** For each table that may hide rows, the database's own count of changes. */
  private final Map<Table.Name, Long> counts = new HashMap<>();

  /** Those of its own rows that a cascade would delete too. */
  private final Set<List<@Nullable String>> overlap = new HashSet<>();

  private int total;

  /** How many of the rows that the statement may delete it has not been seen to delete. */
  private int spared;

  /** Rows that go, if no columns are given, or whose columns change. */
  private record Wave(Table table, List<Row> rows, List<Column> changed) {}

  private static final class Reached {
    final TableCache.Found found;
    final List<Row> deleted = new ArrayList<>();
    final List<Row> updated = new ArrayList<>();
    final Set<List<@Nullable String>> deletedKeys = new HashSet<>();
    final Set<List<@Nullable String>> updatedKeys = new HashSet<>();
    final Set<List<Object>> visits = new HashSet<>();

    /** The columns that are set, and those that take their parent's new value. */
    final Set<Column> set = new LinkedHashSet<>();

    final Set<Column> following = new HashSet<>();

    /** For a table with no key, the columns that each row has set. */
    final Map<List<@Nullable String>, Set<Column>> setIn = new HashMap<>();

    /** The rows that spell their parent's value in a way of their own, by their keys. */
    final Map<List<@Nullable String>, List<ChildKeySpelling>> respelled = new HashMap<>();

    /** Whether a row that one foreign key deletes would otherwise be changed by another. */
    boolean contested;

    Reached(TableCache.Found found) {
      this.found = found;
    }

    void noteContest(List<Row> rows, boolean deletes) {
      Set<List<@Nullable String>> others = deletes ? updatedKeys : deletedKeys;
      contested |= rows.stream().map(found.table()::keyOf).anyMatch(others::contains);
    }

    /** Whether such a row's change can be told afterwards, if it has not been deleted after all. */
    boolean mayBeSpared() {
      Table table = found.table();
      return !contested
          || (!table.keyless()
              && table.columns().stream().noneMatch(column -> follow(table, column)));
    }
  }

  public Cascades(StatementContext context, boolean ahead) {
    this.context = context;
    this.ahead = ahead;
  }

  /** Whether deleting a row of the table can reach others. */
  public static boolean followDeletes(Table table) {
    return table.references().stream()
        .anyMatch(reference -> reference.onDelete() != Table.Action.NONE);
  }

  /** Whether changing this column can reach other rows. */
  public static boolean follow(Table table, Column column) {
    return table.references().stream()
        .anyMatch(
            reference ->
                reference.onUpdate() != Table.Action.NONE && reference.columns().contains(column));
  }

  /** Whether an update of these columns may change a key, or a column that others follow. */
  public static boolean mayMove(Table table, List<Column> set) {
    return table.columns().stream()
        .filter(
            column -> set.contains(column) || (!set.isEmpty() && column.is(Column.Trait.COMPUTED)))
        .anyMatch(column -> table.key().contains(column) || follow(table, column));
  }

  /** Hears of rows that the statement images by itself. */
  public void exclude(Table table, List<Row> rows) {
    Set<List<@Nullable String>> keys = own.computeIfAbsent(table.name(), name -> new HashSet<>());
    rows.forEach(row -> keys.add(table.keyOf(row)));
  }

  public void deleting(Table table, List<Row> rows) throws SQLException {
    spared += rows.size();
    spread(new Wave(table, rows, List.of()));
  }

  public void updating(Table table, List<Row> rows, List<Column> changed) throws SQLException {
    if (!changed.isEmpty()) {
      rows.forEach(
          row ->
              followed
                  .computeIfAbsent(table.name(), name -> new HashSet<>())
                  .add(table.keyOf(row)));
      spread(new Wave(table, rows, changed));
    }
  }

  private void spread(Wave first) throws SQLException {
    Deque<Wave> waves = new ArrayDeque<>(List.of(first));
    while (!waves.isEmpty()) {
      Wave wave = waves.remove();
      for (Table.Reference reference :
          wave.rows.isEmpty() ? List.<Table.Reference>of() : wave.table.references()) {
        Table.Action action =
            wave.changed.isEmpty()
                ? reference.onDelete()
                : Collections.disjoint(reference.columns(), wave.changed)
                    ? Table.Action.NONE
                    : reference.onUpdate();
        if (action != Table.Action.NONE) {
          waves.addAll(reach(wave, reference, action));
        }
      }
    }
  }

  private List<Wave> reach(Wave wave, Table.Reference reference, Table.Action action)
      throws SQLException {
    RecordedTransaction local = context.local();
    RowReader parents = context.access(wave.table, wave.table.key());
    List<SqlBuilder> conditions = parents.referringTo(reference, wave.rows);
    String lock = ahead ? "" : " FOR UPDATE";
    if (reference.hidden() && !ahead && !counts.containsKey(reference.child())) {
      counts.put(
          reference.child(), context.dialect().rowsChanged(local.connection, reference.child()));
    }
    Reached reached = tables.get(reference.child());
    if (reached == null) {
      if (!parents.hasChild(reference, conditions, lock)) {
        return List.of();
      }
      String name = context.dialect().quote(reference.child());
      reached = new Reached(ahead ? local.tables.find(name) : local.tables.hold(name));
      tables.put(reference.child(), reached);
    }
    Table child = reached.found.table();
    boolean deletes = wave.changed.isEmpty() && action == Table.Action.CASCADE;
    RowReader rowReader =
        context.access(child, deletes && !ahead ? child.columns() : imageOf(child));
    Set<List<@Nullable String>> skipped = own.getOrDefault(child.name(), Set.of());
    Set<List<@Nullable String>> gone = reached.deletedKeys;
    Map<List<@Nullable String>, List<ChildKeySpelling>> respelled = reached.respelled;
    List<Row> found = rowReader.find(conditions, lock);
    reached.noteContest(found, deletes);
    List<Row> rows = found.stream().filter(row -> !gone.contains(child.keyOf(row))).toList();
    List<Row> others = rows.stream().filter(row -> !skipped.contains(child.keyOf(row))).toList();
    if (!deletes) {
      if (action == Table.Action.CASCADE && !ahead) {
        ChildKeySpelling.find(wave.table, wave.rows, reference, child, others)
            .forEach(
                (key, each) -> respelled.computeIfAbsent(key, none -> new ArrayList<>()).add(each));
      }
      return List.of(update(reached, reference, action, rows, others));
    }
    rows.stream().map(child::keyOf).filter(skipped::contains).forEach(overlap::add);
    reached.deleted.addAll(counted(ahead ? others : rowReader.restorable(others, child.columns())));
    others.forEach(row -> gone.add(child.keyOf(row)));
    return List.of(new Wave(child, others, List.of()));
  }

  private static List<Column> imageOf(Table child) {
    return child.imageFor(List.of());
  }

  /** Takes all the rows that the foreign key reaches, and those of them that need an image here. */
  private Wave update(
      Reached reached,
      Table.Reference reference,
      Table.Action action,
      List<Row> rows,
      List<Row> others)
      throws SQLException {
    Table child = reached.found.table();
    List<Column> columns = child.require(reference.childColumns());
    if (action == Table.Action.SET_DEFAULT
        && (child.keyless() || !Collections.disjoint(columns, child.key()))) {
      throw SqlRefusals.because(
          "a foreign key would give rows of "
              + child.name()
              + " a default, by which they could not be found");
    }
    if (action != Table.Action.CASCADE && !others.isEmpty()) {
      KeylessChange.requireUpdatable(child);
    }
    if (!rows.isEmpty()) {
      (action == Table.Action.CASCADE ? reached.following : reached.set).addAll(columns);
    }
    if (child.keyless() && action != Table.Action.CASCADE) {
      others.forEach(
          row ->
              reached
                  .setIn
                  .computeIfAbsent(child.keyOf(row), key -> new HashSet<>())
                  .addAll(columns));
    }
    List<Row> fresh =
        others.stream().filter(row -> !reached.updatedKeys.contains(child.keyOf(row))).toList();
    reached.updated.addAll(
        counted(
            ahead || !child.keyless()
                ? fresh
                : context.access(child, child.columns()).restorable(fresh, child.columns())));
    fresh.forEach(row -> reached.updatedKeys.add(child.keyOf(row)));
    return new Wave(
        child,
        rows.stream()
            .filter(row -> reached.visits.add(List.of(reference.childColumns(), child.keyOf(row))))
            .toList(),
        columns);
  }

  private List<Row> counted(List<Row> rows) throws SQLException {
    total += rows.size();
    if (total > RowReader.MAX_ROWS) {
      throw RowReader.tooMany();
    }
    return rows;
  }

  /** How many of the statement's own rows a cascade may delete before their turn. */
  int overlap() {
    return overlap.size();
  }

  List<String> locks() {
    return tables.values().stream()
        .flatMap(
            each ->
                Stream.of(each.deleted, each.updated)
                    .flatMap(rows -> StatementContext.locks(each.found.table(), rows).stream()))
        .toList();
  }

  /**
   * Adds the statement's own edits, which may have set off only the cascades that were foreseen.
   */
  public void add(StatementImages effects, StatementImages.Part part, List<Row> reached)
      throws SQLException {
    Table table = part.table();
    spared -= (int) part.edits().stream().filter(edit -> edit.after() == null).count();
    List<Column> referred =
        table.columns().stream().filter(column -> follow(table, column)).toList();
    List<Row> moved = new ArrayList<>();
    for (TableImages.Edit edit : referred.isEmpty() ? List.<TableImages.Edit>of() : part.edits()) {
      if (edit.before() != null
          && edit.after() != null
          && !edit.before().get(referred).equals(edit.after().get(referred))) {
        if (!followed.getOrDefault(table.name(), Set.of()).contains(table.keyOf(edit.before()))) {
          throw StatementContext.untraceable(table);
        }
        moved.add(edit.after());
      }
    }
    if (moved.stream().anyMatch(row -> row.get(referred).contains(null))) {
      requireKeysToFollowNull();
    }
    if (!moved.isEmpty()) { // The rows that have followed may have new keys.
      Cascades now = new Cascades(context, true);
      now.updating(table, moved, referred);
      effects.addLocks(now.locks());
    }
    effects.add(part, reached);
  }

  /**
   * A row that has followed its parent to NULL does not come back with it, and needs a key to be
   * found by.
   */
  private void requireKeysToFollowNull() throws SQLException {
    for (Reached reached : tables.values()) {
      if (reached.found.table().keyless() && !reached.following.isEmpty()) {
        throw StatementContext.untraceable(reached.found.table());
      }
    }
  }

  /** Adds what has become of the rows that it has imaged, and records the whole. */
  public void record(StatementImages effects) throws SQLException {
    for (Reached reached : tables.values()) {
      Table table = reached.found.table();
      RowReader rowReader = context.access(table, table.columns());
      // A locking read of a row that is gone would lock the gap that it has left.
      List<Row> left =
          rowReader.lock(rowReader.of(table.key()).find(rowReader.byKeys(reached.deleted), ""));
      spared = Math.max(spared, left.size());
      effects.addCascaded(
          new StatementImages.Part(
              reached.found,
              table.columns(),
              List.of(),
              StatementContext.edits(table, reached.deleted, left)),
          reached.deleted);
      List<Row> updated =
          reached.updated.stream()
              .filter(row -> !reached.deletedKeys.contains(table.keyOf(row)))
              .toList();
      List<Column> set = Stream.concat(reached.set.stream(), reached.following.stream()).toList();
      effects.addCascaded(
          new StatementImages.Part(
              reached.found,
              imageOf(table),
              set,
              table.keyless() ? keylessUpdates(reached, updated) : updates(reached, updated)),
          updated);
    }
    requireContestsSettled();
    for (Map.Entry<Table.Name, Long> before : counts.entrySet()) {
      Reached reached = tables.get(before.getKey());
      int seen =
          own.getOrDefault(before.getKey(), Set.of()).size()
              + (reached == null ? 0 : reached.deleted.size() + reached.updated.size());
      if (context.dialect().rowsChanged(context.local().connection, before.getKey())
              - before.getValue()
          > seen) {
        throw new SQLException(
            "a foreign key has changed rows of "
                + before.getKey()
                + " that row-level security hides, so the local transaction has been rolled back",
            "0A000");
      }
    }
    effects.record();
  }

  /** The images take a contested row for deleted, which holds only if nothing has been spared. */
  private void requireContestsSettled() throws SQLException {
    for (Reached reached : tables.values()) {
      if (spared > 0 && !reached.mayBeSpared()) {
        throw StatementContext.untraceable(reached.found.table());
      }
    }
  }

  /**
   * A column that has taken its parent's new value goes back with the parent, and needs no undo.
   */
  private List<TableImages.Edit> updates(Reached reached, List<Row> before) throws SQLException {
    Table table = reached.found.table();
    Map<List<@Nullable String>, Row> now =
        table.byKey(context.access(table, imageOf(table)).lock(before));
    List<Column> all = Stream.concat(reached.set.stream(), reached.following.stream()).toList();
    List<TableImages.Edit> edits = new ArrayList<>();
    for (Row old : before) {
      Row after = now.get(table.keyOf(old));
      if (after == null
          && (!reached.set.isEmpty() || Collections.disjoint(reached.following, table.key()))) {
        throw StatementContext.untraceable(table);
      } else if (after != null) {
        for (Column column : reached.following) {
          after = after.get(column) == null ? after : after.with(column, old.get(column));
        }
        for (ChildKeySpelling each : reached.respelled.getOrDefault(table.keyOf(old), List.of())) {
          after = each.applyTo(after, context);
        }
        if (!after.get(all).equals(old.get(all))) {
          edits.add(new TableImages.Edit(old, after));
        }
      }
    }
    return edits;
  }

  /** With no key, a row is found by what it must have become. */
  private List<TableImages.Edit> keylessUpdates(Reached reached, List<Row> before)
      throws SQLException {
    Table table = reached.found.table();
    RowReader rowReader = context.access(table, table.columns());
    List<Row> nulled =
        before.stream().filter(row -> reached.setIn.containsKey(table.keyOf(row))).toList();
    List<Row> changed = table.without(nulled, rowReader.lock(nulled));
    List<Row> expected = new ArrayList<>();
    for (Row old : changed) {
      Row row = old;
      for (Column column : requireNonNull(reached.setIn.get(table.keyOf(old)))) {
        row = row.with(column, null);
      }
      expected.add(row);
    }
    if (!table.without(expected, rowReader.lock(expected)).isEmpty()) {
      throw StatementContext.untraceable(table);
    }
    return IntStream.range(0, changed.size())
        .mapToObj(i -> new TableImages.Edit(changed.get(i), expected.get(i)))
        .toList();
  }
}
