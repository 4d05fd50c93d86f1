package io.entente.undo.internal.record;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.record.change.UpdateDeleteRecorder;
import io.entente.undo.internal.record.insert.CompoundRecorder;
import io.entente.undo.internal.record.insert.InsertBatchRewriter;
import io.entente.undo.internal.record.insert.InsertRecorder;
import io.entente.undo.internal.record.insert.MergeRecorder;
import io.entente.undo.internal.record.insert.PostgreSqlUpsertRecorder;
import io.entente.undo.internal.record.insert.ReplaceRecorder;
import io.entente.undo.internal.record.insert.UpsertRecorder;
import io.entente.undo.internal.record.local.ContentionException;
import io.entente.undo.internal.record.local.RecordedTransaction;
import io.entente.undo.internal.record.statement.PassThroughRecorder;
import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.record.statement.StatementRecorder;
import io.entente.undo.internal.record.statement.StatementRequest;
import io.entente.undo.internal.record.statement.UserResult;
import io.entente.undo.internal.sql.SqlParser;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a statement, or a batch of them, in a global transaction. */
public final class StatementRunner {
  private static final int MAX_ATTEMPTS = 5;

  private final RecordedTransaction local;
  private final @Nullable Enlistment global;
  private final List<StatementRecorder> works = new ArrayList<>();
  private final List<UserResult> done = new ArrayList<>();

  /** What each work stands for, if the entries of a batch have been joined. */
  private List<InsertBatchRewriter.Joined> joined = List.of();

  /** Whether the look ahead itself takes rows, through a subquery. */
  private boolean locksAhead;

  /** Whether a second run would begin with other values in its variables than the first. */
  private boolean assignsVariables;

  /** With no global transaction, it can be checked and cannot be run. */
  public StatementRunner(RecordedTransaction local, @Nullable Enlistment global) {
    this.local = local;
    this.global = global;
  }

  /**
   * Adds the statements of one text, or returns false if it can run as it is: a plain read, or a
   * statement on a table that is exempt.
   */
  public boolean add(StatementRequest request) throws SQLException {
    SqlParser parser = local.database.parser();
    List<SqlParser.Parsed> statements = parser.parse(request.sql(), request.prepared());
    // The database's own would count the queries that ran after the user's last write.
    boolean counts =
        isOnMySql() && statements.stream().anyMatch(each -> each.calls().contains("row_count"));
    Long rowCount = counts ? local.rowCount() : null;
    if (counts && statements.size() > 1) {
      throw SqlRefusals.because(
          "it asks for ROW_COUNT() among several statements; run them one by one");
    } else if (rowCount != null) {
      statements =
          parser.parse(
              parser.withRowCount(request.sql(), request.prepared(), rowCount), request.prepared());
    }
    List<StatementRecorder> added = new ArrayList<>();
    for (SqlParser.Parsed parsed : statements) {
      local.database.writers().refuse(local::look, parsed);
      assignsVariables |= parsed.assignsVariables();
      added.add(work(new StatementContext(local, global, request, parsed)));
    }
    if (rowCount == null && added.stream().allMatch(PassThroughRecorder.class::isInstance)) {
      return false;
    }
    works.addAll(added);
    return true;
  }

  /** The same for the entries of a batch. Returns false if there are some that run as they are. */
  public boolean addBatch(List<StatementRequest> orders) throws SQLException {
    joined =
        local.database.dialect().rewritesBatches()
            ? InsertBatchRewriter.join(local.database.parser(), orders)
            : List.of();
    return addEach(
        joined.isEmpty()
            ? orders
            : joined.stream().map(InsertBatchRewriter.Joined::order).toList());
  }

  private boolean addEach(List<StatementRequest> orders) throws SQLException {
    int asTheyAre = 0;
    for (StatementRequest request : orders) {
      asTheyAre += add(request) ? 0 : 1;
    }
    if (asTheyAre > 0 && asTheyAre < orders.size()) {
      throw SqlRefusals.because("a batch cannot mix writes that are undone with other statements");
    } else if (works.size() > orders.size()) {
      throw SqlRefusals.because("an entry of its batch is several statements");
    }
    return asTheyAre == 0;
  }

  /** Refuses what the texts and the tables show that it cannot undo. Reads no rows. */
  public void check() throws SQLException {
    for (StatementRecorder recorder : works) {
      recorder.check();
    }
  }

  private StatementRecorder work(StatementContext context) throws SQLException {
    StatementShape shape = context.parsed().shape();
    if (shape instanceof StatementShape.SavepointCommand command) {
      return new SavepointRecorder(context, command);
    }
    List<StatementShape.Target> tracked = new ArrayList<>();
    for (StatementShape.Target target : shape.targets()) {
      if (!local.database.exemptions().include(local::look, target)) {
        tracked.add(target);
      }
    }
    if (tracked.isEmpty()) {
      return new PassThroughRecorder(context);
    } else if (shape instanceof StatementShape.Modify modify) {
      locksAhead |= modify.filter().locks();
      return new UpdateDeleteRecorder(context, modify);
    } else if (shape instanceof StatementShape.Merge merge) {
      return new MergeRecorder(context, merge);
    } else if (shape instanceof StatementShape.Compound compound) {
      return new CompoundRecorder(context, compound, tracked);
    } else if (shape instanceof StatementShape.LockingRead read) {
      return new LockingReadRecorder(context, read, tracked);
    }
    StatementShape.Insert insert = (StatementShape.Insert) shape;
    if (insert.upsert() != null) {
      return context.isOn(SqlSyntax.Family.POSTGRESQL)
          ? new PostgreSqlUpsertRecorder(context, insert)
          : new UpsertRecorder(context, insert);
    }
    return insert.conflict() == StatementShape.Conflict.REPLACE
        ? new ReplaceRecorder(context, insert)
        : new InsertRecorder(context, insert);
  }

  private boolean isOnMySql() {
    return local.database.dialect().syntax().family() == SqlSyntax.Family.MYSQL;
  }

  /** The results of the statements that have run, and that no rollback has taken back. */
  public List<UserResult> done() {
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
    List<String> awaited =
        mayRunOptimistically(first) ? runOptimistically(commits, false) : List.of();
    if (awaited != null) {
      runWithLocks(awaited, first, commits);
    }
  }

  private boolean mayRunOptimistically(boolean first) {
    return first && works.size() == 1 && !assignsVariables;
  }

  private void runWithLocks(List<String> known, boolean first, boolean commits)
      throws SQLException {
    boolean alone = mayRunOptimistically(first);
    List<String> awaited = known;
    for (int attempt = 1; ; attempt++) {
      try {
        if (awaitLocks(awaited, first)
            && alone
            && attempt == 1
            && runOptimisticallyWithLocks(commits)) {
          return;
        }
        runAll();
        if (first) {
          finish(commits);
        }
        return;
      } catch (ContentionException e) {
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
    for (StatementRecorder recorder : works) {
      needed.addAll(recorder.predictLocks());
    }
    if (first && locksAhead) {
      local.rollback(); // Or it would wait with those rows.
    } else if (first) {
      dropSnapshot();
    }
    local.await(requireNonNull(global), needed, !first);
    return !needed.isEmpty();
  }

  /**
   * Others wait for its locks too, and an optimistic run is the shortest. Returns whether it has
   * run.
   */
  private boolean runOptimisticallyWithLocks(boolean commits) throws SQLException {
    List<String> more = runOptimistically(commits, true);
    if (more != null) {
      dropSnapshot();
      local.await(requireNonNull(global), more, false);
    }
    return more == null;
  }

  private void runAll() throws SQLException {
    local.use();
    for (int i = 0; i < works.size(); i++) {
      UserResult results = works.get(i).run();
      done.addAll(
          joined.isEmpty()
              ? List.of(results)
              : InsertBatchRewriter.split(results, joined.get(i).entries()));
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
  private @Nullable List<String> runOptimistically(boolean commits, boolean locked)
      throws SQLException {
    StatementRecorder recorder = works.get(0);
    boolean written = false;
    try {
      UserResult results = recorder.runOptimistically(locked);
      if (results == null) {
        return List.of();
      }
      written = true;
      done.add(results);
      local.use();
      local.noteRun();
      finish(commits);
      if (!locked) {
        recorder.noteOptimisticRun(true);
      }
      return null;
    } catch (SQLException e) {
      discard();
      // Any error of the statement's may be due to a row that another will undo. A timeout is not.
      if (!(e instanceof ContentionException)
          && (written || String.valueOf(e.getSQLState()).matches("(08|40000|57).*"))) {
        local.setUnrecorded(true);
        local.failed(e);
        throw e;
      }
      recorder.noteOptimisticRun(false);
      local.rollback();
      return e instanceof ContentionException contention && contention.awaited != null
          ? contention.awaited
          : List.of();
    } catch (RuntimeException | Error e) {
      local.failed(e);
      throw e;
    }
  }

  private void discard() throws SQLException {
    for (UserResult results : done) {
      results.statement().close();
    }
    done.clear();
  }
}
