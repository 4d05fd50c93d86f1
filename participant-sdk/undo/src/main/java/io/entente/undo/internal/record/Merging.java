package io.entente.undo.internal.record;

import io.entente.undo.internal.image.Change;
import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Fragment;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A MERGE with USING. It images the rows that its source leads to, and may meet no other. On
 * PostgreSQL the new rows are those that the source leads to afterwards, and its count must agree.
 */
record Merging(Context context, Shape.Merge shape) implements Work {
  private static final String DIVISION_BY_ZERO = "22012";

  @Override
  public void check() throws SQLException {
    Table table = context.tables().hold(shape.target().name()).table();
    List<Column> set = Context.columns(table, shape.assignments());
    if (shape.deletes()
        && IntStream.range(0, set.size())
            .anyMatch(
                i -> table.key().contains(set.get(i)) && !shape.assignments().get(i).toItself())) {
      throw Refusal.because(
          "a MERGE that deletes rows cannot also set a key, since a row that has moved would look deleted");
    } else if (table.keyless()) {
      throw Refusal.because(
          "a MERGE cannot tell apart the rows of " + table.name() + ", which has no key");
    } else if (inserts()) {
      for (String name : table.hooks().writingDefaults()) {
        Context.requireHarmlessDefault(table, table.require(name));
      }
    }
  }

  private boolean inserts() {
    return shape.clauses().stream().anyMatch(clause -> !clause.matched());
  }

  @Override
  public List<String> foresee() throws SQLException {
    Table table = context.tables().find(shape.target().name()).table();
    return Context.locks(table, matched(context.access(table, table.key()), ""));
  }

  private List<Row> matched(Access access, String lock) throws SQLException {
    return access.select(
        context
            .sql(shape.with())
            .add("SELECT " + Row.select(access.columns(), "", 0) + " FROM ")
            .add(context.sql(shape.table()))
            .add("WHERE EXISTS (SELECT 1 FROM ")
            .add(context.sql(shape.using()))
            .add("WHERE ")
            .add(context.sql(shape.on()))
            .add(")"),
        false,
        lock,
        row -> Row.read(row, 0, access.columns()));
  }

  @Override
  public Results run() throws SQLException {
    check();
    Catalog.Found found = context.tables().hold(shape.target().name());
    Table table = found.table();
    List<Column> set = Context.columns(table, shape.assignments());
    List<Column> followed = set.stream().filter(column -> Cascades.follow(table, column)).toList();
    // A row's address shows that it was updated, even to the values that it had.
    Column address =
        Column.expression(
            "entente:address", context.isOn(Syntax.Family.POSTGRESQL) ? "ctid::text" : "NULL");
    Access access =
        context.access(table, Stream.concat(table.columns().stream(), Stream.of(address)).toList());
    List<Row> before =
        matched(
            access,
            shape.deletes() || !followed.isEmpty()
                ? " FOR UPDATE"
                : context.dialect().updateLock());
    List<Row> imaged = before.stream().map(row -> row.without(address)).toList();
    Cascades cascades = new Cascades(context, false);
    cascades.exclude(table, imaged);
    cascades.deleting(table, shape.deletes() ? imaged : List.of());
    cascades.updating(table, imaged, followed);
    Savepoint mark = context.isOn(Syntax.Family.POSTGRESQL) ? context.mark() : null;
    Written written = write(access, imaged);
    List<Row> returned = written.rows();
    List<Change.Edit> edits =
        edits(
            access,
            set,
            before,
            returned != null
                ? access.lock(returned)
                : inserts() || !Collections.disjoint(set, table.key())
                    ? matched(access, "")
                    : List.of());
    if (mark != null && returned == null && edits.size() < written.count()) {
      // Its source does not lead to a new row, as with NULL in the ON. So the table is scanned.
      context.takeBack(mark, written);
      List<Sql> recent = List.of(Sql.of("age(xmin) <= 0"));
      List<Row> earlier = access.find(recent, "");
      written = write(access, imaged);
      edits = edits(access, set, before, table.without(access.find(recent, ""), earlier));
    }
    if (mark != null) {
      context.local().connection.releaseSavepoint(mark);
    }
    long gone = edits.stream().filter(edit -> edit.after() == null).count();
    requireTraced(table, written, edits.size(), gone);
    Effects effects = new Effects(context);
    cascades.add(
        effects, new Effects.Part(found, table.columns(), set, without(address, edits)), imaged);
    cascades.record(effects);
    return returned == null ? written.results() : written.counting(returned.size() + gone);
  }

  private void requireTraced(Table table, Written written, int changed, long gone)
      throws SQLException {
    boolean counted = written.rows() == null;
    if ((gone > 0 && !shape.deletes()) || (counted && changed < written.count())) {
      throw Context.untraceable(table);
    } else if (counted && changed > written.count()) {
      throw Context.raced(table);
    }
  }

  /** Takes the rows that it has met, and some that include those which it has added. */
  private static List<Change.Edit> edits(
      Access access, List<Column> set, List<Row> before, List<Row> found) throws SQLException {
    Table table = access.table();
    List<Row> after = new ArrayList<>(access.lock(before));
    after.addAll(table.without(found, before));
    return Collections.disjoint(set, table.key())
        ? Context.edits(table, before, after)
        : Moves.edits(table, before, after);
  }

  private static List<Change.Edit> without(Column address, List<Change.Edit> edits) {
    return edits.stream()
        .map(
            edit ->
                new Change.Edit(
                    edit.before() == null ? null : edit.before().without(address),
                    edit.after() == null ? null : edit.after().without(address)))
        .filter(edit -> !Objects.equals(edit.before(), edit.after()))
        .toList();
  }

  private Written write(Access access, List<Row> imaged) throws SQLException {
    Table table = access.table();
    String qualifier = shape.target().qualifier() + ".";
    Sql write = context.sql(shape.head());
    for (Shape.When clause : shape.clauses()) {
      Sql condition =
          clause.condition().isEmpty() ? Sql.of("TRUE") : context.sql(clause.condition());
      if (clause.matched()) {
        write
            .add("WHEN MATCHED AND CASE WHEN ")
            .add(access.among(qualifier, imaged))
            .add(" THEN ")
            .add(condition)
            .add(
                " ELSE 1 / (0 * LENGTH(CAST("
                    + qualifier
                    + table.key().get(0).quoted()
                    + " AS VARCHAR))) = 0 END");
      } else {
        write.add("WHEN NOT MATCHED AND ").add(condition);
      }
      write.add(context.sql(clause.action()));
    }
    try {
      return new Sending(context, table, new Fragment("", List.of())).write(write, table.key());
    } catch (SQLException e) {
      // The user's own division would fail on the next attempt too, and is then the cause.
      throw DIVISION_BY_ZERO.equals(e.getSQLState())
          ? (SQLException) Context.raced(table).initCause(e)
          : e;
    }
  }
}
