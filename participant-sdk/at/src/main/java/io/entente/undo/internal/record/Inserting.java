package io.entente.undo.internal.record;

import io.entente.undo.internal.image.Change;
import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Dialect;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * An INSERT. An upsert first images the rows that its unique values lead to, and may update no
 * other.
 */
record Inserting(Context context, Shape.Insert shape) implements Work {
  @Override
  public List<String> foresee() throws SQLException {
    Table table = context.local().find(shape.target().name(), true).table();
    if (shape.rows().size() > Access.MAX_ROWS) {
      throw Access.tooMany();
    }
    Probes probes = new Probes(context, shape, table);
    if (!context.dialect().returnsRows(shape)) {
      probes.written();
    }
    Shape.Upsert upsert = shape.upsert();
    if (upsert == null) {
      return List.of();
    }
    Context.check(table, assignments(table));
    if (upsert.action().isEmpty() && context.order().keys() != null) {
      throw Refusal.because("a MERGE cannot give generated keys");
    }
    return context
        .access(table)
        .select(table.key(), Sql.of(table.sql() + " WHERE ").add(probes.existing()))
        .stream()
        .map(row -> LockNames.of(table, row))
        .toList();
  }

  /** A MERGE sets all its columns. */
  private List<Shape.Assignment> assignments(Table table) {
    Shape.Upsert upsert = shape.upsert();
    if (upsert == null || !upsert.action().isEmpty()) {
      return upsert == null ? List.of() : upsert.assignments();
    }
    List<String> names =
        shape.columns().isEmpty()
            ? table.columns().stream().map(Column::name).toList()
            : shape.columns();
    List<String> key =
        upsert.key().isEmpty() ? table.key().stream().map(Column::name).toList() : upsert.key();
    return names.stream()
        .filter(name -> key.stream().noneMatch(name::equalsIgnoreCase))
        .map(name -> new Shape.Assignment(name, false))
        .toList();
  }

  @Override
  public Results run() throws SQLException {
    Catalog.Found found = context.local().find(shape.target().name(), true);
    Table table = found.table();
    Access access = context.access(table);
    Probes probes = new Probes(context, shape, table);
    List<Row> before = shape.upsert() == null ? List.of() : access.lock(probes.existing());
    Context.Written written = write(table, before);
    List<Row> after = written.rows();
    if (after == null) {
      after = access.lock(probes.written());
      if (after.size() != shape.rows().size()) {
        throw Context.untraceable(table);
      }
    } else if (table.triggered() || shape.upsert() != null) {
      after = access.lock(Stream.concat(before.stream(), after.stream()).toList());
    }
    List<Change.Edit> edits = Context.edits(table, before, after);
    if (edits.stream().anyMatch(edit -> edit.after() == null)) {
      throw Context.untraceable(table);
    }
    context
        .local()
        .record(context.global(), found, Context.names(table, assignments(table)), before, edits);
    return counted(written, edits);
  }

  private Context.Written write(Table table, List<Row> imaged) throws SQLException {
    Dialect dialect = context.dialect();
    Shape.Upsert upsert = shape.upsert();
    if (upsert == null) {
      return context.write(
          context.sql(shape.head()), shape, shape.returning(), table, table.columns());
    }
    String qualifier = upsert.action().isEmpty() ? "" : shape.target().qualifier() + ".";
    Sql guarded =
        dialect.guard(
            context.sql(shape.head()),
            upsert,
            context.order().values(),
            qualifier + table.key().get(0).quoted(),
            dialect.among(table, qualifier, imaged));
    try {
      return context.write(guarded, shape, shape.returning(), table, table.key());
    } catch (SQLException e) {
      if (!dialect.isGuard(e)) {
        throw e;
      }
      Contention met =
          new Contention(
              "the upsert has met a row of "
                  + table.name()
                  + " that its values did not lead to, since that has just appeared, is twice in the statement, or has a unique key that is not given as constants",
              List.of());
      met.initCause(e);
      throw met;
    }
  }

  /** What the user's own statement would have counted. MariaDB counts a changed row twice. */
  private Results counted(Context.Written written, List<Change.Edit> edits) {
    Results results = written.results();
    Syntax.Family family = context.dialect().syntax().family();
    if (shape.upsert() == null
        || family == Syntax.Family.POSTGRESQL
        || (family == Syntax.Family.MYSQL && written.rows() == null)) {
      return results;
    }
    long twice =
        family == Syntax.Family.MYSQL
            ? edits.stream().filter(edit -> edit.before() != null).count()
            : 0;
    return new Results(
        shape.rows().size() + twice,
        results.rows(),
        results.hidden(),
        results.areKeys(),
        results.statement());
  }
}
