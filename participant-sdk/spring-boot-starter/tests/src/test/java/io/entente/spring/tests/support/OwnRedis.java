package io.entente.spring.tests.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.providers.PooledConnectionProvider;

/** A Redis for one class of tests, since those of other modules empty the shared one. */
public final class OwnRedis implements AutoCloseable {
  public final int port;
  private final Process process;

  public OwnRedis(Path folder) throws IOException {
    boolean installed = System.getenv("TEST_REDIS_URL") != null;
    assertThat(installed || !"true".equals(System.getenv("CI")))
        .as("Redis is not installed, and CI=true forbids skipping")
        .isTrue();
    assumeTrue(installed, "it needs Redis; bin/test installs it");
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    process =
        new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", "")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(
            () -> {
              try (UnifiedJedis probe = connect()) {
                return probe.dbSize() == 0;
              }
            });
  }

  /** In the one way that the Jedis of both Boots has. */
  @SuppressWarnings("deprecation")
  public UnifiedJedis connect() {
    return new UnifiedJedis(
        new PooledConnectionProvider(new HostAndPort("127.0.0.1", port)), 1, Duration.ofMinutes(1));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
