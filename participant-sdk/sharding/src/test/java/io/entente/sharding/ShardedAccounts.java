package io.entente.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.sql.DataSource;

/** A table of eight accounts with 100 each, in four shards on two databases, ready to grow. */
final class ShardedAccounts implements AutoCloseable {
  final ShardedSetUp setUp;

  /** That of the rule, and of the table. */
  final String name;

  final Sharding sharding;
  final DataSource source;

  interface Work {
    void run() throws Exception;
  }

  ShardedAccounts(ShardedSetUp setUp) throws Exception {
    this.setUp = setUp;
    name = setUp.newName();
    for (int shard = 0; shard < 4; shard++) {
      for (String database :
          new HashSet<>(List.of(ShardedSetUp.TWO.get(shard % 2), ShardedSetUp.FOUR.get(shard)))) {
        ShardedSetUp.update(
            setUp.pools.get(database),
            sql(
                "CREATE TABLE @_"
                    + shard
                    + " (id BIGINT PRIMARY KEY, balance INT CHECK (balance >= 0))"));
      }
      ShardedSetUp.update(
          setUp.pools.get(ShardedSetUp.TWO.get(shard % 2)),
          sql("INSERT INTO @_%d VALUES (%d, 100), (%d, 100)".formatted(shard, shard, shard + 4)));
    }
    sharding = setUp.builder(setUp.entente, name).open();
    sharding.save(ShardingRule.parse(values("a, b", "modulo(id, 4)")), 0);
    source = sharding.dataSource();
  }

  Map<String, String> values(String databases, String placement) {
    return Map.of("databases", databases, "table." + name, placement);
  }

  /** Puts the table's name for each @. */
  String sql(String text) {
    return text.replace("@", name);
  }

  int update(String text) throws SQLException {
    return ShardedSetUp.update(source, sql(text));
  }

  void commit(Work work) {
    setUp.entente.inTransaction(
        setUp.entente.newXid(),
        tx -> {
          work.run();
          return null;
        });
  }

  /** Runs work that must succeed, and rolls its transaction back. */
  void rollBack(Work work) {
    Rejected no = new Rejected("no");
    assertThatThrownBy(
            () ->
                commit(
                    () -> {
                      work.run();
                      throw no;
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasCauseReference(no);
  }

  /** The balances by id, read past ShardingSphere from where a layout has the shards. */
  List<Integer> balances(List<String> layout) throws SQLException {
    SortedMap<Long, Integer> all = new TreeMap<>();
    for (int shard = 0; shard < 4; shard++) {
      DataSource pool = setUp.pools.get(layout.get(shard % layout.size()));
      for (String row : ShardedSetUp.rows(pool, sql("SELECT id, balance FROM @_" + shard))) {
        long id = Long.parseLong(row.split(" ")[0]);
        assertThat(id % 4).isEqualTo(shard);
        all.put(id, Integer.valueOf(row.split(" ")[1]));
      }
    }
    return List.copyOf(all.values());
  }

  void awaitUntouched() {
    await()
        .pollDelay(Duration.ZERO)
        .untilAsserted(() -> assertThat(balances(ShardedSetUp.TWO)).hasSize(8).containsOnly(100));
  }

  @Override
  public void close() {
    sharding.close();
  }
}
