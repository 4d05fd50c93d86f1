package io.entente.coordinator.internal.api.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One HTTP connection, which serves one request at a time and has a deadline for every step. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class HttpConnection extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);
  private static final int CHUNK_BYTES = 256 << 10;

  /** How long the work for a client that has left may still hold its request. */
  private static final long ABANDONED_MS = 6000;

  /** Closing with a body unread would reset the connection, and lose the refusal on its way. */
  private static final long LINGER_MS = 2000;

  /** Above the longest wait that a request may ask for. */
  private static final long WORK_MS = 600_000;

  private enum Step {
    IDLE,
    READING,
    BUSY,
    CLOSING
  }

  private final HttpEndpoint port;
  private final Channel channel;
  private final @Nullable RefusedException turnedAway;
  private final Future<?> watchdog;

  /** What the client has sent ahead, while its previous request is being served. */
  private final Deque<HttpObject> early = new ArrayDeque<>();

  private Step step = Step.IDLE;
  private long deadline;
  private boolean keepAlive;
  private @Nullable ApiRequest request;
  private ByteArrayOutputStream body = new ByteArrayOutputStream(0);
  private RequestMemory memory;

  HttpConnection(HttpEndpoint port, Channel channel, @Nullable RefusedException turnedAway) {
    this.port = port;
    this.channel = channel;
    this.turnedAway = turnedAway;
    memory = new RequestMemory(port.memory);
    enter(Step.IDLE, turnedAway == null ? port.settings.idleMs() : LINGER_MS);
    long period =
        Math.max(10, Math.min(1000, Math.min(port.settings.idleMs(), port.settings.slowMs()) / 2));
    watchdog =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(this::checkDeadline, period, period, MILLISECONDS);
  }

  private void enter(Step next, long allowedMs) {
    step = next;
    deadline = System.nanoTime() + MILLISECONDS.toNanos(allowedMs);
  }

  private void checkDeadline() {
    if (System.nanoTime() - deadline > 0) {
      channel.close();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpObject part) {
      early.add(part);
      advance();
    } else {
      ReferenceCountUtil.release(message);
    }
  }

  /** It goes on reading while it is busy, so that a client that leaves a long poll is noticed. */
  private void advance() {
    while (step != Step.BUSY && !early.isEmpty()) {
      HttpObject part = early.remove();
      try {
        if (step != Step.CLOSING) {
          take(part);
        }
      } catch (RuntimeException e) {
        refuse(e);
      } finally {
        ReferenceCountUtil.release(part);
      }
    }
    channel.config().setAutoRead(early.isEmpty());
  }

  private void take(HttpObject part) {
    if (part.decoderResult().isFailure()) {
      // Netty's own words would repeat a header, which may be a secret.
      throw part.decoderResult().cause() instanceof TooLongFrameException
          ? new RefusedException(
              ErrorCode.TOO_LARGE, "the address is past 8KiB, or the headers are past 16KiB")
          : RefusedException.invalid("the request is not well-formed HTTP");
    } else if (part instanceof HttpRequest head) {
      begin(head);
    } else if (part instanceof HttpContent content && step == Step.READING) {
      append(content.content());
      if (content instanceof LastHttpContent) {
        serve(requireNonNull(request).with(body.toByteArray()));
      }
    }
  }

  private void begin(HttpRequest head) {
    if (turnedAway != null) {
      throw turnedAway;
    }
    long length = HttpUtil.getContentLength(head, 0L);
    boolean hasBody = length > 0 || HttpUtil.isTransferEncodingChunked(head);
    keepAlive = HttpUtil.isKeepAlive(head);
    try {
      request = port.router.admit(head, hasBody, channel, memory);
    } catch (RuntimeException e) {
      if (hasBody) {
        throw e;
      }
      respond(port.replies.failure("a request", e));
      return;
    }
    makeRoom(length);
    body = new ByteArrayOutputStream((int) length);
    enter(Step.READING, port.settings.slowMs());
    if (HttpUtil.is100ContinueExpected(head)) {
      channel.writeAndFlush(
          new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
    }
  }

  private void append(ByteBuf content) {
    makeRoom((long) body.size() + content.readableBytes());
    body.writeBytes(ByteBufUtil.getBytes(content));
  }

  private void makeRoom(long bytes) {
    if (bytes > port.settings.maxBodyBytes()) {
      throw new RefusedException(
          ErrorCode.TOO_LARGE,
          "the body is past the limit of " + port.settings.maxBodyBytes() + " bytes (max-request)");
    }
    memory.reserveBody(bytes);
  }

  /** Ends the lease of one request, and opens that of the next. */
  private void release() {
    memory.close();
    memory = new RequestMemory(port.memory);
  }

  private void dropBody() {
    body = new ByteArrayOutputStream(0);
    request = null;
  }

  private void serve(ApiRequest whole) {
    dropBody();
    enter(Step.BUSY, WORK_MS);
    Route route = whole.route();

    CompletableFuture.completedFuture(whole)
        .thenCompose(route.handler()::serve)
        .handle(
            (reply, error) ->
                error == null ? counted(whole, reply) : port.replies.failure(route, error))
        .thenAcceptAsync(reply -> deliver(route, reply), channel.eventLoop());
  }

  /** This runs on the thread that has built the reply, and so before that builds another. */
  private HttpReply counted(ApiRequest served, HttpReply reply) {
    if (!(reply instanceof HttpReply.Whole whole)) {
      return reply; // Each stream has a worker, and one chunk.
    }
    return served.tryReserveAnswer(whole.body().remaining())
        ? reply
        : port.replies.failure(served.route(), served.noRoomForAnswer());
  }

  private void deliver(Route route, HttpReply reply) {
    if (reply instanceof HttpReply.Streamed streamed) {
      enter(Step.BUSY, DAYS.toMillis(1)); // Each of its writes has a deadline.
      try {
        port.workers.execute(() -> stream(route, streamed));
      } catch (RejectedExecutionException e) {
        respond(port.replies.failure(route, e));
      }
    } else {
      respond((HttpReply.Whole) reply);
    }
  }

  /** Closing is the only way to report an error once the head has gone. */
  private void stream(Route route, HttpReply.Streamed reply) {
    ChunkedResponse chunks = new ChunkedResponse(channel, reply.type(), port.settings.slowMs());
    try {
      reply.body().writeTo(new BufferedOutputStream(chunks, CHUNK_BYTES));
    } catch (IOException | RuntimeException e) {
      if (!chunks.hasStarted()) {
        channel.eventLoop().execute(() -> respond(port.replies.failure(route, e)));
        return;
      }
      LOG.warn("{} was cut short: {}", route, Text.cause(e));
    }
    channel.eventLoop().execute(this::release);
    channel.close();
  }

  private void respond(HttpReply.Whole reply) {
    memory.respond(reply.body().remaining());
    enter(Step.BUSY, port.settings.slowMs());
    write(reply)
        .addListener(
            written -> {
              release();
              if (keepAlive && written.isSuccess()) {
                // In a turn of its own, so that a long pipeline of refusals does not deepen the
                // stack.
                channel
                    .eventLoop()
                    .execute(
                        () -> {
                          enter(Step.IDLE, port.settings.idleMs());
                          advance();
                        });
              } else {
                channel.close();
              }
            });
  }

  private void refuse(RuntimeException why) {
    dropBody();
    release();
    keepAlive = false;
    enter(Step.CLOSING, LINGER_MS);
    write(port.replies.failure("a request", why));
  }

  private ChannelFuture write(HttpReply.Whole reply) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1,
            HttpResponseStatus.valueOf(reply.status()),
            Unpooled.wrappedBuffer(reply.body()));
    response
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, reply.type())
        .setInt(HttpHeaderNames.CONTENT_LENGTH, reply.body().remaining())
        .set(
            HttpHeaderNames.CONNECTION,
            keepAlive ? HttpHeaderValues.KEEP_ALIVE : HttpHeaderValues.CLOSE)
        .set(HttpHeaderNames.CACHE_CONTROL, "no-store")
        .set("x-content-type-options", "nosniff");
    reply.headers().forEach(response.headers()::set);
    return channel.writeAndFlush(response);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    watchdog.cancel(false);
    dropBody();
    if (step == Step.BUSY) {
      channel.eventLoop().schedule(memory::close, ABANDONED_MS, MILLISECONDS);
    } else {
      memory.close();
    }
    early.forEach(ReferenceCountUtil::release);
    early.clear();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
    context.close();
  }
}
