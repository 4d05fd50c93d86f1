package io.entente.examples.sharded.demo;

import io.entente.examples.sharded.PlainJdbc;
import io.entente.examples.sharded.ShardedShop;
import io.entente.sharding.Growth;
import io.entente.sharding.ShardingRule;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** The growth from two databases to four, under traffic. */
final class GrowthSteps {
  private GrowthSteps() {}

  /** Adds old purchases straight to the shards, so that there is something to copy. */
  static void fill(MirroredShop mirrored, int rows) throws SQLException {
    long first = mirrored.keys.nextRange(rows);
    String insert =
        "INSERT INTO %s SELECT n, 1 + MOD(n, 12), 99, 0 FROM GENERATE_SERIES(%d, %d) AS s (n) WHERE"
            + " %s";
    long last = first + rows - 1;
    PlainJdbc.update(mirrored.copy.tables(), insert.formatted("purchase", first, last, "TRUE"));
    List<ShardingRule.Shard> shards = mirrored.sharding.rule().orElseThrow().shards("purchase");
    for (int n = 0; n < shards.size(); n++) {
      PlainJdbc.update(
          mirrored.databases.named(shards.get(n).database()),
          insert.formatted(shards.get(n).table(), first, last, "MOD(1 + n, 4) = " + n));
    }
  }

  /** Runs {@code meanwhile} in this thread, once the growth has been asked for. */
  static void run(MirroredShop mirrored, List<Long> customers, Callable<?> meanwhile)
      throws Exception {
    mirrored.databases.createTables(ShardedShop.rule("a, b, c, d"));
    PurchaseTraffic traffic = new PurchaseTraffic(mirrored, customers);
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try {
      traffic.awaitMorePurchases();
      Future<Growth> job = thread.submit(() -> mirrored.sharding.grow(ShardDatabases.NAMES));
      meanwhile.call();
      Growth growth = job.get(5, TimeUnit.MINUTES);
      mirrored.check(
          mirrored.sharding.rule().orElseThrow().databases().equals(ShardDatabases.NAMES),
          "%,d rows moved and verified, %d of them caught up in a pause of %d ms"
              .formatted(growth.rows(), growth.caughtUp(), growth.pause().toMillis()));
    } finally {
      thread.shutdownNow();
      traffic.stop();
    }
    mirrored.audit();
  }
}
