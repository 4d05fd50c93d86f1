package io.entente.undo.internal.record.insert;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.change.Cascades;
import io.entente.undo.internal.record.change.StatementImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.StatementRecorder;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.record.statement.WriteExecutor;
import io.entente.undo.internal.record.statement.WriteResult;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlFragment;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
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
public record MergeRecorder(StatementContext context, StatementShape.Merge shape)
    implements StatementRecorder {
  private static final String DIVISION_BY_ZERO = "22012";

  @Override
  public void check() throws SQLException {
    Table table = context.tables().hold(shape.target().name()).table();
    List<Column> set = StatementContext.columns(table, shape.assignments());
    if (shape.deletes()
        && IntStream.range(0, set.size())
            .anyMatch(
                i -> table.key().contains(set.get(i)) && !shape.assignments().get(i).toItself())) {
      throw SqlRefusals.because(
          "a MERGE that deletes rows cannot also set a key, since a row that has moved would look"
              + " deleted");
    } else if (table.keyless()) {
      throw SqlRefusals.because(
          "a MERGE cannot tell apart the rows of " + table.name() + ", which has no key");
    } else if (inserts()) {
      for (String name : table.sideEffects().writingDefaults()) {
        StatementContext.requireHarmlessDefault(table, table.require(name));
      }
    }
  }

  private boolean inserts() {
    return shape.clauses().stream().anyMatch(clause -> !clause.matched());
  }

  @Override
  public List<String> predictLocks() throws SQLException {
    Table table = context.tables().find(shape.target().name()).table();
    return StatementContext.locks(table, matched(context.access(table, table.key()), ""));
  }

  private List<Row> matched(RowReader rowReader, String lock) throws SQLException {
    return rowReader.select(
        context
            .sql(shape.with())
            .add("SELECT " + Row.select(rowReader.columns(), "", 0) + " FROM ")
            .add(context.sql(shape.table()))
            .add("WHERE EXISTS (SELECT 1 FROM ")
            .add(context.sql(shape.using()))
            .add("WHERE ")
            .add(context.sql(shape.on()))
            .add(")"),
        false,
        lock,
        row -> Row.read(row, 0, rowReader.columns()));
  }

  @Override
  public UserResult run() throws SQLException {
    check();
    TableCache.Found found = context.tables().hold(shape.target().name());
    Table table = found.table();
    List<Column> set = StatementContext.columns(table, shape.assignments());
    List<Column> followed = set.stream().filter(column -> Cascades.follow(table, column)).toList();
    // A row's address shows that it was updated, even to the values that it had.
    Column address =
        Column.expression(
            "entente:address", context.isOn(SqlSyntax.Family.POSTGRESQL) ? "ctid::text" : "NULL");
    RowReader rowReader =
        context.access(table, Stream.concat(table.columns().stream(), Stream.of(address)).toList());
    List<Row> before =
        matched(
            rowReader,
            shape.deletes() || !followed.isEmpty()
                ? " FOR UPDATE"
                : context.dialect().updateLock());
    List<Row> imaged = before.stream().map(row -> row.without(address)).toList();
    Cascades cascades = new Cascades(context, false);
    cascades.exclude(table, imaged);
    cascades.deleting(table, shape.deletes() ? imaged : List.of());
    cascades.updating(table, imaged, followed);
    Savepoint mark = context.isOn(SqlSyntax.Family.POSTGRESQL) ? context.mark() : null;
    WriteResult written = write(rowReader, imaged);
    List<Row> returned = written.rows();
    List<TableImages.Edit> edits =
        edits(
            rowReader,
            set,
            before,
            returned != null
                ? rowReader.lock(returned)
                : inserts() || !Collections.disjoint(set, table.key())
                    ? matched(rowReader, "")
                    : List.of());
    if (mark != null && returned == null && edits.size() < written.count()) {
      // Its source does not lead to a new row, as with NULL in the ON. So the table is scanned.
      context.takeBack(mark, written);
      List<SqlBuilder> recent = List.of(SqlBuilder.of("age(xmin) <= 0"));
      List<Row> earlier = rowReader.find(recent, "");
      written = write(rowReader, imaged);
      edits = edits(rowReader, set, before, table.without(rowReader.find(recent, ""), earlier));
    }
    if (mark != null) {
      context.local().connection.releaseSavepoint(mark);
    }
    long gone = edits.stream().filter(edit -> edit.after() == null).count();
    requireTraced(table, written, edits.size(), gone);
    StatementImages effects = new StatementImages(context);
    cascades.add(
        effects,
        new StatementImages.Part(found, table.columns(), set, without(address, edits)),
        imaged);
    cascades.record(effects);
    return returned == null ? written.results() : written.counting(returned.size() + gone);
  }

  private void requireTraced(Table table, WriteResult written, int changed, long gone)
      throws SQLException {
    boolean counted = written.rows() == null;
    if ((gone > 0 && !shape.deletes()) || (counted && changed < written.count())) {
      throw StatementContext.untraceable(table);
    } else if (counted && changed > written.count()) {
      throw StatementContext.raced(table);
    }
  }

  /** Takes the rows that it has met, and some that include those which it has added. */
  private static List<TableImages.Edit> edits(
      RowReader rowReader, List<Column> set, List<Row> before, List<Row> found)
      throws SQLException {
    Table table = rowReader.table();
    List<Row> after = new ArrayList<>(rowReader.lock(before));
    after.addAll(table.without(found, before));
    return Collections.disjoint(set, table.key())
        ? StatementContext.edits(table, before, after)
        : RekeyedRows.edits(table, before, after);
  }

  private static List<TableImages.Edit> without(Column address, List<TableImages.Edit> edits) {
    return edits.stream()
        .map(
            edit ->
                new TableImages.Edit(
                    edit.before() == null ? null : edit.before().without(address),
                    edit.after() == null ? null : edit.after().without(address)))
        .filter(edit -> !Objects.equals(edit.before(), edit.after()))
        .toList();
  }

  private WriteResult write(RowReader rowReader, List<Row> imaged) throws SQLException {
    Table table = rowReader.table();
    String qualifier = shape.target().qualifier() + ".";
    SqlBuilder write = context.sql(shape.head());
    for (StatementShape.When clause : shape.clauses()) {
      SqlBuilder condition =
          clause.condition().isEmpty() ? SqlBuilder.of("TRUE") : context.sql(clause.condition());
      if (clause.matched()) {
        write
            .add("WHEN MATCHED AND CASE WHEN ")
            .add(rowReader.among(qualifier, imaged))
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
      return new WriteExecutor(context, table, new SqlFragment("", List.of()))
          .write(write, table.key());
    } catch (SQLException e) {
      // The user's own division would fail on the next attempt too, and is then the cause.
      throw DIVISION_BY_ZERO.equals(e.getSQLState())
          ? (SQLException) StatementContext.raced(table).initCause(e)
          : e;
    }
  }
}
