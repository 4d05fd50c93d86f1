package io.entente.support;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.UnifiedJedis;

/** The Redis that bin/test started, emptied, and kept from other tests until it is closed. */
public final class SharedRedis implements AutoCloseable {
  public static final String USER = "tester";

  public final UnifiedJedis client;

  public final List<HostAndPort> nodes;

  private final ServerLock serverLock;

  public SharedRedis(boolean cluster) throws IOException {
    URI url = URI.create(TestDatabase.url(cluster ? "REDIS_CLUSTER" : "REDIS"));
    serverLock = new ServerLock("redis-" + url.getPort());
    HostAndPort first = new HostAndPort(url.getHost(), url.getPort());
    try (Jedis seed = new Jedis(first)) {
      nodes =
          cluster
              ? seed.clusterNodes()
                  .lines()
                  .map(line -> HostAndPort.from(line.split("[ @]")[1]))
                  .toList()
              : List.of(first);
    }
    onEachNode(
        node -> {
          node.flushAll();
          node.aclSetUser(USER, "on", "nopass", "~*", "+@all");
        });
    client =
        cluster
            ? RedisClusterClient.create(Set.of(first), USER, "any")
            : RedisClient.create(url.getHost(), url.getPort(), USER, "any");
  }

  public void onEachNode(Consumer<Jedis> command) {
    for (HostAndPort address : nodes) {
      try (Jedis node = new Jedis(address)) {
        command.accept(node);
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (serverLock) {
      client.close();
    }
  }
}
