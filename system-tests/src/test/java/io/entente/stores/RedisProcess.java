package io.entente.stores;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import redis.clients.jedis.Jedis;

/** A Redis of one test's own, which keeps its data when it is killed. */
final class RedisProcess implements AutoCloseable {
  final int port = freePort();
  private final Path folder;
  private Process process;

  RedisProcess(Path folder) throws IOException {
    this.folder = folder;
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

  void start() throws IOException {
    String command = "redis-server --bind 127.0.0.1 --appendonly yes --appendfsync always --port ";
    process =
        new ProcessBuilder((command + port).split(" "))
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

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
