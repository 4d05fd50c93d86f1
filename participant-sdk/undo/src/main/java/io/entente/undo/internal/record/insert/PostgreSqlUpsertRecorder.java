package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.change.Cascades;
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
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An upsert on PostgreSQL. Its condition leaves the image of each row that it meets in a setting,
 * and its RETURNING, which runs next, takes that out again.
 */
public record PostgreSqlUpsertRecorder(StatementContext context, StatementShape.Insert shape)
    implements StatementRecorder {
  private static final String SETTING = "'entente.met'";

  /**
   * What the write has done.
   *
   * @param met the rows that it has met, as they were before
   */
  private record Outcome(WriteResult written, List<TableImages.Edit> edits, List<Row> met) {
    UserResult record(UpsertTarget upsert, Cascades cascades) throws SQLException {
      upsert.record(cascades, edits, met);
      return written.results();
    }
  }

  @Override
  public void check() throws SQLException {
    new UpsertTarget(context, shape).followed();
  }

  @Override
  public List<String> predictLocks() throws SQLException {
    return UpsertTarget.foresee(context, shape);
  }

  @Override
  public UserResult run() throws SQLException {
    UpsertTarget upsert = new UpsertTarget(context, shape);
    RowReader rowReader = upsert.rowReader;
    if (upsert.followed().isEmpty()) {
      return write(upsert).record(upsert, upsert.cascades(List.of()));
    }
    // The children of a row must be imaged first, also if only the write can tell that it meets it.
    List<Row> likely = rowReader.find(new RowLookups(upsert.proposal).conflicts(), " FOR UPDATE");
    for (int attempt = 1; attempt <= UpsertTarget.MAX_ATTEMPTS; attempt++) {
      Cascades cascades = upsert.cascades(likely);
      Savepoint mark = context.mark();
      Outcome outcome = write(upsert);
      List<Row> unforeseen = rowReader.table().without(outcome.met, likely);
      if (unforeseen.isEmpty()) {
        context.local().connection.releaseSavepoint(mark);
        return outcome.record(upsert, cascades);
      }
      context.takeBack(mark, outcome.written);
      context.local().connection.releaseSavepoint(mark);
      likely = rowReader.lock(Stream.concat(likely.stream(), unforeseen.stream()).toList());
    }
    throw StatementContext.raced(rowReader.table());
  }

  private Outcome write(UpsertTarget upsert) throws SQLException {
    RowReader rowReader = upsert.rowReader;
    Table table = rowReader.table();
    SqlBuilder write =
        context
            .sql(shape.head(), upsert.clause.action())
            .add("WHERE CASE WHEN ")
            .add(
                upsert.clause.condition().isEmpty()
                    ? SqlBuilder.of("true")
                    : context.sql(upsert.clause.condition()))
            .add(
                " THEN set_config("
                    + SETTING
                    + ", "
                    + Row.encoded(
                        context.dialect(), rowReader.columns(), shape.target().qualifier() + ".")
                    + ", true) IS NOT NULL ELSE false END");
    Column image =
        Column.expression(
            "entente:met",
            "concat(current_setting("
                + SETTING
                + ", true), set_config("
                + SETTING
                + ", '', true))");
    WriteResult written =
        new WriteExecutor(context, table, shape.returning())
            .write(write, Stream.concat(rowReader.columns().stream(), Stream.of(image)).toList());
    List<Row> returned = requireNonNull(written.rows());
    if (table.triggered()) { // One may have skipped the last update, and left its image.
      rowReader.query(SqlBuilder.of("SELECT set_config(" + SETTING + ", '', true)"), row -> true);
    }
    // A trigger or a cascade may change a row after the write has returned it.
    Map<List<@Nullable String>, Row> triggered =
        (table.triggered() || !upsert.followed().isEmpty()) && !table.keyless()
            ? table.byKey(rowReader.lock(returned))
            : Map.of();
    List<Row> met = new ArrayList<>();
    List<TableImages.Edit> edits = new ArrayList<>();
    for (Row row : returned) {
      Row after = triggered.getOrDefault(table.keyOf(row), row.without(image));
      String text = requireNonNull(row.get(image));
      Row before = text.isEmpty() ? null : Row.decode(text, rowReader.columns());
      // A trigger that skips an update leaves its image to the next row.
      if (before == null
          || (table.triggered()
              && !table.keyless()
              && !table.keyOf(before).equals(table.keyOf(after))
              && rowReader.lock(List.of(before)).size() == 1)) {
        edits.add(new TableImages.Edit(null, after));
      } else {
        met.add(before);
        StatementContext.addIfChanged(before, after, edits);
      }
    }
    return new Outcome(written, edits, met);
  }
}
