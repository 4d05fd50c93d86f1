package io.entente.benchmark.sdk;

import com.sun.management.ThreadMXBean;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.load.BankDatabase;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import io.entente.undo.JdbcUndoLog;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * What the undo log's wrapper costs outside a transaction, and how a statement's cost grows with
 * its rows.
 *
 * @param readRatio the median, over short turns, of the wrapped pool's rate over the bare one's
 */
public record UndoWrapperBenchmark(
    double readRatio, double writeRatio, List<UndoWrapperBenchmark.UpdateCost> sizes)
    implements BenchmarkResult {
  private static final int OPERATIONS_PER_TURN = 50;
  private static final int ROUNDS = 7;

  /**
   * The medians for one UPDATE of so many rows. The bytes are those that the caller's thread
   * allocates.
   */
  record UpdateCost(int rows, double statementMs, double rollbackMs, double allocatedMiB) {}

  private interface SqlOperation {
    void run(DataSource source) throws SQLException;
  }

  public static UndoWrapperBenchmark measure(
      Path folder, BankDatabase bankDatabase, int warmup, int seconds)
      throws IOException, SQLException {
    bankDatabase.reset();
    try (HikariDataSource pool = bankDatabase.configure(new HikariDataSource());
        BenchmarkServer server = new BenchmarkServer(folder, Map.of())) {
      DataSource wrapped = server.client.dataSource("bench.db", JdbcUndoLog.of(pool));
      SqlOperation write = source -> bankDatabase.transfer(source, new LongAdder());
      ratio(pool, wrapped, UndoWrapperBenchmark::read, warmup);
      double reads = ratio(pool, wrapped, UndoWrapperBenchmark::read, seconds);
      double writes = ratio(pool, wrapped, write, seconds);
      // MySQL has no LIMIT in such a subquery, and PostgreSQL has none in an UPDATE.
      IntFunction<String> update =
          rows ->
              "UPDATE demo_account SET held = 1 "
                  + (bankDatabase.isMySql()
                      ? "ORDER BY id LIMIT " + rows
                      : "WHERE id IN (SELECT id FROM demo_account ORDER BY id LIMIT " + rows + ")");
      int rounds = warmup == 0 ? 1 : ROUNDS;
      size(server.client, wrapped, update, 1000, rounds);
      return new UndoWrapperBenchmark(
          reads,
          writes,
          List.of(
              size(server.client, wrapped, update, 1000, rounds),
              size(server.client, wrapped, update, 10_000, rounds)));
    }
  }

  private static void read(DataSource source) throws SQLException {
    try (Connection connection = source.getConnection();
        PreparedStatement query =
            connection.prepareStatement("SELECT balance FROM demo_account WHERE id = ?")) {
      query.setString(1, BankDatabase.payer());
      try (ResultSet row = query.executeQuery()) {
        BenchmarkServer.expect(1, row.next() ? 1 : 0);
      }
    }
  }

  private static double ratio(
      DataSource bare, DataSource wrapped, SqlOperation operation, int seconds)
      throws SQLException {
    DoubleStream.Builder ratios = DoubleStream.builder();
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    do {
      double first = time(bare, operation);
      double both = time(wrapped, operation) + time(wrapped, operation);
      ratios.add((first + time(bare, operation)) / both);
    } while (System.nanoTime() < end);
    return AlternatingRounds.median(ratios.build());
  }

  private static double time(DataSource source, SqlOperation operation) throws SQLException {
    long start = System.nanoTime();
    for (int i = 0; i < OPERATIONS_PER_TURN; i++) {
      operation.run(source);
    }
    return (double) (System.nanoTime() - start);
  }

  private static UpdateCost size(
      Entente entente, DataSource wrapped, IntFunction<String> update, int rows, int rounds) {
    List<UpdateCost> all =
        Stream.generate(() -> once(entente, wrapped, update.apply(rows), rows))
            .limit(rounds)
            .toList();
    return new UpdateCost(
        rows,
        AlternatingRounds.median(all.stream().mapToDouble(UpdateCost::statementMs)),
        AlternatingRounds.median(all.stream().mapToDouble(UpdateCost::rollbackMs)),
        AlternatingRounds.median(all.stream().mapToDouble(UpdateCost::allocatedMiB)));
  }

  private static UpdateCost once(Entente entente, DataSource wrapped, String sql, int rows) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    String xid = entente.newXid();
    long start = System.nanoTime();
    long before = threads.getCurrentThreadAllocatedBytes();
    AtomicLong written = new AtomicLong();
    AtomicLong allocated = new AtomicLong();
    try {
      return entente.inTransaction(
          xid,
          tx -> {
            try (Connection connection = wrapped.getConnection();
                Statement update = connection.createStatement()) {
              BenchmarkServer.expect(rows, update.executeUpdate(sql));
            }
            allocated.set(threads.getCurrentThreadAllocatedBytes() - before);
            written.set(System.nanoTime());
            throw new Rejected("to be undone");
          });
    } catch (RolledBackException e) {
      if (written.get() == 0
          || !(entente.outcome(xid).orElseThrow() instanceof Outcome.RolledBack outcome
              && outcome.finished())) {
        throw e;
      }
      return new UpdateCost(
          rows,
          (double) (written.get() - start) / 1e6,
          (double) (System.nanoTime() - written.get()) / 1e6,
          (double) allocated.get() / (1 << 20));
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "outside a transaction, the wrapped pool's rate over the bare one's: %.3f for reads, %.3f"
            + " for writes%n",
        readRatio,
        writeRatio);
    for (UpdateCost size : sizes) {
      System.out.printf(
          Locale.ROOT,
          "%6d rows: %.0f ms and %.1f MiB allocated to write, %.0f ms to roll back%n",
          size.rows,
          size.statementMs,
          size.allocatedMiB,
          size.rollbackMs);
    }
  }
}
