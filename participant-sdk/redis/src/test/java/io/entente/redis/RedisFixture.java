package io.entente.redis;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.redis.internal.RedisRows;
import io.entente.sdk.Barrier;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.internal.StoreFixture;
import io.entente.support.SharedRedis;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.executors.CommandExecutor;

public final class RedisFixture extends StoreFixture {
  private static final String HANDLER =
      """
      redis.call('RPUSH', KEYS[1], ARGV[1] .. (result and ' of ' .. result or ''))
      if ARGV[2] == 'REJECT' then return reject(ARGV[3]) end
      if ARGV[2] == 'FAIL' then error('boom') end
      return ARGV[4]\
      """;

  public final SharedRedis server;
  public final UnifiedJedis redis;

  public RedisFixture(boolean cluster) throws IOException {
    server = new SharedRedis(cluster);
    redis = server.client;
  }

  /** A client that sends everything twice, as a cluster client does when a reply is lost. */
  public UnifiedJedis resending() {
    return RedisClient.builder()
        .hostAndPort(server.nodes.get(0))
        .commandExecutor(
            new CommandExecutor() {
              @Override
              public <T> T executeCommand(CommandObject<T> command) {
                redis.executeCommand(command);
                return redis.executeCommand(command);
              }

              @Override
              public void close() {
                // The fixture closes the real client.
              }
            })
        .build();
  }

  @Override
  public Barrier barrier() {
    return new RedisRows(redis, Set.of());
  }

  @Override
  public IdempotenceStore records() {
    return RedisIdempotence.of(redis);
  }

  @Override
  public void write(Object local, String note) {
    redis.rpush("effects", note);
  }

  @Override
  public List<String> effects() {
    return redis.lrange("effects", 0, -1);
  }

  @Override
  public Answer call(
      BarrierStore instance, Invocation call, boolean outsideEffects, Then then, String result)
      throws Exception {
    return instance.run(
        call,
        outsideEffects,
        (local, none) -> {
          ((RedisRows.Turn) local)
              .run(
                  HANDLER,
                  List.of("effects"),
                  List.of(call.xid() + " " + call.phase(), then.name(), NO, result));
          return Answer.failed("the script's answer is the one that counts");
        });
  }

  @Override
  public void administer(String command) {
    List<String> words = List.of(command.split(" "));
    redis.eval("return redis.call(unpack(ARGV))", words.subList(1, 2), words);
  }

  /** The server drops the connections of a user that is deleted, and takes no new ones. */
  @Override
  public void disconnect() {
    server.onEachNode(node -> node.aclDelUser(SharedRedis.USER));
  }

  @Override
  public void close() throws IOException {
    server.close();
  }

  @Override
  public boolean hasTransactions() {
    return false;
  }
}
