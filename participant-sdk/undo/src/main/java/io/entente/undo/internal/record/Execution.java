package io.entente.undo.internal.record;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.sql.Parser;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a statement, or a batch of them, in a global transaction. */
public final class Execution {
  private static final int MAX_ATTEMPTS = 5;

  private final Local local;
  private final @Nullable Enlistment global;
  private final List<Work> works = new ArrayList<>();
  private final List<Results> done = new ArrayList<>();

  /** What each work stands for, if the entries of a batch have been joined. */
  private List<Rewriting.Joined> joined = List.of();

  /** Whether the look ahead itself takes rows, through a subquery. */
  private boolean locksAhead;

  /** Whether a second run would begin with other values in its variables than the first. */
  private boolean assignsVariables;

  /** With no global transaction, it can be checked and cannot be run. */
  public Execution(Local local, @Nullable Enlistment global) {
    this.local = local;
    this.global = global;
  }

  /**
   * Adds the statements of one text, or returns false if it can run as it is: a plain read, or a
   * statement on a table that is exempt.
   */
  public boolean add(Order order) throws SQLException {
    Parser parser = local.database.parser();
    List<Parser.Parsed> statements = parser.parse(order.sql(), order.prepared());
    // The database's own would count the queries that ran after the user's last write.
    boolean counts =
        isOnMySql() && statements.stream().anyMatch(each -> each.calls().contains("row_count"));
    Long rowCount = counts ? local.rowCount() : null;
    if (counts && statements.size() > 1) {
      throw Refusal.because(
          "it asks for ROW_COUNT() among several statements; run them one by one");
    } else if (rowCount != null) {
      statements =
          parser.parse(
              parser.withRowCount(order.sql(), order.prepared(), rowCount), order.prepared());
    }
    List<Work> added = new ArrayList<>();
    for (Parser.Parsed parsed : statements) {
      local.database.writers().refuse(local::look, parsed);
      assignsVariables |= parsed.assignsVariables();
      added.add(work(new Context(local, global, order, parsed)));
    }
    if (rowCount == null && added.stream().allMatch(Unrecorded.class::isInstance)) {
      return false;
    }
    works.addAll(added);
    return true;
  }

  /** The same for the entries of a batch. Returns false if there are some that run as they are. */
  public boolean addBatch(List<Order> orders) throws SQLException {
    joined =
        local.database.dialect().rewritesBatches()
            ? Rewriting.join(local.database.parser(), orders)
            : List.of();
    return addEach(
        joined.isEmpty() ? orders : joined.stream().map(Rewriting.Joined::order).toList());
  }

  private boolean addEach(List<Order> orders) throws SQLException {
    int asTheyAre = 0;
    for (Order order : orders) {
      asTheyAre += add(order) ? 0 : 1;
    }
    if (asTheyAre > 0 && asTheyAre < orders.size()) {
      throw Refusal.because("a batch cannot mix writes that are undone with other statements");
    } else if (works.size() > orders.size()) {
      throw Refusal.because("an entry of its batch is several statements");
    }
    return asTheyAre == 0;
  }

  /** Refuses what the texts and the tables show that it cannot undo. Reads no rows. */
  public void check() throws SQLException {
    for (Work work : works) {
      work.check();
    }
  }

  private Work work(Context context) throws SQLException {
    Shape shape = context.parsed().shape();
    if (shape instanceof Shape.SavepointCommand command) {
      return new SavepointWork(context, command);
    }
    List<Shape.Target> tracked = new ArrayList<>();
    for (Shape.Target target : shape.targets()) {
      if (!local.database.exemptions().include(local::look, target)) {
        tracked.add(target);
      }
    }
    if (tracked.isEmpty()) {
      return new Unrecorded(context);
    } else if (shape instanceof Shape.Modify modify) {
      locksAhead |= modify.filter().locks();
      return new Modifying(context, modify);
    } else if (shape instanceof Shape.Merge merge) {
      return new Merging(context, merge);
    } else if (shape instanceof Shape.Compound compound) {
      return new Compounding(context, compound, tracked);
    } else if (shape instanceof Shape.LockingRead read) {
      return new Locking(context, read, tracked);
    }
    Shape.Insert insert = (Shape.Insert) shape;
    if (insert.upsert() != null) {
      return context.isOn(Syntax.Family.POSTGRESQL)
          ? new PostgreSqlUpserting(context, insert)
          : new Upserting(context, insert);
    }
    return insert.conflict() == Shape.Conflict.REPLACE
        ? new Replacing(context, insert)
        : new Inserting(context, insert);
  }

  private boolean isOnMySql() {
    return local.database.dialect().syntax().family() == Syntax.Family.MYSQL;
  }

  /** The results of the statements that have run, and that no rollback has taken back. */
  public List<Results> done() {
    return done;
  }

  /** With auto-commit, all of them are one local transaction. */
  public void run() throws SQLException {
    local.setRowCount(null);
    runInTransaction();
    local.setRowCount(done.isEmpty() ? null : done.get(done.size() - 1).count());
  }

  private void runInTransaction() throws SQLException {
    Connection connection = local.connection;
    if (!connection.getAutoCommit()) {
      runAgainIfFirst(false);
      return;
    }
    local.reset();
    connection.setAutoCommit(false);
    try {
      runAgainIfFirst(true);
    } catch (SQLException | RuntimeException | Error e) {
      discard();
      connection.setAutoCommit(false); // A driver may have noted a change that has failed.
      connection.rollback(); // If this fails, turning auto-commit on would commit.
      connection.setAutoCommit(true);
      throw e;
    } finally {
      local.reset();
    }
  }

  /**
   * A local transaction that has done nothing else can let go of its rows, wait, and start again.
   */
  private void runAgainIfFirst(boolean commits) throws SQLException {
    boolean first = !local.isUsed();
    if (first) {
      dropSnapshot();
    }
    List<String> awaited = mayRunBoldly(first) ? runBoldly(commits, false) : List.of();
    if (awaited != null) {
      runWithLocks(awaited, first, commits);
    }
  }

  private boolean mayRunBoldly(boolean first) {
    return first && works.size() == 1 && !assignsVariables;
  }

  private void runWithLocks(List<String> known, boolean first, boolean commits)
      throws SQLException {
    boolean alone = mayRunBoldly(first);
    List<String> awaited = known;
    for (int attempt = 1; ; attempt++) {
      try {
        if (awaitLocks(awaited, first) && alone && attempt == 1 && runBoldlyWithLocks(commits)) {
          return;
        }
        runAll();
        if (first) {
          finish(commits);
        }
        return;
      } catch (Contention e) {
        discard();
        if (!first || assignsVariables || e.awaited == null || attempt == MAX_ATTEMPTS) {
          local.failed(e);
          throw e;
        }
        awaited = e.awaited;
        local.rollback();
      } catch (SQLException | RuntimeException | Error e) {
        local.failed(e);
        throw e;
      }
    }
  }

  /** Returns whether it has asked for any. */
  private boolean awaitLocks(List<String> awaited, boolean first) throws SQLException {
    List<String> needed = new ArrayList<>(awaited);
    for (Work work : works) {
      needed.addAll(work.foresee());
    }
    if (first && locksAhead) {
      local.rollback(); // Or it would wait with those rows.
    } else if (first) {
      dropSnapshot();
    }
    local.await(requireNonNull(global), needed, !first);
    return !needed.isEmpty();
  }

  /** Others wait for its locks too, and a bold run is the shortest. Returns whether it has run. */
  private boolean runBoldlyWithLocks(boolean commits) throws SQLException {
    List<String> more = runBoldly(commits, true);
    if (more != null) {
      dropSnapshot();
      local.await(requireNonNull(global), more, false);
    }
    return more == null;
  }

  private void runAll() throws SQLException {
    local.use();
    for (int i = 0; i < works.size(); i++) {
      Results results = works.get(i).run();
      done.addAll(
          joined.isEmpty() ? List.of(results) : Rewriting.split(results, joined.get(i).entries()));
      local.noteRun();
    }
  }

  /** On MySQL the first plain read fixes the snapshot, which must not be from before a wait. */
  private void dropSnapshot() throws SQLException {
    if (isOnMySql() && local.hasLooked()) {
      local.rollback();
    }
  }

  /** Takes the locks that are owed, while a refusal can still lead to another attempt. */
  private void finish(boolean commits) throws SQLException {
    if (commits) {
      local.commit(true);
    } else {
      local.lockOwed();
    }
  }

  /**
   * Most statements meet no other transaction, and can save the look ahead. Returns null if this
   * one has run, and otherwise the locks that were in its way.
   */
  private @Nullable List<String> runBoldly(boolean commits, boolean locked) throws SQLException {
    Work work = works.get(0);
    boolean written = false;
    try {
      Results results = work.runBoldly(locked);
      if (results == null) {
        return List.of();
      }
      written = true;
      done.add(results);
      local.use();
      local.noteRun();
      finish(commits);
      if (!locked) {
        work.noteBoldRun(true);
      }
      return null;
    } catch (SQLException e) {
      discard();
      // Any error of the statement's may be due to a row that another will undo. A timeout is not.
      if (!(e instanceof Contention)
          && (written || String.valueOf(e.getSQLState()).matches("(08|40000|57).*"))) {
        local.setUnrecorded(true);
        local.failed(e);
        throw e;
      }
      work.noteBoldRun(false);
      local.rollback();
      return e instanceof Contention contention && contention.awaited != null
          ? contention.awaited
          : List.of();
    } catch (RuntimeException | Error e) {
      local.failed(e);
      throw e;
    }
  }

  private void discard() throws SQLException {
    for (Results results : done) {
      results.statement().close();
    }
    done.clear();
  }
}
