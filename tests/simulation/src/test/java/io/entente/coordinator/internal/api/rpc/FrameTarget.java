package io.entente.coordinator.internal.api.rpc;

import io.entente.coordinator.internal.api.access.TokenAuthenticator;
import io.entente.coordinator.internal.memory.MemoryBudget;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Limits;
import io.entente.simulation.FuzzLoop;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Map;

/** Any bytes on the RPC port, through the real session and into the real loop. */
public final class FrameTarget {

  private static final int PIECE = 16;

  private FrameTarget() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    FuzzLoop fuzzLoop = new FuzzLoop();
    EmbeddedChannel channel =
        new EmbeddedChannel() {
          @Override
          protected SocketAddress remoteAddress0() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
          }
        };
    new RpcEndpoint(
            fuzzLoop.loop,
            Map.of(Message.Lines.class, (lines, from, who) -> new Response.Ok()),
            new TokenAuthenticator(null),
            new Response.Welcome(1, 2000, Limits.DEFAULT, "an id"),
            new MemoryBudget(1 << 20),
            30_000)
        .serve(channel, null);
    // In pieces, so that a later frame can answer a call that an earlier one has led to.
    // The channel throws any bug that the wire has met.
    for (int from = 0; from < bytes.length && channel.isOpen(); from += PIECE) {
      channel.writeInbound(
          Unpooled.wrappedBuffer(bytes, from, Math.min(PIECE, bytes.length - from)));
      fuzzLoop.settle();
    }
    fuzzLoop.finish();
    channel.finishAndReleaseAll();
    fuzzLoop.finish();
  }
}
