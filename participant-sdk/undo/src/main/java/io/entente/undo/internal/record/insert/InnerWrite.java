package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.change.Cascades;
import io.entente.undo.internal.record.change.StatementImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One of the writes of a statement that has several, and the rows that it has reported. */
final class InnerWrite {
  /** Tells the rows that an upsert has met from those that it has added. */
  private static final String MET = "entente:met";

  final StatementShape.Member member;
  final TableCache.Found found;
  final RowReader rowReader;
  private final StatementContext context;
  private final List<Column> set;
  final boolean deletes;

  /** The rows that it has changed or deleted, and those that it has added, as it gave them. */
  private List<Row> met = List.of();

  private List<Row> added = List.of();

  /** The rows that it is expected to meet, which are locked. */
  private List<Row> imaged = List.of();

  /** Refuses what cannot be undone, whatever the rows are. */
  InnerWrite(StatementContext context, StatementShape.Member member) throws SQLException {
    this.context = context;
    this.member = member;
    found = context.tables().hold(member.shape().targets().get(0).name());
    Table table = found.table();
    rowReader = context.access(table, table.columns());
    List<StatementShape.Assignment> assignments;
    if (member.shape() instanceof StatementShape.Insert insert) {
      new ProposedRows(context, insert, table).close(); // It refuses a default that writes.
      assignments = insert.upsert() == null ? List.of() : insert.upsert().assignments();
      deletes = false;
      if (insert.upsert() != null && found.seen().stamp() == null) {
        throw SqlRefusals.because(
            "beside other writes, it upserts into "
                + table.name()
                + ", which is partitioned; run that by itself");
      }
    } else {
      StatementShape.Modify modify = (StatementShape.Modify) member.shape();
      assignments = modify.assignments();
      deletes = modify.deletes();
    }
    set =
        StatementContext.columns(
            table, assignments.stream().filter(each -> !each.toItself()).toList());
    if ((table.keyless() && !assignments.isEmpty()) || Cascades.mayMove(table, set)) {
      throw SqlRefusals.because(
          "beside other writes, it updates rows of "
              + table.name()
              + " that have no key, or sets a key of theirs; run that by itself");
    }
  }

  Table table() {
    return found.table();
  }

  /** What it must return of each row. */
  List<Column> reported() {
    String flag =
        member.shape() instanceof StatementShape.Insert insert
            ? (insert.upsert() == null
                ? "false"
                : "(" + insert.target().qualifier() + ".xmax::text <> '0')")
            : "true";
    return Stream.concat(
            rowReader.columns().stream(), Stream.of(Column.expression(MET, flag + "::text")))
        .toList();
  }

  void take(List<Row> rows) {
    Column flag = Column.expression(MET, "");
    Map<Boolean, List<Row>> parts =
        rows.stream()
            .collect(
                Collectors.partitioningBy(
                    row -> "true".equals(row.get(flag)),
                    Collectors.mapping(row -> row.without(flag), Collectors.toList())));
    met = requireNonNull(parts.get(true));
    added = requireNonNull(parts.get(false));
  }

  /** A delete gives its own images, and needs earlier ones only for its cascades. */
  private boolean needsImages() {
    return !deletes || Cascades.followDeletes(table());
  }

  /** Whether it has met just the rows that were imaged for it. */
  boolean wasForeseen() {
    return !needsImages() || table().byKey(met).keySet().equals(table().byKey(imaged).keySet());
  }

  List<String> locks() {
    return StatementContext.locks(table(), met);
  }

  /** Locks and images the rows that it has last met. */
  void image(Cascades cascades) throws SQLException {
    imaged =
        needsImages()
            ? rowReader.find(
                rowReader.byKeys(met), deletes ? " FOR UPDATE" : context.dialect().updateLock())
            : met;
    cascades.exclude(table(), imaged);
  }

  void follow(Cascades cascades) throws SQLException {
    if (deletes) {
      cascades.deleting(table(), imaged);
    }
  }

  /** Whether cascades have passed over just the rows that it has met. */
  boolean metOnlyImaged() {
    return table().without(met, imaged).isEmpty() && met.size() == imaged.size();
  }

  /** Gives its updates or its deletes. */
  StatementImages.Part changes() throws SQLException {
    if (deletes) {
      return part(StatementContext.edits(table(), met, List.of()));
    }
    List<Column> referred =
        table().columns().stream().filter(column -> Cascades.follow(table(), column)).toList();
    List<TableImages.Edit> edits = StatementContext.edits(table(), imaged, rowReader.lock(imaged));
    // A cascade has deleted what it has updated, or a trigger has set one off.
    if (edits.stream()
        .anyMatch(
            edit ->
                edit.after() == null
                    || !edit.after().get(referred).equals(edit.either().get(referred)))) {
      throw StatementContext.untraceable(table());
    }
    return part(edits);
  }

  List<Row> met() {
    return met;
  }

  /** A trigger or a cascade may change a row after the write has returned it. */
  StatementImages.Part inserts() throws SQLException {
    return part(
        StatementContext.edits(
            table(), List.of(), table().keyless() ? added : rowReader.lock(added)));
  }

  private StatementImages.Part part(List<TableImages.Edit> edits) {
    return new StatementImages.Part(found, rowReader.columns(), set, edits);
  }
}
