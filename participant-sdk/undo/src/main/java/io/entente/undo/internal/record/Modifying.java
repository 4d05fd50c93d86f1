package io.entente.undo.internal.record;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.image.Change;
import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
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
final class Modifying implements Work {
  private final Context context;
  private final Shape.Modify shape;
  private final Selection selection;
  private Catalog.@Nullable Guess guess;
  private boolean foundNothing;

  Modifying(Context context, Shape.Modify shape) {
    this.context = context;
    this.shape = shape;
    selection = new Selection(context, shape);
  }

  @Override
  public void check() throws SQLException {
    for (Shape.Target target : selection.targets()) {
      change(target, context.tables().hold(target.name())).check();
    }
  }

  private TableChange change(Shape.Target target, Catalog.Found found) throws SQLException {
    return found.table().keyless()
        ? new KeylessChange(selection, target, found)
        : new KeyedChange(selection, target, found);
  }

  @Override
  public List<String> foresee() throws SQLException {
    List<String> names = new ArrayList<>();
    for (Shape.Target target : selection.targets()) {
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
          context.locksOrNamed(Context.locks(table, rows), table, shape.filter().equalities()));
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
  public Results run() throws SQLException {
    List<TableChange> changes = new ArrayList<>();
    for (Shape.Target target : selection.targets()) {
      TableChange change;
      do {
        change = change(target, context.tables().find(target.name()));
        change.before = selection.lock(target, change.access);
      } while (!change.table.equals(context.tables().hold(target.name()).table()));
      changes.add(change);
    }
    return write(changes);
  }

  @Override
  public @Nullable Results runBoldly(boolean locked) throws SQLException {
    Shape.Target target = shape.targets().get(0);
    Catalog.Guess used =
        shape.join() != null ? null : context.local().database.catalog().guess(target.name());
    if (used == null
        || foundNothing
        || selection.takesWhole(used.found.table())
        || !(locked || used.isWorthTrying())) {
      return null;
    }
    guess = used;
    TableChange change = change(target, used.found);
    BoldChange bold = new BoldChange(change, target, used);
    Results results;
    if (bold.fitsOneStatement()) {
      results = bold.write();
    } else {
      bold.lock();
      results = change.before.isEmpty() ? null : write(List.of(change));
    }
    foundNothing = results == null; // Its row may be one that another has changed.
    return results;
  }

  @Override
  public void noteBoldRun(boolean succeeded) {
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
      change.before = selection.limitedTo(wanted).lock(shape.targets().get(0), change.access);
      cascades = prepare(List.of(change));
    }
    return cascades;
  }

  private Results write(List<TableChange> changes) throws SQLException {
    TableChange first = changes.get(0);
    Cascades cascades = prepare(changes);
    // MySQL cascades row by row, so what such a delete does depends on how it finds its rows.
    boolean keepsPlan = cascades.overlap() > 0 && shape.join() == null && mayKeepCondition();
    if (keepsPlan && selection.isLimited()) {
      cascades = widen(first, cascades);
    }
    List<Sql> guards = new ArrayList<>();
    for (TableChange change : changes) {
      Sql among = change.access.among(change.qualifier, change.before);
      // An outer join writes one table also where it finds no row of another.
      guards.add(
          changes.size() == 1
              ? among
              : Sql.of("(")
                  .add(among)
                  .add(
                      " OR "
                          + change.qualifier
                          + change.table.key().get(0).quoted()
                          + " IS NULL)"));
    }
    Sql guard = Sql.join(" AND ", guards);
    // No index can serve a guard that is inside a function.
    Written written =
        send(
            first,
            keepsPlan
                ? restricted(first, Sql.of("IF(").add(guard).add(", 1, 0)"), true)
                : restricted(first, guard, false));
    Effects effects = new Effects(context);
    Set<List<Object>> recorded = new HashSet<>(); // A row may be reached by two aliases.
    for (TableChange change : changes) {
      Function<Change.Edit, List<Object>> id =
          edit ->
              List.of(
                  change.table.name(), change.table.keyOf(edit.either()), edit.before() == null);
      List<Change.Edit> edits =
          change.edits(written, changes.size() == 1).stream()
              .filter(edit -> recorded.isEmpty() || !recorded.contains(id.apply(edit)))
              .toList();
      if (changes.size() > 1) {
        edits.stream().map(id).forEach(recorded::add);
      }
      // A row that a delete has passed over may still have been changed by one of its cascades.
      Map<Boolean, List<Change.Edit>> cascaded =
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

  private Written send(TableChange first, Sql write) throws SQLException {
    Sending sending = new Sending(context, first.table, shape.returning());
    // MariaDB gives no result set for a DELETE whose condition is plainly false.
    if (first.before.isEmpty()
        && !shape.returning().isEmpty()
        && context.isOn(Syntax.Family.MYSQL)
        && context.dialect().returnsRows(shape)) {
      Sql none = selection.from(context.sql(shape.returning()), false).add(" WHERE 1 = 0");
      return sending.query(none, List.of(), false);
    }
    return sending.write(write, shape.deletes() ? List.of() : first.access.columns());
  }

  /**
   * The user's condition stays where keys cannot take its place. On MySQL it also stays where it
   * may, since only a write fails on a comparison that a query merely warns of.
   */
  private Sql restricted(TableChange first, Sql guard, boolean keepsPlan) throws SQLException {
    Shape.Filter filter = shape.filter();
    boolean whole =
        keepsPlan
            || shape.join() != null
            || first.table.keyless()
            || selection.takesWhole(first.table);
    Sql write =
        context
            .sql(shape.head())
            .add(first.moreAssignments())
            .add(
                Selection.where(
                    whole || mayKeepCondition()
                        ? context.sql(filter.condition().plain())
                        : new Sql(),
                    guard))
            .add(context.sql(filter.order()));
    if (whole) {
      return write.add(context.sql(filter.limit()));
    }
    // MySQL's safe-update mode wants a key or a limit, and the user's statement may have had
    // either.
    boolean limits =
        context.isOn(Syntax.Family.MYSQL)
            && !(filter.condition().isEmpty() && filter.limit().isEmpty());
    return write.add(limits ? " LIMIT " + Access.MAX_ROWS : "");
  }

  private boolean mayKeepCondition() {
    return context.isOn(Syntax.Family.MYSQL)
        && shape.filter().repeatable()
        && !shape.filter().locks()
        && !context.local().database.writers().hasFunctionAmong(context.parsed().calls());
  }
}
