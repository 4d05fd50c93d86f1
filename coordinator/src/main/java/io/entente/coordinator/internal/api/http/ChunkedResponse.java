package io.entente.coordinator.internal.api.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.io.OutputStream;

/** A response in chunks. Its head leaves with the first, and each write waits for the client. */
final class ChunkedResponse extends OutputStream {

  private final Channel channel;
  private final String type;
  private final long patienceMs;
  private boolean started;

  ChunkedResponse(Channel channel, String type, long patienceMs) {
    this.patienceMs = patienceMs;
    this.channel = channel;
    this.type = type;
  }

  /** Until then, an error can still be the response. */
  boolean hasStarted() {
    return started;
  }

  @Override
  public void write(int one) throws IOException {
    write(new byte[] {(byte) one}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    send(new DefaultHttpContent(Unpooled.copiedBuffer(bytes, offset, length)));
  }

  @Override
  public void close() throws IOException {
    send(LastHttpContent.EMPTY_LAST_CONTENT);
  }

  private void send(HttpObject part) throws IOException {
    if (!started) {
      started = true;
      DefaultHttpResponse head =
          new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
      head.headers()
          .set(HttpHeaderNames.CONTENT_TYPE, type)
          .set(HttpHeaderNames.CACHE_CONTROL, "no-store");
      HttpUtil.setTransferEncodingChunked(head, true);
      send(head);
    }
    ChannelFuture written = channel.writeAndFlush(part);
    try {
      if (!written.await(patienceMs, MILLISECONDS) || !written.isSuccess()) {
        throw new IOException("the client has stopped reading");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("the coordinator is stopping", e);
    }
  }
}
