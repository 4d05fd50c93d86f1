package io.entente.coordinator.internal.api.http;

import io.entente.coordinator.internal.memory.MemoryBudget;
import io.entente.protocol.internal.RefusedException;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpServerCodec;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Sets up each connection to the HTTP port. All of them must run on one event loop. */
public final class HttpEndpoint {
  private static final int MAX_LINE_BYTES = 8 << 10;
  private static final int MAX_HEADER_BYTES = 16 << 10;

  final HttpRouter router;
  final ReplyWriter replies;
  final Executor workers;
  final Settings settings;

  final MemoryBudget memory;

  /**
   * What a client may take.
   *
   * @param idleMs until the head of its next request is whole
   * @param slowMs to send a body, or to take a response
   */
  public record Settings(int maxBodyBytes, long idleMs, long slowMs) {}

  public HttpEndpoint(
      HttpRouter router,
      ReplyWriter replies,
      Executor workers,
      Settings settings,
      MemoryBudget memory) {
    this.memory = memory;
    this.router = router;
    this.replies = replies;
    this.workers = workers;
    this.settings = settings;
  }

  /** Serves a connection or, given a refusal, answers its first request with that. */
  public void serve(Channel channel, @Nullable RefusedException refusal) {
    channel
        .pipeline()
        .addLast(
            new HttpServerCodec(MAX_LINE_BYTES, MAX_HEADER_BYTES, 64 << 10),
            new HttpConnection(this, channel, refusal));
  }
}
