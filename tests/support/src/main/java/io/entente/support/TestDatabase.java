package io.entente.support;

import static io.entente.support.Prerequisite.need;

import com.zaxxer.hikari.HikariConfig;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/** The databases that every barrier test runs on. bin/test starts the servers. */
public enum TestDatabase {
  H2,
  POSTGRESQL,
  MARIADB,
  MYSQL;

  /** Makes an empty schema, and returns the settings of a pool on it. */
  public HikariConfig fresh() throws SQLException {
    String schema = "t" + UUID.randomUUID().toString().replace("-", "");
    HikariConfig pool = new HikariConfig();
    pool.setMinimumIdle(0);
    pool.setMaximumPoolSize(25);
    if (this == H2) {
      pool.setJdbcUrl("jdbc:h2:mem:" + schema);
      return pool;
    }
    String url = url(name());
    try (Connection connection = DriverManager.getConnection(url);
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE SCHEMA " + schema + (isMySql() ? " CHARACTER SET utf8mb4" : ""));
    }
    pool.setJdbcUrl(
        isMySql()
            ? url.replace("/entente?", "/" + schema + "?")
            : url + "&currentSchema=" + schema);
    return pool;
  }

  private boolean isMySql() {
    return this == MARIADB || this == MYSQL;
  }

  /**
   * The URL of a server that bin/test has started. Without one the test is skipped, or in CI fails.
   */
  public static String url(String server) {
    String url = System.getenv("TEST_" + server + "_URL");
    need(url != null, server + " is not running; bin/test starts it");
    return url;
  }
}
