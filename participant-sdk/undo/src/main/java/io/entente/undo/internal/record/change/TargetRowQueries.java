package io.entente.undo.internal.record.change;

import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlFragment;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The queries that find the rows of an UPDATE or a DELETE. */
record TargetRowQueries(StatementContext context, StatementShape.Modify shape) {
  /** The tables that it writes. In MySQL's join, a column with no alias may be that of any. */
  List<StatementShape.Target> targets() throws SQLException {
    if (shape.deletes() || shape.targets().size() == 1) {
      return shape.targets();
    }
    List<StatementShape.Target> written = new ArrayList<>();
    for (StatementShape.Target target : shape.targets()) {
      if (!own(target).isEmpty()) {
        written.add(target);
      }
    }
    if (written.isEmpty()) {
      throw SqlRefusals.because("the columns that it sets are in none of its tables");
    }
    return written;
  }

  /** Those under all the aliases of its table, since one row may be reached by several. */
  List<StatementShape.Assignment> assignments(StatementShape.Target target) throws SQLException {
    List<StatementShape.Assignment> all = new ArrayList<>();
    for (StatementShape.Target alias : shape.targets()) {
      all.addAll(alias.name().equals(target.name()) ? own(alias) : List.of());
    }
    return all;
  }

  private List<StatementShape.Assignment> own(StatementShape.Target target) throws SQLException {
    if (shape.join() == null || !context.isOn(SqlSyntax.Family.MYSQL)) {
      return shape.assignments();
    }
    List<String> columns =
        shape.assignments().stream().anyMatch(each -> each.owner().isEmpty())
            ? context.dialect().find(context.local().connection, target.name()).columns()
            : List.of();
    return shape.assignments().stream()
        .filter(
            each ->
                each.owner().isEmpty()
                    ? columns.stream().anyMatch(each.column()::equalsIgnoreCase)
                    : each.owner().equals(target.alias()))
        .toList();
  }

  /** What stands before a target's columns. */
  String qualifier(StatementShape.Target target) {
    return shape.join() == null ? "" : target.qualifier() + ".";
  }

  /** Whether running its condition twice would change its outcome. */
  boolean assignsVariables() {
    return context.isOn(SqlSyntax.Family.MYSQL)
        && !shape.filter().repeatable()
        && shape.filter().condition().plain().text().contains(":=");
  }

  /**
   * Whether all the table's rows stand in for those that it reaches. The write on a join or on rows
   * with no key has to pick its rows again, and by chance it would pick others. So has one whose
   * values read the variables that its condition assigns.
   */
  boolean takesWhole(Table table) {
    return !shape.filter().repeatable()
        && (shape.join() != null
            || table.keyless()
            || (assignsVariables()
                && shape.assignments().stream()
                    .anyMatch(
                        each -> each.value() == null || each.value().text().text().contains("@"))));
  }

  /** The rows that it would reach now, with no lock. */
  List<Row> peek(StatementShape.Target target, RowReader rowReader) throws SQLException {
    if (takesWhole(rowReader.table())) {
      return whole(rowReader, "");
    }
    return select(target, rowReader, false, new SqlBuilder(), "");
  }

  /** Locks the rows that it reaches, and no more than it would lock by itself. */
  List<Row> lock(StatementShape.Target target, RowReader rowReader) throws SQLException {
    StatementShape.Join join = shape.join();
    Table table = rowReader.table();
    if (takesWhole(table)) {
      return whole(rowReader, rowLock(table));
    } else if (!context.isOn(SqlSyntax.Family.MYSQL)) {
      return select(target, rowReader, true, new SqlBuilder(), rowLock(table));
    } else if (join != null) {
      List<String> written = targets().stream().map(StatementShape.Target::qualifier).toList();
      List<String> read =
          context.local().readsCommitted()
              ? List.of()
              : join.tables().stream()
                  .map(StatementShape.Target::qualifier)
                  .filter(each -> !written.contains(each))
                  .toList();
      return rowReader.lock(
          select(
              target,
              rowReader.of(table.key()),
              true,
              new SqlBuilder(),
              context.dialect().joinLock(written, read)));
    }
    // An UPDATE that reads what is committed passes over locked rows that do not match, and a query
    // waits for them.
    boolean narrowed =
        !shape.deletes()
            && shape.filter().limit().isEmpty()
            && !assignsVariables()
            && context.named(table, shape.filter().equalities()) == null
            && context.local().readsCommitted();
    return select(
        target,
        rowReader,
        true,
        narrowed ? rowReader.among("", peek(target, rowReader.of(table.key()))) : new SqlBuilder(),
        " FOR UPDATE");
  }

  /**
   * On PostgreSQL, only the stronger lock keeps out a new child, which a cascade would reach
   * unseen.
   */
  String rowLock(Table table) {
    return shape.deletes()
            || shape.assignments().stream()
                .map(each -> table.column(each.column()))
                .anyMatch(column -> column != null && Cascades.follow(table, column))
        ? " FOR UPDATE"
        : context.dialect().updateLock();
  }

  private static List<Row> whole(RowReader rowReader, String lock) throws SQLException {
    try {
      return rowReader.find(List.of(SqlBuilder.of("1 = 1")), lock);
    } catch (SQLFeatureNotSupportedException e) {
      throw SqlRefusals.because(
          "it picks its rows by chance, or with an effect, so all of "
              + rowReader.table().name()
              + " needs images, and "
              + SqlRefusals.reason(e)
              + "; pick the rows' keys in a query of their own first");
    }
  }

  private List<Row> select(
      StatementShape.Target target,
      RowReader rowReader,
      boolean current,
      SqlBuilder narrowing,
      String lock)
      throws SQLException {
    boolean repeats = shape.join() != null && context.isOn(SqlSyntax.Family.MYSQL);
    SqlBuilder list =
        SqlBuilder.of(
            (repeats ? "DISTINCT " : "") + Row.select(rowReader.columns(), qualifier(target), 0));
    List<Row> rows =
        rowReader.select(
            query(list, current, narrowing),
            isLimited(),
            lock,
            row -> Row.read(row, 0, rowReader.columns()));
    // An outer join may have found no row. With no key, a real row may be all NULL too.
    return repeats && !rowReader.table().keyless()
        ? rows.stream()
            .filter(row -> rowReader.table().keyOf(row).stream().anyMatch(Objects::nonNull))
            .toList()
        : rows;
  }

  /** The same with another LIMIT. */
  TargetRowQueries limitedTo(int rows) {
    StatementShape.Filter old = shape.filter();
    StatementShape.Filter filter =
        new StatementShape.Filter(
            old.condition(),
            old.order(),
            new SqlFragment("LIMIT " + rows, List.of()),
            old.locks(),
            old.repeatable(),
            old.equalities());
    return new TargetRowQueries(
        context,
        new StatementShape.Modify(
            shape.targets(),
            shape.deletes(),
            shape.ignores(),
            shape.with(),
            shape.head(),
            shape.source(),
            shape.join(),
            filter,
            shape.returning(),
            shape.assignments()));
  }

  boolean isLimited() {
    return !shape.filter().limit().isEmpty();
  }

  /** A query for its rows, with a further condition that may be empty. */
  SqlBuilder query(SqlBuilder list, boolean current, SqlBuilder narrowing) throws SQLException {
    StatementShape.Join join = shape.join();
    SqlBuilder where =
        where(
            shape.filter().condition().isEmpty()
                ? new SqlBuilder()
                : part(shape.filter().condition(), current),
            narrowing);
    if (join != null && !join.from().isEmpty()) {
      where =
          SqlBuilder.of(" WHERE EXISTS (SELECT 1 FROM ")
              .add(context.sql(join.from()))
              .add(where)
              .add(")");
    }
    return from(list, current)
        .add(where)
        .add(context.sql(shape.filter().order(), shape.filter().limit()));
  }

  /** The start of a query on its table. */
  SqlBuilder from(SqlBuilder list, boolean current) throws SQLException {
    return part(shape.with(), current)
        .add("SELECT ")
        .add(list)
        .add(" FROM ")
        .add(part(shape.source(), current));
  }

  private SqlBuilder part(StatementShape.Query part, boolean current) throws SQLException {
    return current ? context.current(part) : context.sql(part.plain());
  }

  /** A WHERE with those of two conditions that are not empty. */
  static SqlBuilder where(SqlBuilder one, SqlBuilder other) {
    List<SqlBuilder> terms =
        Stream.of(one, other)
            .filter(term -> !term.text().isBlank())
            .map(term -> SqlBuilder.of("(").add(term).add(")"))
            .toList();
    return terms.isEmpty()
        ? new SqlBuilder()
        : SqlBuilder.of(" WHERE ").add(SqlBuilder.join(" AND ", terms));
  }
}
