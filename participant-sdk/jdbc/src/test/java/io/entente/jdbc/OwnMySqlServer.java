package io.entente.jdbc;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.support.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A MariaDB or MySQL with a binary log, whose global settings one test may change. */
public final class OwnMySqlServer implements AutoCloseable {
  public final HikariDataSource pool = new HikariDataSource();

  private final Process process;

  private OwnMySqlServer(Path folder, String program, String driver, String... flags)
      throws IOException {
    int port;
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    List<String> all = new ArrayList<>(List.of(flags));
    all.addAll(
        List.of("--bind-address=127.0.0.1", "--port=" + port, "--socket=", "--log-bin=binlog"));
    process = start(folder, program, all);
    pool.setJdbcUrl(
        "jdbc:%s://127.0.0.1:%d/shop?user=root&createDatabaseIfNotExist=true&allowPublicKeyRetrieval=true&sslMode=%s"
            .formatted(driver, port, driver.equals("mysql") ? "DISABLED" : "disable"));
    try {
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .untilAsserted(() -> DriverManager.getConnection(pool.getJdbcUrl()).close());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public static OwnMySqlServer mariadb(Path folder) throws IOException {
    TestDatabase.url("MARIADB");
    return new OwnMySqlServer(
        folder, "mariadbd", "mariadb", "--skip-grant-tables", "--innodb-log-file-size=4M");
  }

  public static OwnMySqlServer mysql(Path folder) throws IOException, InterruptedException {
    TestDatabase.url("MYSQL");
    String program =
        requireNonNull(System.getenv("TEST_MYSQL_SERVER"), "TEST_MYSQL_SERVER must name a mysqld");
    String small = "--innodb-redo-log-capacity=32M";
    Process setUp =
        start(
            folder,
            program,
            List.of("--initialize-insecure", "--innodb-flush-method=nosync", small));
    assertThat(setUp.waitFor()).as(Files.readString(folder.resolve("log"))).isZero();
    return new OwnMySqlServer(folder, program, "mysql", "--mysqlx=OFF", small);
  }

  private static Process start(Path folder, String program, List<String> flags) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                program,
                "--no-defaults",
                "--datadir=" + Files.createDirectories(folder.resolve("data")),
                "--user=" + System.getProperty("user.name")));
    command.addAll(flags);
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }

  public void execute(String statement) throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute(statement);
    }
  }

  @Override
  public void close() {
    pool.close();
    process.destroyForcibly().onExit().join();
  }
}
