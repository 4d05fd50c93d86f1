package io.entente.examples.sharded.demo;

import io.entente.examples.sharded.Shop;
import io.entente.examples.sharded.Sql;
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
final class Growing {
  private Growing() {}

  /** Adds old purchases straight to the shards, so that there is something to copy. */
  static void fill(Twins twins, int rows) throws SQLException {
    long first = twins.keys.nextRange(rows);
    String insert =
        "INSERT INTO %s SELECT n, 1 + MOD(n, 12), 99, 0 FROM GENERATE_SERIES(%d, %d) AS s (n) WHERE %s";
    long last = first + rows - 1;
    Sql.update(twins.copy.tables(), insert.formatted("purchase", first, last, "TRUE"));
    List<ShardingRule.Shard> shards = twins.sharding.rule().orElseThrow().shards("purchase");
    for (int n = 0; n < shards.size(); n++) {
      Sql.update(
          twins.databases.named(shards.get(n).database()),
          insert.formatted(shards.get(n).table(), first, last, "MOD(1 + n, 4) = " + n));
    }
  }

  /** Runs {@code meanwhile} in this thread, once the growth has been asked for. */
  static void run(Twins twins, List<Long> customers, Callable<?> meanwhile) throws Exception {
    twins.databases.createTables(Shop.rule("a, b, c, d"));
    Traffic traffic = new Traffic(twins, customers);
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try {
      traffic.goesOn();
      Future<Growth> job = thread.submit(() -> twins.sharding.grow(Databases.NAMES));
      meanwhile.call();
      Growth growth = job.get(5, TimeUnit.MINUTES);
      twins.check(
          twins.sharding.rule().orElseThrow().databases().equals(Databases.NAMES),
          "%,d rows moved and verified, %d of them caught up in a pause of %d ms"
              .formatted(growth.rows(), growth.caughtUp(), growth.pause().toMillis()));
    } finally {
      thread.shutdownNow();
      traffic.stop();
    }
    twins.audit();
  }
}
