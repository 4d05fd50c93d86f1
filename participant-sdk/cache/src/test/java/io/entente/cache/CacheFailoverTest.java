package io.entente.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.support.RedisProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.executors.CommandExecutor;
import redis.clients.jedis.params.ClientKillParams;

/** The cache when a Redis that has missed an invalidation takes over. */
class CacheFailoverTest extends CacheRig {
  private RedisProcess start(Path folder) throws IOException {
    RedisProcess server = new RedisProcess(folder, "redis-server", "");
    owned.addLast(server);
    return server;
  }

  /** A client with one address, behind which the server changes without a single error. */
  private UnifiedJedis behind(AtomicReference<RedisProcess> primary) {
    UnifiedJedis client =
        RedisClient.builder()
            .commandExecutor(
                new CommandExecutor() {
                  @Override
                  public <T> T executeCommand(CommandObject<T> command) {
                    return primary.get().ask(node -> node.getConnection().executeCommand(command));
                  }

                  @Override
                  public void close() {
                    // Each command has closed its connection.
                  }
                })
            .build();
    owned.addLast(client);
    return client;
  }

  /** The replica stays one, but can no longer get in. */
  private static void cutOff(RedisProcess replica, RedisProcess primary) {
    replica.ask(node -> node.configSet(Map.of("masteruser", "nobody", "masterauth", "none")));
    primary.ask(
        node -> node.clientKill(ClientKillParams.clientKillParams().type(ClientType.SLAVE)));
  }

  @Test
  void aPromotedReplicaServesNoValueThatWasInvalidated(@TempDir Path folder) throws Exception {
    RedisProcess first = start(folder.resolve("first"));
    RedisProcess second = start(folder.resolve("second"));
    second.follow(first);
    AtomicReference<RedisProcess> primary = new AtomicReference<>(first);
    Cache<Integer> cache = options().open(entente, behind(primary));
    read(cache, "a");
    eventually().until(() -> second.ask(node -> node.exists(inRedis("a"))));
    cutOff(second, first);
    write(cache, 70);
    first.kill();
    assertThat(second.<String>ask(node -> node.get(inRedis("a")))).endsWith("V100");

    primary.set(second);
    assertThat(read(cache, "a")).as("while it is a replica").contains(70);
    second.ask(Jedis::replicaofNoOne);

    assertThat(cache.get("a")).isEmpty();
    assertThat(read(cache, "a")).contains(70);
    assertThat(cache.get("a")).as("it is cached again").contains(70);
  }

  @Test
  void aLeaseWhoseRevocationWasLostStoresNothing(@TempDir Path folder) throws Exception {
    RedisProcess first = start(folder.resolve("first"));
    RedisProcess second = start(folder.resolve("second"));
    second.follow(first);
    AtomicReference<RedisProcess> primary = new AtomicReference<>(first);
    Cache<Integer> cache = options().open(entente, behind(primary));
    Gate gate = gate();
    Future<Optional<Integer>> slow = slowRead(cache, gate);
    eventually().until(() -> second.ask(node -> node.exists(inRedis("a"))));
    cutOff(second, first);
    write(cache, 70);
    second.ask(Jedis::replicaofNoOne);
    primary.set(second);

    gate.open();

    assertThat(slow.get()).contains(100);
    assertThat(read(cache, "a")).contains(70);
  }

  @Test
  void aRestartFromAnOlderFileServesNoValueThatWasInvalidated(@TempDir Path folder)
      throws Exception {
    RedisProcess server = start(folder);
    Cache<Integer> cache = options().open(entente, behind(new AtomicReference<>(server)));
    read(cache, "a");
    server.ask(Jedis::save);
    write(cache, 70);

    server.kill();
    server.start();

    assertThat(server.<String>ask(node -> node.get(inRedis("a")))).endsWith("V100");
    assertThat(read(cache, "a")).contains(70);
  }

  @Test
  void aUserWhoCouldNotNoticeAFailoverGetsNoHits(@TempDir Path folder) throws Exception {
    RedisProcess server = start(folder);
    Cache<Integer> cache = options().open(entente, behind(new AtomicReference<>(server)));
    read(cache, "a");

    server.ask(node -> node.aclSetUser("default", "-info"));

    assertThat(cache.get("a")).isEmpty();
    assertThat(read(cache, "a")).contains(100);
    assertThatThrownBy(() -> cache.put("a", 1)).hasMessageContaining("allow its user +info");
  }
}
