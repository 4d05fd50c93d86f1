package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.change.Cascades;
import io.entente.undo.internal.record.change.KeylessChange;
import io.entente.undo.internal.record.change.StatementImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the databases' upserts share: the columns that one sets, and the rows that it is likely to
 * meet.
 */
final class UpsertTarget {
  /** How often one may be taken back to image more rows. */
  static final int MAX_ATTEMPTS = 5;

  private static final Pattern PROPOSED =
      Pattern.compile(
          "(?i)VALUES?\\s*\\(\\s*[`\"]?([^`\"]+?)[`\"]?\\s*\\)|\\S+\\.[`\"]?([^`\"]+)[`\"]?");

  final StatementContext context;
  final TableCache.Found found;
  final ProposedRows proposal;
  final StatementShape.Upsert clause;
  final List<Column> set;

  /** Reads the columns of its images. */
  final RowReader rowReader;

  UpsertTarget(StatementContext context, StatementShape.Insert shape) throws SQLException {
    this.context = context;
    found = context.tables().hold(shape.target().name());
    Table table = found.table();
    KeylessChange.requireUpdatable(table);
    proposal = new ProposedRows(context, shape, table);
    clause = requireNonNull(shape.upsert());
    set =
        clause.action().isEmpty()
            ? proposal.listed
            : StatementContext.columns(table, clause.assignments());
    rowReader =
        context.access(
            table, table.imageFor(Stream.concat(set.stream(), proposal.listed.stream()).toList()));
  }

  /**
   * Only a first statement can run again, so a later one also waits for the keys that it would add.
   */
  static List<String> foresee(StatementContext context, StatementShape.Insert shape)
      throws SQLException {
    RowLookups probes =
        new RowLookups(
            new ProposedRows(context, shape, context.tables().find(shape.target().name()).table())
                .ahead());
    List<String> met = probes.locks();
    return met.isEmpty() && context.local().isUsed() && shape.rows().size() == 1
        ? probes.locksOfNewRow()
        : met;
  }

  /** The columns that it may change, and that other rows follow. */
  List<Column> followed() {
    return IntStream.range(0, set.size())
        .filter(i -> clause.assignments().isEmpty() || !clause.assignments().get(i).toItself())
        .mapToObj(set::get)
        .filter(column -> Cascades.follow(found.table(), column))
        .toList();
  }

  /** Images what foreign keys may do when these rows are met. */
  Cascades cascades(List<Row> met) throws SQLException {
    Cascades cascades = new Cascades(context, false);
    cascades.exclude(found.table(), met);
    for (Column column : followed()) {
      Set<@Nullable String> same = new HashSet<>();
      for (int row = 0; row < proposal.size() && takesProposed(column); row++) {
        ProposedRows.Cell cell = proposal.cell(row, column);
        same.addAll(Stream.ofNullable(cell == null ? null : cell.constant()).toList());
      }
      // Through another key or another spelling, a row may be met by other values than its own.
      if (proposal.size() > 1
          && (!found.table().uniques().isEmpty() || column.is(Column.Trait.CASELESS))) {
        same.clear();
      }
      cascades.updating(
          found.table(),
          met.stream().filter(row -> !same.contains(row.get(column))).toList(),
          List.of(column));
    }
    return cascades;
  }

  /** Mappers set even the key to its proposed value, which it usually has already. */
  private boolean takesProposed(Column column) {
    StatementShape.Value value =
        clause.assignments().isEmpty()
            ? null
            : clause.assignments().get(set.indexOf(column)).value();
    Matcher parts = PROPOSED.matcher(value == null ? "" : value.text().text());
    return clause.assignments().isEmpty()
        || (parts.matches()
            && column.name().equalsIgnoreCase(requireNonNullElse(parts.group(1), parts.group(2))));
  }

  void record(Cascades cascades, List<TableImages.Edit> edits, List<Row> met) throws SQLException {
    StatementImages effects = new StatementImages(context);
    cascades.add(effects, new StatementImages.Part(found, rowReader.columns(), set, edits), met);
    cascades.record(effects);
  }
}
