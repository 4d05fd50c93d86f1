package io.entente.sharding;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.sdk.Entente;
import io.entente.sharding.internal.growth.CoordinatorApi;
import io.entente.sharding.internal.rule.ShardDatabase;
import io.entente.testkit.TestCoordinator;
import java.net.http.HttpClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import javax.sql.DataSource;

/** A coordinator and four databases, which many ledgers share. */
final class ShardedSetUp implements AutoCloseable {
  static final List<String> TWO = List.of("a", "b");
  static final List<String> FOUR = List.of("a", "b", "c", "d");

  final Map<String, HikariDataSource> pools = new TreeMap<>();
  final TestCoordinator coordinator;
  final Entente entente;
  private final HttpClient http = HttpClient.newHttpClient();
  private final String httpToken;
  private int names;

  ShardedSetUp(DatabaseKind engine) throws Exception {
    this(engine, Map.of(), "unused", "unused");
  }

  ShardedSetUp(
      DatabaseKind engine, Map<String, String> settings, String clientToken, String httpToken)
      throws Exception {
    this(engine::create, settings, clientToken, httpToken);
  }

  ShardedSetUp(Callable<HikariDataSource> databases) throws Exception {
    this(databases, Map.of(), "unused", "unused");
  }

  private ShardedSetUp(
      Callable<HikariDataSource> databases,
      Map<String, String> settings,
      String clientToken,
      String httpToken)
      throws Exception {
    this.httpToken = httpToken;
    for (String name : FOUR) {
      pools.put(name, databases.call());
    }
    coordinator = TestCoordinator.start(settings);
    entente = connect(clientToken);
    builder(entente, newName()).open().close(); // It makes the tables that all rules share.
  }

  Entente connect(String token) {
    return Entente.builder(coordinator.address(), "bank").token(token).connect();
  }

  String newName() {
    return "ledger" + ++names;
  }

  Sharding.Builder builder(Entente client, String name) {
    Sharding.Builder builder =
        Sharding.builder(client, name, coordinator.httpAddress()).httpClient(http).token(httpToken);
    pools.forEach(builder::database);
    return builder;
  }

  CoordinatorApi api(String name) {
    return new CoordinatorApi(entente, name, coordinator.httpAddress(), http, httpToken);
  }

  static int update(DataSource source, String sql) throws SQLException {
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      return statement.executeUpdate(sql);
    }
  }

  static List<String> rows(DataSource source, String sql) throws SQLException {
    try (Connection connection = source.getConnection()) {
      return rows(connection, sql);
    }
  }

  static List<String> rows(Connection connection, String sql) throws SQLException {
    return ShardDatabase.query(connection, sql).stream().map(row -> String.join(" ", row)).toList();
  }

  @Override
  public void close() {
    entente.close();
    coordinator.close();
    pools.values().forEach(HikariDataSource::close);
  }
}
