package io.entente.undo.internal.image;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.schema.UndoDialect;
import io.entente.undo.internal.schema.ValueFormat;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One Cancel: restores a branch's rows, last change first, in the barrier's local transaction. */
public final class BranchUndo {
  private final Connection connection;
  private final UndoDialect dialect;
  private final TableCache catalog;
  private final ImageTable imageTable;
  private final Invocation call;

  public BranchUndo(
      Connection connection,
      UndoDialect dialect,
      TableCache catalog,
      ImageTable imageTable,
      Invocation call) {
    this.connection = connection;
    this.dialect = dialect;
    this.catalog = catalog;
    this.imageTable = imageTable;
    this.call = call;
  }

  /**
   * Any answer but "done" must roll the local transaction back. Constraints that can be deferred
   * are, since the writes may have needed that. If one then fails, a last pass shows at which row.
   */
  public Answer run(Json images) throws SQLException, IOException {
    List<TableImages> changes = imageTable.read(images);
    Savepoint start = connection.setSavepoint();
    for (boolean careful : new boolean[] {false, true}) {
      try {
        constraints("DEFERRED");
        Pass pass = new Pass(careful);
        pass.restore(changes);
        constraints("IMMEDIATE");
        return pass.answer();
      } catch (SQLException e) {
        if (dialect.isTransient(e)) {
          throw e;
        }
        connection.rollback(start);
      }
    }
    constraints("IMMEDIATE");
    Pass last = new Pass(true);
    last.restore(changes);
    return last.answer();
  }

  private void constraints(String when) throws SQLException {
    if (dialect.syntax().family() == SqlSyntax.Family.POSTGRESQL) {
      // A time limit that is meant for requests would fail a large undo each time.
      SqlBuilder.of("SET LOCAL statement_timeout = 0; SET CONSTRAINTS ALL " + when)
          .update(connection);
    }
  }

  /** One try at all the changes. */
  private final class Pass {
    private final UndoWrites attempts;
    private final Map<Table.Name, Table> tables = new HashMap<>();
    private final InexactRows inexactRows = new InexactRows();
    private final Invocation.@Nullable Ruling ruling = call.ruling();

    /** The rows that stay as they are. */
    private final UndoConflicts left = new UndoConflicts();

    /** The changes from outside that it has written over, on an operator's word. */
    private final UndoConflicts overwritten = new UndoConflicts();

    Pass(boolean careful) {
      attempts = new UndoWrites(connection, dialect, careful);
    }

    void restore(List<TableImages> changes) throws SQLException {
      UndoDialect.UndoSession session = dialect.undoSession(connection);
      try (session) {
        Deque<TableImages> due = new ArrayDeque<>(changes);
        while (!due.isEmpty()) {
          if (attempts.careful()) {
            chooseLast(due);
          }
          restoreLast(due, session);
        }
      }
    }

    /** Among the changes of one group, it puts one last that the database would take back now. */
    private void chooseLast(Deque<TableImages> due) throws SQLException {
      int group = due.getLast().group();
      List<TableImages> peers = new ArrayList<>();
      while (group != 0 && !due.isEmpty() && due.getLast().group() == group) {
        peers.add(due.removeLast());
      }
      for (int i = 0; i < peers.size() && peers.size() > 1; i++) {
        if (fits(inexactRows.applyTo(peers.get(i)))) {
          peers.add(0, peers.remove(i));
          break;
        }
      }
      Collections.reverse(peers);
      due.addAll(peers);
    }

    private boolean fits(TableImages change) throws SQLException {
      Savepoint mark = connection.setSavepoint();
      Pass trial = new Pass(true);
      trial.restore(List.of(change));
      connection.rollback(mark);
      return trial.left.isEmpty();
    }

    private void restoreLast(Deque<TableImages> due, UndoDialect.UndoSession session)
        throws SQLException {
      TableImages last = due.removeLast();
      Table.Name name = last.layout().name();
      List<TableImages.Edit> edits = new ArrayList<>(last.edits());
      String problem =
          tables.containsKey(name)
              ? null
              : attempts.attempt(() -> tables.put(name, catalog.findCurrent(connection, name)));
      Table table = tables.get(name);
      if (table != null) {
        edits = withEarlier(last, due, table);
        TableImages whole = inexactRows.applyTo(last.with(edits));
        problem = attempts.attempt(() -> session.prepare(table, last.layout().settings()));
        problem =
            problem != null
                ? problem
                : attempts.attempt(() -> restore(access(table, whole.layout()), whole));
      }
      for (TableImages.Edit edit : problem == null ? List.<TableImages.Edit>of() : edits) {
        left.failed(edit, "of " + name, requireNonNull(problem), edit, edit.after());
      }
    }

    private void restore(RowReader rowReader, TableImages change) throws SQLException {
      UndoConflicts overwrites = ruling != null && ruling.restore() ? overwritten : null;
      if (rowReader.table().keyless()) {
        new KeylessRestorer(rowReader, change, attempts, left).run(overwrites);
      } else {
        new KeyedRestorer(rowReader, change, attempts, inexactRows, left).run(overwrites);
      }
    }

    Answer answer() throws SQLException, IOException {
      if (ruling != null && !overwritten.isEmpty() && !overwritten.areAsShown(ruling.conflict())) {
        return overwritten.answer();
      } else if (!left.isEmpty()
          && (ruling == null || ruling.restore() || !left.areAmong(ruling.conflict()))) {
        return left.answer();
      }
      if (!inexactRows.isEmpty()) {
        imageTable.amendOthers(
            connection,
            new ImageTable.Place(call.began(), call.xid(), call.branch()),
            inexactRows::applyTo);
      }
      return Answer.done(Json.NULL); // It takes the place of the images.
    }
  }

  /** Adds the edits of the like changes before it that have other rows, as those of a batch do. */
  private static List<TableImages.Edit> withEarlier(
      TableImages last, Deque<TableImages> earlier, Table table) {
    Deque<TableImages> run = new ArrayDeque<>(List.of(last));
    Set<List<@Nullable String>> keys = keys(table, last);
    // Restoring one row may change another through a cascade.
    boolean apart =
        table.references().stream()
            .noneMatch(
                reference ->
                    reference.child().equals(table.name())
                        && reference.onUpdate() != Table.Action.NONE);
    while (apart
        && !earlier.isEmpty()
        && keys.size() < RowReader.MAX_ROWS
        && isLike(earlier.getLast(), last)) {
      Set<List<@Nullable String>> more = keys(table, earlier.getLast());
      if (!Collections.disjoint(keys, more)) {
        break;
      }
      keys.addAll(more);
      run.addFirst(earlier.removeLast());
    }
    return run.stream().flatMap(change -> change.edits().stream()).toList();
  }

  private static boolean isLike(TableImages one, TableImages other) {
    TableImages.Edit first = one.edits().get(0);
    TableImages.Edit second = other.edits().get(0);
    return one.group() == 0
        && other.group() == 0
        && one.layout().equals(other.layout())
        && one.set().equals(other.set())
        && (first.before() == null) == (second.before() == null)
        && (first.after() == null) == (second.after() == null);
  }

  private static Set<List<@Nullable String>> keys(Table table, TableImages change) {
    return change.edits().stream()
        .flatMap(edit -> Stream.of(edit.either(), edit.latest()))
        .map(table::keyOf)
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** Reads the columns that the table had then, and still has. */
  private RowReader access(Table table, TableImages.Layout layout) throws SQLException {
    Map<String, ValueFormat> then =
        layout.columns().stream()
            .collect(Collectors.toMap(TableImages.Heading::name, TableImages.Heading::form));
    Table imaged =
        table.keyless()
            ? table.keylessBy(
                table.key().stream().filter(column -> then.containsKey(column.name())).toList())
            : table;
    List<Column> columns =
        table.columns().stream()
            .filter(
                column ->
                    imaged.key().contains(column)
                        || (then.containsKey(column.name()) && !column.is(Column.Trait.COMPUTED)))
            .toList();
    for (Column column : columns) {
      if (then.get(column.name()) != column.form()) {
        throw new SQLException(
            "column "
                + Text.quote(column.name())
                + " of "
                + table.name()
                + " has another type, or is new in its key, so the images do not fit");
      }
    }
    return new RowReader(connection, dialect, imaged, columns, 0);
  }
}
