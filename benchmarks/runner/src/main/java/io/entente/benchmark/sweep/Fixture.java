package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Inputs.newKey;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.capacity.NoOpHttpParticipant;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.examples.processes.ChildProcess;
import io.entente.sdk.Entente;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import redis.clients.jedis.RedisClient;

/** What the cases run against: a coordinator, its participants, and the stores. */
final class Fixture implements AutoCloseable {
  final Path folder;
  final BenchmarkServer server;
  final Entente entente;
  final Handlers handlers;
  final JsonClient api;
  final EchoServer echo;
  final RedisClient redis;

  /** An HTTP participant that answers 200 to every call. */
  final String participant;

  private final Deque<Case.Operation> closers = new ArrayDeque<>();

  Fixture(Path folder) throws IOException {
    this.folder = folder;
    ChildProcess process =
        new ChildProcess(
            ChildProcess.java(NoOpHttpParticipant.class.getName()),
            Map.of(),
            folder.resolve("participant.log"));
    closers.push(process::close);
    server = new BenchmarkServer(folder, Map.of());
    closers.push(server::close);
    entente = server.client;
    handlers = new Handlers(entente);
    api = new JsonClient(server.coordinator.httpAddress(), new ObjectMapper());
    echo = new EchoServer(folder);
    closers.push(echo::close);
    redis = RedisClient.create(requireNonNull(System.getenv("TEST_REDIS_URL"), "it needs Redis"));
    closers.push(redis::close);
    participant = "http://127.0.0.1:" + process.readLine();
  }

  /** Closes this before whatever was opened earlier. */
  <T extends AutoCloseable> T closing(T resource) {
    closers.push(resource::close);
    return resource;
  }

  /** Makes an empty database in PostgreSQL, and gives a pool for it. */
  HikariDataSource newDatabase(String name) throws SQLException {
    String url = requireNonNull(System.getenv("TEST_POSTGRESQL_URL"), "it needs PostgreSQL");
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + name);
    }
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url.replace("/postgres?", "/" + name + "?"));
    closers.addLast(pool::close); // The clients use it until they close.
    return pool;
  }

  /** A bare GET of as many bytes as the records of a size take. */
  Case.Baseline redisGet() {
    return new Case.Baseline(
        "GET",
        size -> {
          byte[] key = newKey().getBytes(UTF_8);
          redis.set(key, api.json().writeValueAsBytes(Inputs.accounts(size)));
          return () -> requireNonNull(redis.get(key));
        });
  }

  @Override
  public void close() {
    for (Case.Operation closer : closers) {
      try {
        closer.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
