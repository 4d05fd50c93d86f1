package io.entente.undo.internal.record;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.Writer;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An INSERT that changes no row that exists. */
record Inserting(Context context, Shape.Insert shape) implements Work {
  @Override
  public void check() throws SQLException {
    Table table = context.tables().hold(shape.target().name()).table();
    NewRows traced = traced(new Proposal(context, shape, table));
    if (traced != null) {
      traced.identity();
    }
  }

  @Override
  public List<String> foresee() throws SQLException {
    return shape.conflict() == Shape.Conflict.IGNORE ? Upsert.foresee(context, shape) : List.of();
  }

  /** Null if the database will give the rows. */
  private @Nullable NewRows traced(Proposal proposal) throws SQLException {
    return context.dialect().returnsRows(shape) ? null : new NewRows(proposal, proposal.table);
  }

  @Override
  public Results run() throws SQLException {
    Catalog.Found found = context.tables().hold(shape.target().name());
    Table table = found.table();
    Access access = context.access(table, table.columns());
    try (Proposal proposal = new Proposal(context, shape, table)) {
      NewRows traced = traced(proposal);
      Sending sending = new Sending(context, table, shape.returning());
      Written written =
          traced == null
              ? sending.write(proposal.head(), table.columns())
              : trace(proposal, traced, sending, access);
      List<Row> rows = requireNonNull(written.rows());
      if (traced == null && table.triggered() && !table.keyless()) {
        rows = access.lock(rows);
      } else if (table.keyless()) {
        access.requireNoTwins(rows);
      }
      new Effects(context)
          .add(
              new Effects.Part(
                  found, table.columns(), List.of(), Context.edits(table, List.of(), rows)),
              passedOver(proposal, rows))
          .record();
      return written.results();
    }
  }

  /**
   * The rows that have kept its own out. They need their locks, or an undo could still take them
   * away.
   */
  private List<Row> passedOver(Proposal proposal, List<Row> inserted) throws SQLException {
    if (shape.conflict() != Shape.Conflict.IGNORE || inserted.size() >= proposal.size()) {
      return List.of();
    }
    Table table = proposal.table;
    Access access = context.access(table, table.key());
    List<Sql> conflicts = new Probes(proposal).conflicts();
    List<Row> met = table.without(access.find(conflicts, ""), inserted);
    // They may be too new for the snapshot.
    return met.isEmpty() && context.isOn(Syntax.Family.MYSQL)
        ? table.without(access.find(conflicts, " LOCK IN SHARE MODE"), inserted)
        : met;
  }

  private Written trace(Proposal proposal, NewRows traced, Sending sending, Access access)
      throws SQLException {
    if (!traced.identity().isEmpty()) {
      proposal.settle(traced.identity(), List.of());
    }
    traced.prepare();
    Savepoint mark = null;
    if (!traced.isCertain()) {
      traced.lookBefore(access);
      mark = context.mark();
    }
    Written written = sending.writeToTrace(proposal.head(), access.columns());
    Sending.requireFew(written.count());
    List<Row> rows = traced.find(access, written.count(), written.firstId(), List.of());
    if (rows.size() > written.count() && mark != null) {
      rows = ownAmong(rows, written.count(), mark, access);
    }
    if (rows.size() != written.count()) {
      throw Context.untraceable(access.table());
    }
    return new Written(written.results(), rows, written.firstId());
  }

  /**
   * Its own rows are those that go when it is taken back. They are then inserted again as they
   * were.
   */
  private List<Row> ownAmong(List<Row> candidates, long count, Savepoint mark, Access access)
      throws SQLException {
    Table table = access.table();
    List<Row> alike =
        access.restorable(
            table.keyless() ? access.find(access.byKeys(candidates), "") : candidates,
            table.columns());
    context.local().connection.rollback(mark);
    List<Row> own = table.without(alike, access.find(access.byKeys(candidates), ""));
    if (own.size() != count) {
      throw Context.raced(table);
    }
    new Writer(access)
        .insert(
            table.columns().stream().filter(column -> !column.is(Column.Trait.COMPUTED)).toList(),
            own);
    return table.keyless() ? own : access.find(access.byKeys(own), "");
  }
}
