package io.entente.undo.internal.record.change;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.StatementRecorder;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.record.statement.WriteExecutor;
import io.entente.undo.internal.record.statement.WriteResult;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE or a DELETE. Its condition picks the rows for the image, and the write then goes by
 * their keys, so it cannot reach a row that has begun to match in between.
 */
public final class UpdateDeleteRecorder implements StatementRecorder {
  private final StatementContext context;
  private final StatementShape.Modify shape;
  private final TargetRowQueries selection;
  private TableCache.@Nullable Guess guess;
  private boolean foundNothing;

  public UpdateDeleteRecorder(StatementContext context, StatementShape.Modify shape) {
    this.context = context;
    this.shape = shape;
    selection = new TargetRowQueries(context, shape);
  }

  @Override
  public void check() throws SQLException {
    for (StatementShape.Target target : selection.targets()) {
      change(target, context.tables().hold(target.name())).check();
    }
  }

  private TableChange change(StatementShape.Target target, TableCache.Found found)
      throws SQLException {
    return found.table().keyless()
        ? new KeylessChange(selection, target, found)
        : new KeyedChange(selection, target, found);
  }

  @Override
  public List<String> predictLocks() throws SQLException {
    List<String> names = new ArrayList<>();
    for (StatementShape.Target target : selection.targets()) {
      Table table = context.tables().find(target.name()).table();
      if (selection.assignsVariables() && !selection.takesWhole(table)) {
        continue;
      }
      boolean cascades = shape.deletes() && Cascades.followDeletes(table);
      Row key = context.named(table, shape.filter().equalities());
      boolean known =
          key != null
              && !cascades
              && table.key().stream()
                  .allMatch(column -> column.keeps(requireNonNull(key.get(column))));
      List<Row> rows =
          known
              ? List.of()
              : selection.peek(
                  target,
                  context.access(table, cascades ? table.imageFor(List.of()) : table.key()));
      names.addAll(
          context.locksOrNamed(
              StatementContext.locks(table, rows), table, shape.filter().equalities()));
      if (cascades) {
        Cascades children = new Cascades(context, true);
        children.deleting(table, rows);
        names.addAll(children.locks());
      }
    }
    return names;
  }

  /**
   * On MySQL, asking for triggers fixes the snapshot of plain reads, so the rows are locked first.
   */
  @Override
  public UserResult run() throws SQLException {
    List<TableChange> changes = new ArrayList<>();
    for (StatementShape.Target target : selection.targets()) {
      TableChange change;
      do {
        change = change(target, context.tables().find(target.name()));
        change.before = selection.lock(target, change.rowReader);
      } while (!change.table.equals(context.tables().hold(target.name()).table()));
      changes.add(change);
    }
    return write(changes);
  }

  @Override
  public @Nullable UserResult runOptimistically(boolean locked) throws SQLException {
    StatementShape.Target target = shape.targets().get(0);
    TableCache.Guess used =
        shape.join() != null ? null : context.local().database.catalog().guess(target.name());
    if (used == null
        || foundNothing
        || selection.takesWhole(used.found.table())
        || !(locked || used.isWorthTrying())) {
      return null;
    }
    guess = used;
    TableChange change = change(target, used.found);
    OptimisticChange optimistic = new OptimisticChange(change, target, used);
    UserResult results;
    if (optimistic.fitsOneStatement()) {
      results = optimistic.write();
    } else {
      optimistic.lock();
      results = change.before.isEmpty() ? null : write(List.of(change));
    }
    foundNothing = results == null; // Its row may be one that another has changed.
    return results;
  }

  @Override
  public void noteOptimisticRun(boolean succeeded) {
    if (guess != null && succeeded) {
      guess.succeeded();
    } else if (guess != null) {
      guess.missed();
    }
  }

  private Cascades prepare(List<TableChange> changes) throws SQLException {
    Cascades cascades = new Cascades(context, false);
    changes.forEach(change -> cascades.exclude(change.table, change.before));
    for (TableChange change : changes) {
      change.check();
      change.prepare(cascades);
    }
    return cascades;
  }

  /** A row that a cascade has taken does not count towards a LIMIT, so later ones may go too. */
  private Cascades widen(TableChange change, Cascades first) throws SQLException {
    Cascades cascades = first;
    int limit = change.before.size();
    for (int wanted = limit;
        change.before.size() == wanted && wanted < limit + cascades.overlap(); ) {
      wanted = limit + cascades.overlap();
      change.before = selection.limitedTo(wanted).lock(shape.targets().get(0), change.rowReader);
      cascades = prepare(List.of(change));
    }
    return cascades;
  }

  private UserResult write(List<TableChange> changes) throws SQLException {
    TableChange first = changes.get(0);
    Cascades cascades = prepare(changes);
    // MySQL cascades row by row, so what such a delete does depends on how it finds its rows.
    boolean keepsPlan = cascades.overlap() > 0 && shape.join() == null && mayKeepCondition();
    if (keepsPlan && selection.isLimited()) {
      cascades = widen(first, cascades);
    }
    List<SqlBuilder> guards = new ArrayList<>();
    for (TableChange change : changes) {
      SqlBuilder among = change.rowReader.among(change.qualifier, change.before);
      // An outer join writes one table also where it finds no row of another.
      guards.add(
          changes.size() == 1
              ? among
              : SqlBuilder.of("(")
                  .add(among)
                  .add(
                      " OR "
                          + change.qualifier
                          + change.table.key().get(0).quoted()
                          + " IS NULL)"));
    }
    SqlBuilder guard = SqlBuilder.join(" AND ", guards);
    // No index can serve a guard that is inside a function.
    WriteResult written =
        send(
            first,
            keepsPlan
                ? restricted(first, SqlBuilder.of("IF(").add(guard).add(", 1, 0)"), true)
                : restricted(first, guard, false));
    StatementImages effects = new StatementImages(context);
    Set<List<Object>> recorded = new HashSet<>(); // A row may be reached by two aliases.
    for (TableChange change : changes) {
      Function<TableImages.Edit, List<Object>> id =
          edit ->
              List.of(
                  change.table.name(), change.table.keyOf(edit.either()), edit.before() == null);
      List<TableImages.Edit> edits =
          change.edits(written, changes.size() == 1).stream()
              .filter(edit -> recorded.isEmpty() || !recorded.contains(id.apply(edit)))
              .toList();
      if (changes.size() > 1) {
        edits.stream().map(id).forEach(recorded::add);
      }
      // A row that a delete has passed over may still have been changed by one of its cascades.
      Map<Boolean, List<TableImages.Edit>> cascaded =
          edits.stream()
              .collect(
                  Collectors.partitioningBy(
                      edit -> shape.deletes() && edit.before() != null && edit.after() != null));
      cascades.add(effects, change.part(requireNonNull(cascaded.get(false))), change.before);
      effects.addCascaded(change.part(requireNonNull(cascaded.get(true))), List.of());
    }
    cascades.record(effects);
    return written.results();
  }

  private WriteResult send(TableChange first, SqlBuilder write) throws SQLException {
    WriteExecutor writeExecutor = new WriteExecutor(context, first.table, shape.returning());
    // MariaDB gives no result set for a DELETE whose condition is plainly false.
    if (first.before.isEmpty()
        && !shape.returning().isEmpty()
        && context.isOn(SqlSyntax.Family.MYSQL)
        && context.dialect().returnsRows(shape)) {
      SqlBuilder none = selection.from(context.sql(shape.returning()), false).add(" WHERE 1 = 0");
      return writeExecutor.query(none, List.of(), false);
    }
    return writeExecutor.write(write, shape.deletes() ? List.of() : first.rowReader.columns());
  }

  /**
   * The user's condition stays where keys cannot take its place. On MySQL it also stays where it
   * may, since only a write fails on a comparison that a query merely warns of.
   */
  private SqlBuilder restricted(TableChange first, SqlBuilder guard, boolean keepsPlan)
      throws SQLException {
    StatementShape.Filter filter = shape.filter();
    boolean whole =
        keepsPlan
            || shape.join() != null
            || first.table.keyless()
            || selection.takesWhole(first.table);
    SqlBuilder write =
        context
            .sql(shape.head())
            .add(first.moreAssignments())
            .add(
                TargetRowQueries.where(
                    whole || mayKeepCondition()
                        ? context.sql(filter.condition().plain())
                        : new SqlBuilder(),
                    guard))
            .add(context.sql(filter.order()));
    if (whole) {
      return write.add(context.sql(filter.limit()));
    }
    // MySQL's safe-update mode wants a key or a limit, and the user's statement may have had
    // either.
    boolean limits =
        context.isOn(SqlSyntax.Family.MYSQL)
            && !(filter.condition().isEmpty() && filter.limit().isEmpty());
    return write.add(limits ? " LIMIT " + RowReader.MAX_ROWS : "");
  }

  private boolean mayKeepCondition() {
    return context.isOn(SqlSyntax.Family.MYSQL)
        && shape.filter().repeatable()
        && !shape.filter().locks()
        && !context.local().database.writers().hasFunctionAmong(context.parsed().calls());
  }
}
