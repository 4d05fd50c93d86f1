package io.entente.benchmark;

import com.sun.management.ThreadMXBean;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.load.Ledger;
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
record WrapperCost(double readRatio, double writeRatio, List<WrapperCost.Size> sizes)
    implements Figures {
  private static final int TURN = 50;
  private static final int ROUNDS = 7;

  /**
   * The medians for one UPDATE of so many rows. The bytes are those that the caller's thread
   * allocates.
   */
  record Size(int rows, double statementMs, double rollbackMs, double allocatedMiB) {}

  private interface Use {
    void run(DataSource source) throws SQLException;
  }

  static WrapperCost measure(Path folder, Ledger ledger, int warmup, int seconds)
      throws IOException, SQLException {
    ledger.reset();
    try (HikariDataSource pool = ledger.configure(new HikariDataSource());
        Rig rig = new Rig(folder, Map.of())) {
      DataSource wrapped = rig.client.dataSource("bench.db", JdbcUndoLog.of(pool));
      Use write = source -> ledger.transfer(source, new LongAdder());
      ratio(pool, wrapped, WrapperCost::read, warmup);
      double reads = ratio(pool, wrapped, WrapperCost::read, seconds);
      double writes = ratio(pool, wrapped, write, seconds);
      // MySQL has no LIMIT in such a subquery, and PostgreSQL has none in an UPDATE.
      IntFunction<String> update =
          rows ->
              "UPDATE demo_account SET held = 1 "
                  + (ledger.isMySql()
                      ? "ORDER BY id LIMIT " + rows
                      : "WHERE id IN (SELECT id FROM demo_account ORDER BY id LIMIT " + rows + ")");
      int rounds = warmup == 0 ? 1 : ROUNDS;
      size(rig.client, wrapped, update, 1000, rounds);
      return new WrapperCost(
          reads,
          writes,
          List.of(
              size(rig.client, wrapped, update, 1000, rounds),
              size(rig.client, wrapped, update, 10_000, rounds)));
    }
  }

  private static void read(DataSource source) throws SQLException {
    try (Connection connection = source.getConnection();
        PreparedStatement query =
            connection.prepareStatement("SELECT balance FROM demo_account WHERE id = ?")) {
      query.setString(1, Ledger.payer());
      try (ResultSet row = query.executeQuery()) {
        Rig.expect(1, row.next() ? 1 : 0);
      }
    }
  }

  private static double ratio(DataSource bare, DataSource wrapped, Use use, int seconds)
      throws SQLException {
    DoubleStream.Builder ratios = DoubleStream.builder();
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    do {
      double first = time(bare, use);
      double both = time(wrapped, use) + time(wrapped, use);
      ratios.add((first + time(bare, use)) / both);
    } while (System.nanoTime() < end);
    return Rounds.median(ratios.build());
  }

  private static double time(DataSource source, Use use) throws SQLException {
    long start = System.nanoTime();
    for (int i = 0; i < TURN; i++) {
      use.run(source);
    }
    return (double) (System.nanoTime() - start);
  }

  private static Size size(
      Entente entente, DataSource wrapped, IntFunction<String> update, int rows, int rounds) {
    List<Size> all =
        Stream.generate(() -> once(entente, wrapped, update.apply(rows), rows))
            .limit(rounds)
            .toList();
    return new Size(
        rows,
        Rounds.median(all.stream().mapToDouble(Size::statementMs)),
        Rounds.median(all.stream().mapToDouble(Size::rollbackMs)),
        Rounds.median(all.stream().mapToDouble(Size::allocatedMiB)));
  }

  private static Size once(Entente entente, DataSource wrapped, String sql, int rows) {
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
              Rig.expect(rows, update.executeUpdate(sql));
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
      return new Size(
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
        "outside a transaction, the wrapped pool's rate over the bare one's: %.3f for reads, %.3f for writes%n",
        readRatio,
        writeRatio);
    for (Size size : sizes) {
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
