package io.entente.support;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import redis.clients.jedis.Jedis;

/** A Redis of one test's own, which keeps its data when it is killed. */
public final class RedisProcess implements AutoCloseable {
  public final int port = freePort();
  private final Path folder;
  private final List<String> command = new ArrayList<>();
  private Process process;

  public RedisProcess(Path folder) throws IOException {
    this(folder, "redis-server", "--appendonly yes --appendfsync always");
  }

  /** With the program's stock settings, but for these options. */
  public RedisProcess(Path folder, String program, String options) throws IOException {
    this.folder = Files.createDirectories(folder);
    command.add(program);
    command.addAll(List.of(("--bind 127.0.0.1 --port " + port + " " + options).strip().split(" ")));
    start();
  }

  /** Below the ports that the kernel gives out, so that it is still free at a restart. */
  private static int freePort() throws IOException {
    while (true) {
      try (ServerSocket probe =
          new ServerSocket(
              ThreadLocalRandom.current().nextInt(15_000, 30_000),
              1,
              InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (BindException taken) {
        // The next one may be free.
      }
    }
  }

  public void start() throws IOException {

    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(10))
        .ignoreExceptions()
        .until(
            () -> {
              try (Jedis probe = new Jedis("127.0.0.1", port)) {
                return probe.dbSize() >= 0;
              }
            });
  }

  /** Runs commands on a connection of their own. */
  public <T> T ask(Function<Jedis, T> commands) {
    try (Jedis connection = new Jedis("127.0.0.1", port)) {
      return commands.apply(connection);
    }
  }

  /** Makes this a replica, and waits until it has all that the primary has now. */
  public void follow(RedisProcess primary) {
    primary.ask(node -> node.configSet("repl-diskless-sync-delay", "0"));
    ask(node -> node.replicaof("127.0.0.1", primary.port));
    String token = UUID.randomUUID().toString();
    primary.ask(node -> node.set("synced", token));
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> token.equals(ask(node -> node.get("synced"))));
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
