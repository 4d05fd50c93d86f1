package io.entente.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/** The kinds of database that the tests run on. */
enum DatabaseKind {
  H2,
  POSTGRESQL;

  /** Options for a database on PostgreSQL whose text is not in Java's order. */
  static final String ENGLISH = " TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'";

  /** Makes an empty database. ShardingSphere would not look in a schema of the test's own. */
  HikariDataSource create() throws SQLException {
    return create("");
  }

  HikariDataSource create(String options) throws SQLException {
    String name = "shard_" + UUID.randomUUID().toString().replace("-", "");
    HikariDataSource pool = new HikariDataSource();
    pool.setMinimumIdle(1);
    if (this == H2) {
      pool.setJdbcUrl("jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=30000");
      return pool;
    }
    String server = System.getenv("TEST_POSTGRESQL_URL");
    assertThat(server != null || !"true".equals(System.getenv("CI")))
        .as("TEST_POSTGRESQL_URL is not set, and CI=true forbids skipping")
        .isTrue();
    assumeTrue(server != null, "TEST_POSTGRESQL_URL is not set");
    try (Connection connection = DriverManager.getConnection(server);
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE DATABASE " + name + options);
    }
    pool.setJdbcUrl(server.replaceFirst("(//[^/]*/)[^?]*", "$1" + name));
    return pool;
  }
}
