package io.entente.undo.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What does not deadlock on the bare database does not fail in global transactions. Threads write
 * rows of their own, whose keys lie between those of the others. -Drounds=N runs more.
 */
class UndoNeighboursTest extends UndoRig {
  private static final int THREADS = 4;
  private static final int ROUNDS = Integer.getInteger("rounds", 3);

  /** Each thread has two rows in a round, and a free key after each. */
  private static final int KEYS_IN_ROUND = 4 * THREADS;

  private static final List<Integer> LEVELS =
      List.of(Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ);

  private record Job(String text, int isolation, boolean autoCommits, boolean commits) {
    void run(Connection connection) throws SQLException {
      connection.setTransactionIsolation(isolation);
      connection.setAutoCommit(autoCommits);
      UndoRig.run(connection, text.split(";"));
      connection.setAutoCommit(true);
    }
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void neighboursNeverFailAndLeaveJustTheCommittedWork(UndoDatabaseKind chosen) throws Exception {
    OwnRows work = new OwnRows(chosen);
    int phases = LEVELS.size() * work.transactions().size();
    String[] setUp = work.setUp((phases * ROUNDS + 2) * KEYS_IN_ROUND).toArray(String[]::new);
    open(chosen, setUp);
    DataSource twin = pool(chosen.fresh());
    run(twin, setUp);
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    own(threads::shutdownNow);

    List<String> failures = new ArrayList<>();
    int firstKey = KEYS_IN_ROUND;
    for (int isolation : LEVELS) {
      for (String transaction : work.transactions()) {
        List<List<Job>> jobs = new ArrayList<>();
        for (int thread = 0; thread < THREADS; thread++) {
          jobs.add(jobs(transaction, isolation, firstKey, thread));
        }
        failures.addAll(together(threads, jobs, wrapped));
        // The twin shows that the same threads do not deadlock by themselves.
        assertThat(together(threads, jobs, twin)).as("on the bare database").isEmpty();
        firstKey += ROUNDS * KEYS_IN_ROUND;
      }
    }

    assertThat(failures).isEmpty();
    try (Connection bare = twin.getConnection()) {
      for (String sql : OwnRows.QUERIES) {
        assertThat(query(sql).stream().sorted().toList())
            .as(sql)
            .isEqualTo(query(bare, sql).stream().sorted().toList());
      }
    }
    eventually().untilAsserted(() -> assertThat(locks()).isEmpty());
  }

  private static List<Job> jobs(String transaction, int isolation, int firstKey, int thread) {
    List<Job> jobs = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      int a = firstKey + round * KEYS_IN_ROUND + 2 * thread;
      int b = a + 2 * THREADS;
      String text =
          transaction
              .replace("$a", String.valueOf(a))
              .replace("$b", String.valueOf(b))
              .replace("$x", String.valueOf(a + 1))
              .replace("$y", String.valueOf(b + 1));
      jobs.add(new Job(text, isolation, round % 3 == 2, (thread + round) % 3 != 0));
    }
    return jobs;
  }

  /** Runs each list in a thread, and gives the failures. */
  private List<String> together(ExecutorService threads, List<List<Job>> jobs, DataSource source)
      throws InterruptedException, ExecutionException {
    List<Callable<List<String>>> tasks = new ArrayList<>();
    jobs.forEach(own -> tasks.add(() -> inTurn(own, source)));
    List<String> failures = new ArrayList<>();
    for (Future<List<String>> task : threads.invokeAll(tasks)) {
      failures.addAll(task.get());
    }
    return failures;
  }

  private List<String> inTurn(List<Job> jobs, DataSource source) {
    List<String> failures = new ArrayList<>();
    for (Job job : jobs) {
      try {
        if (source.equals(wrapped) && job.commits) {
          caller.inTransaction(caller.newXid(), tx -> on(wrapped, job));
        } else if (source.equals(wrapped)) {
          rollBack(job::run);
        } else if (job.commits) {
          on(source, job);
        }
      } catch (SQLException | RuntimeException e) {
        failures.add(job + ": " + e);
      }
    }
    return failures;
  }

  private static Job on(DataSource source, Job job) throws SQLException {
    try (Connection connection = source.getConnection()) {
      job.run(connection);
    }
    return job;
  }
}
