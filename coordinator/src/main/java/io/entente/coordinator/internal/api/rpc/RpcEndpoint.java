package io.entente.coordinator.internal.api.rpc;

import io.entente.coordinator.internal.api.access.TokenAuthenticator;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.memory.MemoryBudget;
import io.entente.coordinator.internal.memory.MemoryPool;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.WarningThrottle;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.protocol.internal.wire.TaggedCodec;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sets up each connection to an engine. It must run on the loop's own event loop. */
public final class RpcEndpoint {
  private static final int READ_BYTES = 16 << 10;

  final TaggedCodec<Message> codec = MessageTags.codec();
  private final Set<Channel> connections = new HashSet<>();
  final WarningThrottle warnings = new WarningThrottle();
  final Loop loop;
  final Map<Class<? extends Message>, NoticeHandler> notices;
  final TokenAuthenticator authenticator;
  final Response.Welcome terms;
  final MemoryBudget budget;
  final long slowMs;
  final FrameAdmission gate;
  final Set<MemoryPool.Lease> leases = new HashSet<>();

  /** Takes, by their types, the handlers of the messages that are not for the loop. */
  public RpcEndpoint(
      Loop loop,
      Map<Class<? extends Message>, NoticeHandler> notices,
      TokenAuthenticator authenticator,
      Response.Welcome terms,
      MemoryBudget budget,
      long slowMs) {
    this.notices = notices;
    this.loop = loop;
    this.authenticator = authenticator;
    this.terms = terms;
    this.budget = budget;
    this.slowMs = slowMs;
    gate = new FrameAdmission(budget.frames, slowMs);
  }

  /** Serves a connection or, given a refusal, answers its handshake with that. */
  public void serve(Channel channel, @Nullable RefusedException refusal) {
    // One short read for each connection in a turn, so that a flood of requests cannot starve
    // the answers that accepted work waits for.
    channel
        .config()
        .setRecvByteBufAllocator(
            new AdaptiveRecvByteBufAllocator(64, 2048, READ_BYTES).maxMessagesPerRead(1));
    new RpcConnection(channel, this, refusal);
    connections.add(channel);
    channel.closeFuture().addListener(closed -> connections.remove(channel));
  }

  /** Ends its connections, so that their clients look for the next engine. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows the close.
  public void close() {
    List.copyOf(connections).forEach(Channel::close);
    leases.forEach(MemoryPool.Lease::close);
  }
}
