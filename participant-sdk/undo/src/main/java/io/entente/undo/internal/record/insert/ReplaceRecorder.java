package io.entente.undo.internal.record.insert;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.change.Cascades;
import io.entente.undo.internal.record.change.KeylessChange;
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
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.StatementShape;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A REPLACE, which deletes the rows that it meets and cannot report them. So all its unique values
 * must be known beforehand, and its count must show that it has met no other row.
 */
public record ReplaceRecorder(StatementContext context, StatementShape.Insert shape)
    implements StatementRecorder {
  @Override
  public void check() throws SQLException {
    Table table = context.tables().hold(shape.target().name()).table();
    ProposedRows proposal = new ProposedRows(context, shape, table);
    check(proposal);
    new InsertedRowFinder(proposal, UpsertRecorder.keyed(proposal)).identity();
  }

  private static void check(ProposedRows proposal) throws SQLException {
    RowLookups probes = new RowLookups(proposal);
    KeylessChange.requireUpdatable(proposal.table);
    if (!probes.keys().stream().allMatch(RowLookups::canProbe)
        || !probes.columns().stream().allMatch(proposal::isSure)) {
      throw SqlRefusals.because(
          "the rows that it would replace in "
              + proposal.table.name()
              + " cannot be known, since the database works a unique value out; write it as an"
              + " INSERT with ON DUPLICATE KEY UPDATE");
    }
  }

  /** With the locks of its own keys too, no other transaction adds one of those meanwhile. */
  @Override
  public List<String> predictLocks() throws SQLException {
    Table table = context.tables().find(shape.target().name()).table();
    ProposedRows proposal = new ProposedRows(context, shape, table);
    List<String> names = new ArrayList<>(new RowLookups(proposal).locks());
    names.addAll(
        table.keyless()
            ? List.of()
            : StatementContext.locks(table, constants(proposal, table.key())));
    return names;
  }

  /** The values of these columns in the rows that have constants for them all. */
  private static List<Row> constants(ProposedRows proposal, List<Column> columns)
      throws SQLException {
    List<Row> rows = new ArrayList<>();
    for (int row = 0; row < proposal.size(); row++) {
      Map<String, @Nullable String> values = new HashMap<>();
      for (Column column : columns) {
        ProposedRows.Cell cell = proposal.cell(row, column);
        String constant = cell == null ? null : cell.constant();
        values.put(
            column.name(),
            column.is(Column.Trait.SERIAL) && "0".equals(constant) ? null : constant);
      }
      if (!values.containsValue(null)) {
        rows.add(new Row(values));
      }
    }
    return rows;
  }

  @Override
  public UserResult run() throws SQLException {
    boolean mayBeStale = context.local().hasRun();
    TableCache.Found found = context.tables().hold(shape.target().name());
    try (ProposedRows proposal = new ProposedRows(context, shape, found.table())) {
      UpsertRecorder.lookForNulls(proposal);
      Table table = UpsertRecorder.keyed(proposal);
      RowReader rowReader = context.access(table, table.columns());
      check(proposal);
      RowLookups probes = new RowLookups(proposal);
      InsertedRowFinder traced = new InsertedRowFinder(proposal, table);
      proposal.settle(
          Stream.concat(traced.identity().stream(), probes.columns().stream()).toList(), List.of());
      traced.prepare();
      List<SqlBuilder> conflicts = probes.conflicts();
      if (table.keyless() || (conflicts.isEmpty() && !traced.isCertain())) {
        traced.lookBefore(rowReader);
      }
      UserResult results =
          attempt(
              found,
              rowReader,
              proposal,
              traced,
              rowReader.lock(rowReader.of(table.key()).find(conflicts, "")),
              !mayBeStale);
      if (results == null) {
        results =
            attempt(
                found, rowReader, proposal, traced, rowReader.find(conflicts, " FOR UPDATE"), true);
      }
      if (results == null) {
        throw StatementContext.raced(table);
      }
      return results;
    }
  }

  /**
   * Returns null if it has been taken back.
   *
   * @param current whether the rows were looked for as they are now, and not in an older snapshot
   */
  private @Nullable UserResult attempt(
      TableCache.Found found,
      RowReader rowReader,
      ProposedRows proposal,
      InsertedRowFinder traced,
      List<Row> locked,
      boolean current)
      throws SQLException {
    Table table = rowReader.table();
    List<Row> imaged = rowReader.restorable(locked, table.columns());
    Cascades cascades = new Cascades(context, false);
    cascades.exclude(found.table(), imaged);
    cascades.deleting(found.table(), imaged);
    Savepoint mark = context.mark();
    WriteResult written = write(rowReader, proposal);
    int size = proposal.size();
    List<Row> kept = rowReader.lock(rowReader.of(table.key()).find(rowReader.byKeys(imaged), ""));
    List<Row> returned = written.rows();
    // A row may keep its key in another spelling, such as another letter case.
    List<Row> known = Stream.concat(imaged.stream(), kept.stream()).toList();
    List<Row> fresh =
        returned == null || table.keyless()
            ? traced.find(rowReader, (long) size - kept.size(), written.firstId(), known)
            : table.without(rowReader.lock(returned), known);
    // A row that is replaced by an equal one may count once, and any other counts twice.
    Set<List<@Nullable String>> old = new HashSet<>();
    imaged.forEach(row -> old.add(row.get(table.columns())));
    int equal = (int) kept.stream().filter(row -> old.contains(row.get(table.columns()))).count();
    int twice = size - fresh.size() - kept.size();
    int most = size + imaged.size() + twice;
    List<Row> keys = constants(proposal, traced.identity());
    int doubtful =
        equal + (traced.identity().isEmpty() ? 0 : keys.size() - Set.copyOf(keys).size());
    boolean counted =
        returned != null ? current : written.count() <= most && written.count() >= most - doubtful;
    if (twice < 0 || !counted || (doubtful > 0 && !fresh.isEmpty() && !current)) {
      context.takeBack(mark, written);
      return null;
    }
    List<TableImages.Edit> edits =
        edits(rowReader, imaged, Stream.concat(kept.stream(), fresh.stream()).toList());
    StatementImages effects = new StatementImages(context);
    cascades.add(
        effects, new StatementImages.Part(found, table.columns(), List.of(), edits), imaged);
    cascades.record(effects);
    return written.results();
  }

  /** MySQL's driver tells no id if the statement has replaced as many rows as it has written. */
  private WriteResult write(RowReader rowReader, ProposedRows proposal) throws SQLException {
    ProposedRows.Numbering numbering = proposal.numbering();
    BigDecimal stale =
        numbering == ProposedRows.Numbering.SOME ? lastId(rowReader) : BigDecimal.ZERO;
    WriteResult written =
        new WriteExecutor(context, rowReader.table(), shape.returning())
            .writeToTrace(proposal.head(), rowReader.table().key());
    if (numbering == ProposedRows.Numbering.NONE || written.firstId().signum() > 0) {
      return written;
    }
    BigDecimal id = lastId(rowReader);
    return id.compareTo(stale) == 0
        ? written
        : new WriteResult(written.results(), written.rows(), id);
  }

  private static BigDecimal lastId(RowReader rowReader) throws SQLException {
    return rowReader
        .query(SqlBuilder.of("SELECT LAST_INSERT_ID()"), row -> row.getBigDecimal(1))
        .get(0);
  }

  /**
   * Deletes and inserts, unless a row has kept its children. MySQL 9.6 may update a row in place,
   * where others delete it and insert another.
   */
  private static List<TableImages.Edit> edits(
      RowReader rowReader, List<Row> imaged, List<Row> after) throws SQLException {
    Table table = rowReader.table();
    if (imaged.isEmpty() || !hasChildren(rowReader, after, after)) {
      return StatementContext.edits(table, imaged, after).stream()
          .flatMap(StatementImages::split)
          .toList();
    }
    List<TableImages.Edit> edits = RekeyedRows.edits(table, imaged, after);
    List<Row> added =
        edits.stream().filter(edit -> edit.before() == null).map(TableImages.Edit::either).toList();
    if (hasChildren(rowReader, added, after)) {
      throw StatementContext.untraceable(table);
    }
    return edits;
  }

  /** Whether rows other than its own refer to these. */
  private static boolean hasChildren(RowReader rowReader, List<Row> parents, List<Row> own)
      throws SQLException {
    for (Table.Reference reference : rowReader.table().references()) {
      List<SqlBuilder> conditions = rowReader.referringTo(reference, parents);
      if (reference.child().equals(rowReader.table().name())) {
        conditions.forEach(each -> each.add(" AND NOT (").add(rowReader.among("", own)).add(")"));
      }
      if (rowReader.hasChild(reference, conditions, " FOR UPDATE")) {
        return true;
      }
    }
    return false;
  }
}
