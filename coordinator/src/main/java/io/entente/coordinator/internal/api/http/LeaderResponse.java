package io.entente.coordinator.internal.api.http;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.CapacityChannel;
import org.apache.hc.core5.http.nio.support.classic.ContentInputStream;
import org.apache.hc.core5.http.nio.support.classic.SharedInputBuffer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * Turns the leader's response into this node's reply. One with a length is taken whole. Any other
 * is passed on as a stream, and is read from the leader only as fast as the client takes it.
 */
final class LeaderResponse implements AsyncResponseConsumer<HttpReply> {
  private static final List<String> HEADERS =
      List.of("retry-after", "www-authenticate", "allow", LeaderForwarder.NOT_LEADER);
  private static final int STREAM_BUFFER_BYTES = 64 << 10;

  /** Completes when a whole response has come, or when a stream begins. */
  final CompletableFuture<HttpReply> reply = new CompletableFuture<>();

  private final ApiRequest request;
  private final ReplyWriter replies;
  private @Nullable FutureCallback<HttpReply> whenRead;
  private @Nullable HttpReply result;
  private @Nullable ByteBuffer whole;
  private volatile @Nullable SharedInputBuffer stream;
  private volatile boolean brokenOff;

  LeaderResponse(ApiRequest request, ReplyWriter replies) {
    this.request = request;
    this.replies = replies;
  }

  @Override
  public void consumeResponse(
      HttpResponse head,
      @Nullable EntityDetails entity,
      HttpContext context,
      FutureCallback<HttpReply> callback)
      throws IOException {
    whenRead = callback;
    Header declared = head.getFirstHeader("content-type");
    String type = declared == null ? "application/octet-stream" : declared.getValue();
    long length = entity == null ? 0 : entity.getContentLength();
    if (length < 0) {
      SharedInputBuffer buffer = new SharedInputBuffer(STREAM_BUFFER_BYTES);
      stream = buffer;
      result = new HttpReply.Streamed(type, out -> passOn(buffer, out));
      reply.complete(result);
      return;
    }
    if (!request.tryReserveAnswer(length)) {
      reply.complete(replies.failure("a request", request.noRoomForAnswer()));
      throw new IOException("there is no room for the answer");
    }
    Map<String, String> headers = new HashMap<>();
    for (String name : HEADERS) {
      Header header = head.getFirstHeader(name);
      if (header != null) {
        headers.put(name, header.getValue());
      }
    }
    whole = ByteBuffer.allocate(Math.toIntExact(length));
    result = new HttpReply.Whole(head.getCode(), type, whole.duplicate(), headers);
    if (entity == null) {
      callback.completed(result);
    }
  }

  private void passOn(SharedInputBuffer buffer, OutputStream out) throws IOException {
    new ContentInputStream(buffer).transferTo(out);
    if (brokenOff) {
      throw new IOException("the leader's answer broke off");
    }
    out.close();
  }

  @Override
  public void updateCapacity(CapacityChannel channel) throws IOException {
    SharedInputBuffer buffer = stream;
    if (buffer == null) {
      channel.update(Integer.MAX_VALUE);
    } else {
      buffer.updateCapacity(channel);
    }
  }

  @Override
  public void consume(ByteBuffer part) {
    SharedInputBuffer buffer = stream;
    if (buffer == null) {
      requireNonNull(whole).put(part);
    } else {
      buffer.fill(part);
    }
  }

  @Override
  public void streamEnd(List<? extends Header> trailers) {
    requireNonNull(whenRead).completed(result);
  }

  /** Takes the end of the exchange: what was read, or why it failed or was dropped. */
  void end(@Nullable HttpReply read, @Nullable Throwable error) {
    brokenOff = error != null;
    SharedInputBuffer buffer = stream;
    if (buffer != null) {
      buffer.markEndStream();
    }
    if (error == null) {
      reply.complete(read);
    } else {
      reply.completeExceptionally(error instanceof IOException ? error : new IOException(error));
    }
  }

  @Override
  public void informationResponse(HttpResponse head, HttpContext context) {
    // The final one follows.
  }

  @Override
  public void failed(Exception cause) {
    // The exchange reports it.
  }

  @Override
  public void releaseResources() {
    // The client may still be reading the stream.
  }
}
