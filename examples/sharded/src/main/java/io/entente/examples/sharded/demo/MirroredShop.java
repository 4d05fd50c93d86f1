package io.entente.examples.sharded.demo;

import io.entente.examples.sharded.PlainJdbc;
import io.entente.examples.sharded.ShardedShop;
import io.entente.sdk.Entente;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Sequence;
import io.entente.sharding.Sharding;
import io.entente.sharding.ShardingRule;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;

/** The sharded shop and its unsharded copy, which gets whatever has committed. */
final class MirroredShop {
  final ShardDatabases databases;
  final Sharding sharding;
  final ShardedShop sharded;
  final ShardedShop copy;
  final Sequence keys;
  private final Entente entente;
  private final List<String> faults = new CopyOnWriteArrayList<>();

  interface Change {
    void make(ShardedShop shop) throws SQLException;
  }

  MirroredShop(Entente entente, URI http, ShardDatabases databases)
      throws SQLException, IOException {
    this.entente = entente;
    this.databases = databases;
    ShardingRule rule = ShardedShop.rule("a, b");
    databases.createTables(rule);
    sharding = ShardedShop.open(entente, http, databases.shards);
    sharding.save(rule, 0);
    sharded = new ShardedShop(sharding.dataSource());
    copy = new ShardedShop(databases.copy);
    keys = entente.sequences().increasing("shop.key", 1);
  }

  /** Throws {@link RolledBackException} if it has been made in neither. */
  void commit(Change change) throws SQLException {
    entente.inTransaction(
        entente.newXid(),
        tx -> {
          change.make(sharded);
          return tx;
        });
    change.make(copy);
  }

  /** Prints a line, and remembers it if what it says does not hold. */
  void check(boolean holds, String line) {
    System.out.println((holds ? "   " : "   WRONG: ") + line);
    if (!holds) {
      faults.add(line);
    }
  }

  List<String> faults() {
    return List.copyOf(faults);
  }

  /** Compares every table with the copy, both through the router and shard by shard. */
  void audit() throws SQLException {
    ShardingRule rule = sharding.rule().orElseThrow();
    List<String> different = new ArrayList<>();
    long rows = 0;
    for (String table : ShardedShop.COLUMNS.keySet()) {
      List<String> stored = new ArrayList<>();
      for (ShardingRule.Shard shard : rule.shards(table)) {
        stored.addAll(all(databases.named(shard.database()), shard.table()));
      }
      Collections.sort(stored);
      rows += stored.size();
      if (!stored.equals(all(copy.tables(), table))
          || !stored.equals(all(sharded.tables(), table))) {
        different.add(table);
      }
    }
    check(
        different.isEmpty(),
        "%,d rows in %s; tables that differ from the unsharded copy: %s"
            .formatted(rows, rule.databases(), different.isEmpty() ? "none" : different));
  }

  private static List<String> all(DataSource source, String table) throws SQLException {
    return PlainJdbc.query(source, "SELECT * FROM " + table).stream().sorted().toList();
  }
}
