package io.entente.examples.sharded.demo;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.examples.sharded.PlainJdbc;
import io.entente.examples.sharded.ShardedShop;
import io.entente.sharding.ShardingRule;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Four new databases for the shards, and one for the unsharded copy. Closing drops them. */
final class ShardDatabases implements AutoCloseable {
  static final List<String> NAMES = List.of("a", "b", "c", "d");

  final Map<String, HikariDataSource> shards = new TreeMap<>();
  final HikariDataSource copy;
  private final String prefix =
      "sharded_" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + "_";
  private final @Nullable String postgresql;

  /** Makes them on the PostgreSQL server with this URL, or else on H2 in memory. */
  ShardDatabases(@Nullable String postgresql) throws SQLException {
    this.postgresql = postgresql;
    copy = create("copy");
    for (String name : NAMES) {
      shards.put(name, create(name));
    }
    for (Map.Entry<String, String> table : ShardedShop.COLUMNS.entrySet()) {
      PlainJdbc.update(copy, "CREATE TABLE %s (%s)".formatted(table.getKey(), table.getValue()));
    }
  }

  private HikariDataSource create(String name) throws SQLException {
    if (postgresql == null) {
      return pool("jdbc:h2:mem:" + prefix + name + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000");
    }
    administer(postgresql, "CREATE DATABASE " + prefix + name);
    return pool(postgresql.replaceFirst("(//[^/]*/)[^?]*", "$1" + prefix + name));
  }

  static HikariDataSource pool(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMinimumIdle(1);
    return pool;
  }

  /** Makes the shards that a rule needs, where they are missing. */
  void createTables(ShardingRule rule) throws SQLException {
    for (Map.Entry<String, String> table : ShardedShop.COLUMNS.entrySet()) {
      for (ShardingRule.Shard shard : rule.shards(table.getKey())) {
        PlainJdbc.update(
            named(shard.database()),
            "CREATE TABLE IF NOT EXISTS %s (%s)".formatted(shard.table(), table.getValue()));
      }
    }
  }

  DataSource named(String name) {
    return requireNonNull(shards.get(name));
  }

  private static void administer(String server, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(server);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    copy.close();
    shards.values().forEach(HikariDataSource::close);
    if (postgresql != null) {
      for (String name : Stream.concat(NAMES.stream(), Stream.of("copy")).toList()) {
        administer(postgresql, "DROP DATABASE " + prefix + name + " WITH (FORCE)");
      }
    }
  }
}
