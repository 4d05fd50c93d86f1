package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.change.Cascades;
import io.entente.undo.internal.record.change.ParentsFirstSorter;
import io.entente.undo.internal.record.change.StatementImages;
import io.entente.undo.internal.record.local.ContentionException;
import io.entente.undo.internal.record.statement.PassThroughRecorder;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.StatementRecorder;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.record.statement.WriteExecutor;
import io.entente.undo.internal.record.statement.WriteResult;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.StatementShape;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement with writes inside its WITH clause, on PostgreSQL. Only running it shows which rows
 * they meet. So unless it needs no images, it runs, is taken back, and runs again once those rows
 * are locked. The inner writes leave their rows in a setting.
 */
public record CompoundRecorder(
    StatementContext context, StatementShape.Compound shape, List<StatementShape.Target> tracked)
    implements StatementRecorder {
  private static final String SETTING = "'entente.written'";

  /** Workers that claim rows with SKIP LOCKED take one another's between two runs. */
  private static final int MAX_ATTEMPTS = 30;

  @Override
  public void check() throws SQLException {
    writes();
  }

  @Override
  public List<String> predictLocks() throws SQLException {
    List<String> names = new ArrayList<>();
    for (StatementShape.Member member : members()) {
      if (member.shape() instanceof StatementShape.Insert insert
          && (insert.conflict() == StatementShape.Conflict.IGNORE || insert.upsert() != null)) {
        names.addAll(UpsertTarget.foresee(context, insert));
      } else if (member.shape() instanceof StatementShape.Modify modify) {
        Table table = context.tables().find(modify.targets().get(0).name()).table();
        names.addAll(context.locksOrNamed(List.of(), table, modify.filter().equalities()));
      }
    }
    return names;
  }

  /** Those whose writes must be undone. */
  private List<StatementShape.Member> members() {
    return Stream.concat(shape.members().stream(), Stream.of(shape.main()))
        .filter(member -> member.shape().targets().stream().anyMatch(tracked::contains))
        .toList();
  }

  private List<InnerWrite> writes() throws SQLException {
    List<InnerWrite> writes = new ArrayList<>();
    for (StatementShape.Member member : members()) {
      writes.add(new InnerWrite(context, member));
    }
    return writes;
  }

  @Override
  public UserResult run() throws SQLException {
    List<InnerWrite> writes = writes();
    SqlBuilder with = with(writes);
    Cascades cascades = new Cascades(context, false);
    boolean mayCascade =
        writes.stream().anyMatch(write -> write.deletes && Cascades.followDeletes(write.table()));
    for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      Savepoint mark = context.mark();
      WriteResult written = write(with, writes);
      if (writes.stream()
          .allMatch(write -> mayCascade ? write.metOnlyImaged() : write.wasForeseen())) {
        context.local().connection.releaseSavepoint(mark);
        record(writes, cascades);
        return written.results();
      }
      context.takeBack(mark, written);
      context.local().connection.releaseSavepoint(mark);
      context
          .local()
          .await(
              context.global(),
              writes.stream().flatMap(write -> write.locks().stream()).toList(),
              true);
      cascades = new Cascades(context, false);
      for (InnerWrite write : writes) {
        write.image(cascades);
      }
      for (InnerWrite write : writes) {
        write.follow(cascades);
      }
    }
    throw new ContentionException("its writes meet other rows each time that it runs", null);
  }

  /** The clause, in which each write gives its rows as well. */
  private SqlBuilder with(List<InnerWrite> writes) throws SQLException {
    List<SqlBuilder> members = new ArrayList<>();
    List<String> reports = new ArrayList<>(List.of("''"));
    for (StatementShape.Member member : shape.members()) {
      InnerWrite write =
          writes.stream().filter(each -> each.member.equals(member)).findAny().orElse(null);
      if (write == null) {
        members.add(context.sql(member.whole()));
      } else {
        String name = "entente_write_" + reports.size();
        members.add(reporting(write, name));
        // The database runs the writes that nothing reads from the last to the first.
        reports.add(1, "(SELECT coalesce(string_agg(entente_row, ';'), '') FROM " + name + ")");
      }
    }
    // Only a write runs although nothing reads it. This one has no rows.
    members.add(
        SqlBuilder.of(
            "entente_report AS (INSERT INTO "
                + context.local().database.imageTable().table()
                + " (began) SELECT 0 WHERE set_config("
                + SETTING
                + ", concat_ws('|', "
                + String.join(", ", reports)
                + "), true) IS NULL)"));
    return context.sql(shape.opening()).add(SqlBuilder.join(", ", members));
  }

  /** The write under another name, and under its own a query for the columns that it had. */
  private SqlBuilder reporting(InnerWrite write, String name) throws SQLException {
    StatementShape.Member member = write.member;
    List<String> labels = member.returning().isEmpty() ? List.of() : labels(member);
    List<String> columns = IntStream.range(0, labels.size()).mapToObj(i -> "c" + i).toList();
    SqlBuilder sql =
        SqlBuilder.of(
                name
                    + columns.stream()
                        .map(column -> ", " + column)
                        .collect(Collectors.joining("", " (entente_row", ") AS (")))
            .add(context.sql(member.write()))
            .add(
                "RETURNING "
                    + Row.encoded(
                        context.dialect(),
                        write.reported(),
                        member.shape().targets().get(0).qualifier() + "."));
    return labels.isEmpty()
        ? sql.add(")")
        : sql.add(",")
            .add(context.sql(member.returning()))
            .add(
                "), "
                    + member.name()
                    + " ("
                    + String.join(", ", labels)
                    + ") AS (SELECT "
                    + String.join(", ", columns)
                    + " FROM "
                    + name
                    + ")");
  }

  /** Has the database describe a member's columns, which runs nothing. */
  private List<String> labels(StatementShape.Member member) throws SQLException {
    List<SqlBuilder> members = new ArrayList<>();
    for (StatementShape.Member each : shape.members()) {
      members.add(context.sql(each.whole()));
    }
    SqlBuilder query =
        context
            .sql(shape.opening())
            .add(SqlBuilder.join(", ", members))
            .add("SELECT * FROM " + member.name());
    try (PreparedStatement statement =
        context.setUp(context.local().connection.prepareStatement(query.text()), query)) {
      ResultSetMetaData columns = statement.getMetaData();
      List<String> labels = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        labels.add(context.dialect().quote(columns.getColumnLabel(i)));
      }
      return labels;
    }
  }

  private WriteResult write(SqlBuilder with, List<InnerWrite> writes) throws SQLException {
    StatementShape.Member main = shape.main();
    InnerWrite last = writes.get(writes.size() - 1);
    SqlBuilder sql =
        new SqlBuilder()
            .add(with)
            .add(context.sql(last.member.equals(main) ? main.write() : main.whole()));
    WriteResult written;
    if (last.member.equals(main)) {
      written =
          new WriteExecutor(
                  context.about(main.shape(), main.whole()), last.table(), main.returning())
              .write(sql, last.reported());
      last.take(requireNonNull(written.rows()));
    } else {
      written = new WriteResult(PassThroughRecorder.run(context, sql), null, BigDecimal.ZERO);
      context.local().setUnrecorded(true);
    }
    String report =
        last.rowReader
            .query(
                SqlBuilder.of(
                    "SELECT current_setting("
                        + SETTING
                        + "), set_config("
                        + SETTING
                        + ", '', true)"),
                row -> row.getString(1))
            .get(0);
    String[] reports = report.split("\\|", -1);
    for (int i = 1; i < reports.length; i++) {
      InnerWrite write = writes.get(reports.length - 1 - i);
      String[] texts = reports[i].isEmpty() ? new String[0] : reports[i].split(";", -1);
      WriteExecutor.requireFew(texts.length);
      List<Column> columns = write.reported();
      List<Row> rows = new ArrayList<>();
      for (String text : texts) {
        rows.add(Row.decode(text, columns));
      }
      write.take(rows);
    }
    return written;
  }

  /**
   * An undo first tries the usual order: the deleted rows come back, the updated ones can then
   * refer to them again, and the new rows go last.
   */
  private void record(List<InnerWrite> writes, Cascades cascades) throws SQLException {
    List<StatementImages.Part> inserts = new ArrayList<>();
    for (InnerWrite write : writes) {
      inserts.add(write.inserts());
    }
    int group = context.local().nextGroup();
    StatementImages effects = new StatementImages(context, group);
    for (InnerWrite write : writes) {
      StatementImages.Part part = write.changes();
      if (write.deletes) {
        effects.add(withReplacements(part, inserts), write.met());
      } else {
        effects.addCascaded(part, write.met());
      }
    }
    inserts.removeIf(part -> part.edits().isEmpty());
    StatementImages added = new StatementImages(context, group);
    new ParentsFirstSorter(inserts, false).parts().forEach(part -> added.add(part, List.of()));
    added.record();
    context.local().setUnrecorded(true);
    cascades.record(effects);
  }

  /** Moves the new rows that have the keys of deleted ones among the deletes, as updates. */
  private static StatementImages.Part withReplacements(
      StatementImages.Part deletes, List<StatementImages.Part> inserts) {
    Table table = deletes.table();
    List<Row> gone = deletes.edits().stream().map(TableImages.Edit::either).toList();
    Set<List<@Nullable String>> keys = table.keyless() ? Set.of() : table.byKey(gone).keySet();
    List<Row> back = new ArrayList<>();
    for (StatementImages.Part part : inserts) {
      if (part.table().name().equals(table.name())) {
        Predicate<TableImages.Edit> replaces = edit -> keys.contains(table.keyOf(edit.either()));
        part.edits().stream().filter(replaces).map(TableImages.Edit::either).forEach(back::add);
        part.edits().removeIf(replaces);
      }
    }
    return new StatementImages.Part(
        deletes.found(),
        deletes.columns(),
        table.columns(),
        StatementContext.edits(table, gone, back));
  }
}
