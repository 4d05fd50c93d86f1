package io.entente.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Limits;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.protocol.internal.wire.Wire;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Stands in for the coordinator, and sends its clients whichever calls it is told to, in any order.
 */
final class ScriptedCoordinator implements AutoCloseable {
  private static final long HEARTBEAT_MS = 60_000;

  private final EventLoop loop =
      new NioEventLoopGroup(1, new DefaultThreadFactory("entente-checker", true)).next();
  private final List<Instance> instances = new CopyOnWriteArrayList<>();
  private final Map<String, ResourceKind> kinds = new ConcurrentHashMap<>();
  private final Map<Long, CompletableFuture<Answer>> unanswered = new HashMap<>();
  private final Channel listener;
  private long lastId;

  ScriptedCoordinator() {
    listener =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    instances.add(new Instance(channel));
                  }
                })
            .bind("127.0.0.1", 0)
            .syncUninterruptibly()
            .channel();
  }

  String address() {
    return "127.0.0.1:" + ((InetSocketAddress) listener.localAddress()).getPort();
  }

  /** What the clients have announced. */
  Map<String, ResourceKind> kinds() {
    return kinds;
  }

  /** Calls one of the clients, which are numbered as they connected. */
  CompletableFuture<Answer> call(int instance, Invocation call) {
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    loop.execute(
        () -> {
          unanswered.put(--lastId, answer);
          instances.get(instance).wire.send(lastId, call);
        });
    return answer;
  }

  @Override
  public void close() {
    listener.close().syncUninterruptibly();
    loop.submit(() -> instances.forEach(each -> each.wire.close("the check is over")))
        .syncUninterruptibly();
    loop.parent().shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
  }

  private final class Instance implements Wire.Listener {
    final Wire wire;

    Instance(Channel channel) {
      wire = new Wire(channel, MessageTags.codec(), this);
    }

    @Override
    public void received(long id, Message message) {
      if (message instanceof Answer answer) {
        requireNonNull(unanswered.remove(id)).complete(answer);
      } else if (message instanceof Message.Hello) {
        wire.send(id, new Response.Welcome(Message.VERSION, HEARTBEAT_MS, Limits.DEFAULT, null));
        wire.establish(Limits.DEFAULT.requestBytes(), Limits.DEFAULT.requestBytes(), HEARTBEAT_MS);
      } else if (message instanceof Message.Announce offer) {
        kinds.put(offer.resource(), offer.kind());
        wire.send(id, new Response.Ok());
      } else {
        wire.send(
            id,
            message instanceof Message.Leave
                ? new Response.Ok()
                : new Response.Refusal(ErrorCode.UNSUPPORTED, "the checker only calls handlers"));
      }
    }

    @Override
    public void refused(long id, Response.Refusal refusal) {
      CompletableFuture<Answer> answer = unanswered.remove(id);
      if (answer != null) {
        answer.complete(Answer.failed(refusal.detail()));
      }
    }

    @Override
    public void closed(String cause) {
      // A call that is still unanswered runs out of time, and is reported.
    }
  }
}
