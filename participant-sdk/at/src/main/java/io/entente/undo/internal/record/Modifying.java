package io.entente.undo.internal.record;

import io.entente.undo.internal.image.Change;
import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE or a DELETE. Its condition picks the rows for the image, and the write then goes by
 * their keys, so it cannot reach a row that has begun to match in between.
 */
final class Modifying implements Work {
  private final Context context;
  private final Shape.Modify shape;
  private Catalog.@Nullable Guess guess;

  Modifying(Context context, Shape.Modify shape) {
    this.context = context;
    this.shape = shape;
  }

  @Override
  public List<String> foresee() throws SQLException {
    Table table = context.local().find(shape.target().name(), true).table();
    Context.check(table, shape.assignments());
    List<Row> rows =
        context.access(table).select(table.key(), context.sql(shape.source(), shape.filter()));
    return rows.isEmpty()
        ? context.named(table, shape.equalities())
        : rows.stream().map(row -> LockNames.of(table, row)).toList();
  }

  @Override
  public Results run() throws SQLException {
    Catalog.Found found = context.local().find(shape.target().name(), true);
    return write(found, context.access(found.table()).select(found.table().columns(), locking()));
  }

  /** One query takes the image, and shows that the table is as it was. */
  @Override
  public @Nullable Results runBoldly() throws SQLException {
    Sql stamp = context.dialect().stamp(shape.target().name());
    Catalog.Guess used =
        stamp == null ? null : context.local().database.catalog().guess(shape.target().name());
    if (stamp == null || used == null) {
      return null;
    }
    guess = used;
    Table table = used.found.table();
    Context.check(table, shape.assignments());
    Sql query =
        Sql.of("SELECT ")
            .add(stamp)
            .add(", " + Row.select(table.columns(), "", 0) + " FROM ")
            .add(locking())
            .add(" NOWAIT");
    List<Row> before =
        context
            .access(table)
            .query(
                query,
                row -> {
                  if (!used.stamp.equals(row.getString(1))) {
                    throw new SQLException(table.name() + " has changed");
                  }
                  return Row.read(row, 1, table.columns());
                });
    if (before.size() > Access.MAX_ROWS) {
      throw Access.tooMany();
    }
    return before.isEmpty()
        ? null
        : write(used.found, before); // Its row may be one that another has changed.
  }

  @Override
  public void missed() {
    if (guess != null) {
      guess.missed();
    }
  }

  private Sql locking() throws SQLException {
    return context
        .sql(shape.source(), shape.currentFilter())
        .add(shape.deletes() ? " FOR UPDATE" : context.dialect().updateLock());
  }

  private Results write(Catalog.Found found, List<Row> before) throws SQLException {
    Table table = found.table();
    Access access = context.access(table);
    Table.Name child = shape.deletes() ? access.cascade(before) : null;
    if (child != null) {
      throw Refusal.because("it would cascade to rows of " + child + "; delete those first");
    }
    Sql write =
        context
            .sql(shape.head())
            .add("WHERE ")
            .add(context.dialect().among(table, "", before))
            .add(context.sql(shape.order()));
    Context.Written written =
        context.write(
            write, shape, shape.returning(), table, shape.deletes() ? List.of() : table.columns());
    boolean asExpected = !table.triggered() && written.results().count() == before.size();
    List<Row> returned = shape.deletes() ? List.of() : written.rows();
    List<Change.Edit> edits =
        Context.edits(
            table, before, asExpected && returned != null ? returned : access.lock(before));
    // A key that does not pick its own row, or a trigger that has moved one.
    long count = written.results().count();
    long gone = edits.stream().filter(edit -> edit.after() == null).count();
    if (count > before.size()
        || gone != (shape.deletes() ? count : 0)
        || edits.stream().anyMatch(edit -> edit.before() == null)) {
      throw Context.untraceable(table);
    }
    context
        .local()
        .record(context.global(), found, Context.names(table, shape.assignments()), before, edits);
    return written.results();
  }
}
