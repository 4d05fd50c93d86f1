package io.entente.coordinator.internal.api.http;

import io.entente.coordinator.internal.httpclient.OutgoingConnection;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Turns the leader's response into this node's reply. One with a length is taken whole. Any other
 * is passed on as a stream, and is read from the leader only as fast as the client takes it.
 */
final class LeaderResponse implements OutgoingConnection.Receiver {
  private static final List<String> HEADERS =
      List.of("retry-after", "www-authenticate", "allow", LeaderForwarder.NOT_LEADER);

  /** Completes when a whole response has come, or when a stream begins. */
  private final CompletableFuture<HttpReply> reply;

  private final OutgoingConnection connection;
  private final ApiRequest request;
  private final ReplyWriter replies;

  /** The parts of a stream. An empty one ends it. */
  private final BlockingQueue<byte[]> stream = new LinkedBlockingQueue<>();

  private @Nullable HttpReply result;
  private @Nullable ByteBuffer whole;
  private boolean ended;
  private volatile boolean brokenOff;

  LeaderResponse(
      OutgoingConnection connection,
      ApiRequest request,
      ReplyWriter replies,
      CompletableFuture<HttpReply> reply) {
    this.connection = connection;
    this.request = request;
    this.replies = replies;
    this.reply = reply;
  }

  @Override
  public void head(HttpResponse head) throws IOException {
    String type = head.headers().get(HttpHeaderNames.CONTENT_TYPE, "application/octet-stream");
    long length = HttpUtil.getContentLength(head, -1L);
    if (length < 0) {
      result = new HttpReply.Streamed(type, this::passOn);
      reply.complete(result);
      return;
    }
    if (!request.tryReserveAnswer(length)) {
      reply.complete(replies.failure("a request", request.noRoomForAnswer()));
      throw new IOException("there is no room for the answer");
    }
    Map<String, String> headers = new HashMap<>();
    for (String name : HEADERS) {
      String value = head.headers().get(name);
      if (value != null) {
        headers.put(name, value);
      }
    }
    whole = ByteBuffer.allocate(Math.toIntExact(length));
    result = new HttpReply.Whole(head.status().code(), type, whole.duplicate(), headers);
  }

  @Override
  public void part(ByteBuf part) {
    if (whole != null) {
      whole.put(part.nioBuffer());
    } else if (part.isReadable()) {
      connection.pause();
      stream.add(ByteBufUtil.getBytes(part));
    }
  }

  /** This runs on a worker. */
  private void passOn(OutputStream out) throws IOException {
    for (byte[] part = nextPart(); part.length > 0; part = nextPart()) {
      out.write(part);
    }
    if (brokenOff) {
      throw new IOException("the leader's answer broke off");
    }
    out.close();
  }

  private byte[] nextPart() throws IOException {
    if (stream.isEmpty()) {
      connection.resume();
    }
    try {
      return stream.take();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("the coordinator is stopping", e);
    }
  }

  @Override
  public void ended(@Nullable Throwable failure) {
    if (ended) {
      return;
    }
    ended = true;
    brokenOff = failure != null;
    stream.add(new byte[0]);
    if (failure == null) {
      reply.complete(result);
    } else {
      reply.completeExceptionally(
          failure instanceof IOException ? failure : new IOException(failure));
    }
  }

  /** Drops the exchange, unless it has ended and its connection serves another. */
  void drop() {
    if (!ended) {
      connection.abort();
      ended(new IOException("it is no longer wanted"));
    }
  }
}
