package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.change.Cascades;
import io.entente.undo.internal.record.statement.RowReport;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.StatementRecorder;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.record.statement.WriteExecutor;
import io.entente.undo.internal.record.statement.WriteResult;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An upsert on MySQL, MariaDB or H2. It first images the rows that its values lead to. The write
 * then reports each row that it meets, with an image if it has none yet: such a row has just
 * appeared, or is met through a key that could not be worked out, or is one that the statement
 * itself has added.
 */
public final class UpsertRecorder implements StatementRecorder {

  private final StatementContext context;
  private final StatementShape.Insert shape;

  /**
   * The end of the write.
   *
   * @param count how often it has met a row
   * @param unforeseen those that had no image, each as it was when it was first met
   */
  private record Meetings(WriteResult written, int count, List<Row> unforeseen) {}

  public UpsertRecorder(StatementContext context, StatementShape.Insert shape) {
    this.context = context;
    this.shape = shape;
  }

  @Override
  public void check() throws SQLException {
    UpsertTarget upsert = new UpsertTarget(context, shape);
    refuseKeys();
    new InsertedRowFinder(upsert.proposal, keyed(upsert.proposal)).identity();
  }

  private void refuseKeys() throws SQLException {
    if (context.isOn(SqlSyntax.Family.H2) && context.request().keys() != null) {
      throw SqlRefusals.because("a MERGE with KEY cannot give generated keys");
    }
  }

  @Override
  public List<String> predictLocks() throws SQLException {
    return UpsertTarget.foresee(context, shape);
  }

  /**
   * A table's only unique key tells apart the rows that are met, even where other rows have NULL in
   * it. It does so for the new rows too, if each has a value there.
   */
  static Table keyed(ProposedRows proposal) throws SQLException {
    Table table = proposal.table;
    if (!table.keyless()
        || table.uniques().size() != 1
        || !table.uniques().get(0).tellsRowsApart()) {
      return table;
    }
    List<Column> columns = table.uniques().get(0).columns();
    for (Column column : columns) {
      for (int row = 0; row < proposal.size(); row++) {
        ProposedRows.Cell cell = proposal.cell(row, column);
        if (cell == null || !proposal.canKnow(column)) {
          return table;
        }
      }
    }
    return table.keyedBy(columns);
  }

  /** Runs a query ahead, where its values decide that key. */
  static void lookForNulls(ProposedRows proposal) throws SQLException {
    if (proposal.hasQuery() && proposal.table.keyless() && proposal.table.uniques().size() == 1) {
      proposal.settle(List.of(), proposal.table.uniques().get(0).columns());
    }
  }

  @Override
  public UserResult run() throws SQLException {
    UpsertTarget upsert = new UpsertTarget(context, shape);
    refuseKeys();
    lookForNulls(upsert.proposal);
    Table table = keyed(upsert.proposal);
    RowReader rowReader = context.access(table, upsert.rowReader.columns());
    try (ProposedRows proposal = upsert.proposal) {
      RowLookups probes = new RowLookups(proposal);
      InsertedRowFinder traced = new InsertedRowFinder(proposal, table);
      proposal.settle(traced.identity(), probes.columns());
      traced.prepare();
      List<SqlBuilder> conflicts = probes.conflicts();
      List<Row> likely = rowReader.of(table.key()).find(conflicts, "");
      if (table.keyless() || (conflicts.isEmpty() && !traced.isCertain())) {
        traced.lookBefore(rowReader);
      }
      for (int attempt = 1; attempt <= UpsertTarget.MAX_ATTEMPTS; attempt++) {
        List<Row> more = new ArrayList<>();
        UserResult results = attempt(upsert, rowReader, traced, rowReader.lock(likely), more);
        if (results != null) {
          return results;
        }
        likely = Stream.concat(likely.stream(), more.stream()).toList();
      }
      throw StatementContext.raced(table);
    }
  }

  /** Returns null if it has been taken back, and then gives more rows to image. */
  private @Nullable UserResult attempt(
      UpsertTarget upsert,
      RowReader rowReader,
      InsertedRowFinder traced,
      List<Row> locked,
      List<Row> more)
      throws SQLException {
    Table table = rowReader.table();
    List<Column> restored =
        upsert.found.table().keyless() ? table.columns() : table.mayChange(upsert.set);
    List<Row> imaged = rowReader.restorable(locked, restored);
    Cascades cascades = upsert.cascades(imaged);
    // An image that the write has taken lacks JSON's types, and the rows that follow it.
    boolean needsOwnImages =
        !upsert.followed().isEmpty()
            || restored.stream().anyMatch(column -> column.is(Column.Trait.TYPED_JSON));
    int size = upsert.proposal.size();
    Savepoint mark = needsOwnImages || size > 1 ? context.mark() : null;
    Meetings met =
        context.isOn(SqlSyntax.Family.H2)
            ? merge(upsert, rowReader, imaged)
            : insert(upsert, rowReader, imaged);
    List<Row> reached = Stream.concat(imaged.stream(), met.unforeseen.stream()).toList();
    Map<List<@Nullable String>, Row> now = table.byKey(rowReader.lock(reached));
    follow(rowReader, reached, now);
    UnaryOperator<Row> current = row -> requireNonNull(now.get(table.keyOf(row)));
    int inserted = size - met.count;
    if (shape.conflict()
        == StatementShape.Conflict.IGNORE) { // It may have passed over some of its rows.
      inserted = (int) Math.min(inserted, met.written.count() - counted(met, table, reached, now));
    }
    List<Row> known =
        Stream.concat(
                imaged.stream(),
                table.without(imaged.stream().map(current).toList(), imaged).stream())
            .toList();
    List<Row> found = found(rowReader, traced, met, inserted, known);
    // A row that was met unforeseen is one of its own only if the count has room for it.
    List<Row> fresh =
        found.size() == inserted
            ? found
            : table.without(found, met.unforeseen.stream().map(current).toList());
    Set<List<@Nullable String>> added = table.byKey(fresh).keySet();
    List<Row> others =
        met.unforeseen.stream()
            .filter(row -> !added.contains(table.keyOf(current.apply(row))))
            .toList();
    if (fresh.size() != inserted || (needsOwnImages && !others.isEmpty())) {
      if (mark == null || met.unforeseen.isEmpty()) {
        throw fresh.size() > inserted
            ? StatementContext.raced(table)
            : StatementContext.untraceable(table);
      }
      context.takeBack(mark, met.written);
      more.addAll(met.unforeseen);
      return null;
    }
    List<Row> before = Stream.concat(imaged.stream(), others.stream()).toList();
    List<TableImages.Edit> edits = new ArrayList<>();
    before.forEach(row -> StatementContext.addIfChanged(row, now.get(table.keyOf(row)), edits));
    fresh.forEach(row -> edits.add(new TableImages.Edit(null, row)));
    upsert.record(cascades, edits, before);
    return context.isOn(SqlSyntax.Family.H2) ? met.written.counting(size) : met.written.results();
  }

  /** The least that the rows which it has met have added to its count. */
  private static long counted(
      Meetings met, Table table, List<Row> reached, Map<List<@Nullable String>, Row> now) {
    List<Column> plain =
        table.columns().stream().filter(column -> !column.is(Column.Trait.TYPED_JSON)).toList();
    long changed =
        reached.stream()
            .filter(
                row -> !row.get(plain).equals(now.getOrDefault(table.keyOf(row), row).get(plain)))
            .count();
    return met.written.rows() == null ? 2 * changed : changed;
  }

  /** The rows that may be new. */
  private List<Row> found(
      RowReader rowReader, InsertedRowFinder traced, Meetings met, int count, List<Row> known)
      throws SQLException {
    Table table = rowReader.table();
    List<Row> returned = context.isOn(SqlSyntax.Family.H2) ? null : met.written.rows();
    return returned == null || table.keyless()
        ? traced.find(rowReader, count, met.written.firstId(), known)
        : table.without(rowReader.lock(returned), known);
  }

  /**
   * Finds the rows that have been given new keys by their other unique values, and files them under
   * the old.
   */
  private static void follow(
      RowReader rowReader, List<Row> reached, Map<List<@Nullable String>, Row> now)
      throws SQLException {
    Table table = rowReader.table();
    for (Row old : table.without(reached, now.values())) {
      List<SqlBuilder> conditions =
          table.uniques().stream()
              .filter(
                  unique -> unique.tellsRowsApart() && !old.get(unique.columns()).contains(null))
              .map(
                  unique ->
                      rowReader
                          .dialect()
                          .among(
                              unique.columns().stream().map(Column::quoted).toList(),
                              unique.columns(),
                              List.of(old)))
              .toList();
      // The database may take the new key for the old one, as in another letter case.
      List<Row> respelled = table.without(rowReader.lock(List.of(old)), reached);
      List<Row> found = respelled.isEmpty() ? rowReader.find(conditions, "") : respelled;
      if (found.size() != 1
          || (respelled.isEmpty() && now.containsKey(table.keyOf(found.get(0))))) {
        throw StatementContext.untraceable(table);
      }
      now.put(table.keyOf(old), found.get(0));
    }
  }

  /** Its first assignment reports each row that it meets. */
  private Meetings insert(UpsertTarget upsert, RowReader rowReader, List<Row> imaged)
      throws SQLException {
    RowReport report = new RowReport(rowReader, shape.target().qualifier() + ".");
    SqlBuilder entry =
        SqlBuilder.of("IF(")
            .add(rowReader.among(report.qualifier(), imaged))
            .add(", '', " + report.columns() + ")");
    SqlBuilder write =
        upsert
            .proposal
            .head()
            .add(report.begin(entry))
            .add(",")
            .add(context.sql(upsert.clause.action()));
    WriteResult written =
        new WriteExecutor(context, rowReader.table(), shape.returning())
            .writeToTrace(write, rowReader.table().key());
    List<@Nullable Row> entries = report.read();
    List<Row> unforeseen = entries.stream().flatMap(Stream::ofNullable).toList();
    return new Meetings(written, entries.size(), firstOfEach(rowReader.table(), unforeseen));
  }

  private Meetings merge(UpsertTarget upsert, RowReader rowReader, List<Row> imaged)
      throws SQLException {
    SqlBuilder write =
        SqlBuilder.of("SELECT " + Row.select(rowReader.columns(), "", 0) + " FROM OLD TABLE (")
            .add(upsert.proposal.head())
            .add(")");
    WriteResult written =
        new WriteExecutor(context, rowReader.table(), shape.returning())
            .query(write, rowReader.columns(), false);
    List<Row> met = requireNonNull(written.rows());
    return new Meetings(
        written,
        met.size(),
        rowReader.table().without(firstOfEach(rowReader.table(), met), imaged));
  }

  private static List<Row> firstOfEach(Table table, List<Row> rows) {
    Set<List<@Nullable String>> seen = new HashSet<>();
    return rows.stream().filter(row -> seen.add(table.keyOf(row))).toList();
  }
}
