package io.entente.coordinator.internal.dispatch.http;

import io.entente.coordinator.internal.httpclient.OutgoingConnection;
import io.entente.coordinator.internal.memory.MemoryPool;
import io.entente.protocol.internal.Json;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Takes in one response, within the limit on its size and on all responses together. */
final class ResponseReceiver implements OutgoingConnection.Receiver {
  /** A response of this size is taken however much others hold. */
  private static final int TINY_BYTES = 1 << 10;

  /** Its buffer grows by doubling, and is copied at the end. */
  private static final int COPIES = 3;

  /** Netty's parser of dates throws at a longer text. */
  private static final int MAX_DATE_LENGTH = 64;

  /** Hears how an exchange has ended. */
  interface Listener {
    void answered(HttpDialect.Incoming response);

    void failed(Throwable cause);
  }

  private final CallSecrets secrets;
  private final int limit;
  private final MemoryPool.Lease room;
  private final Listener listener;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private int status;
  private boolean isJson;
  private long retryAfterMs;

  /** The lease is its owner's to close. */
  ResponseReceiver(CallSecrets secrets, int limit, MemoryPool.Lease room, Listener listener) {
    this.secrets = secrets;
    this.limit = limit;
    this.room = room;
    this.listener = listener;
  }

  /** The charset is passed over: JSON is Unicode, and an unknown one must not undo a success. */
  @Override
  public void head(HttpResponse head) {
    status = head.status().code();
    String type = head.headers().get(HttpHeaderNames.CONTENT_TYPE, "");
    int end = type.indexOf(';');
    String mime = (end < 0 ? type : type.substring(0, end)).strip().toLowerCase(Locale.ROOT);
    isJson = mime.equals("application/json") || mime.endsWith("+json");
    String wait = head.headers().get(HttpHeaderNames.RETRY_AFTER);
    retryAfterMs = wait == null ? 0 : millis(wait);
  }

  private static long millis(String retryAfter) {
    if (retryAfter.matches("\\d{1,9}")) {
      return Math.max(1, 1000 * Long.parseLong(retryAfter));
    }
    Date until =
        retryAfter.length() > MAX_DATE_LENGTH ? null : DateFormatter.parseHttpDate(retryAfter);
    return until == null
        ? 0
        : Math.max(1, Duration.between(Instant.now(), until.toInstant()).toMillis());
  }

  @Override
  public void part(ByteBuf part) throws IOException {
    long size = (long) body.size() + part.readableBytes();
    if (size > TINY_BYTES && !room.tryResize(COPIES * size)) {
      throw new IOException("the coordinator has no memory to spare for the response");
    }
    part.readBytes(body, part.readableBytes());
    if (isTooLarge()) {
      throw new IOException("the response is too large");
    }
  }

  private boolean isTooLarge() {
    return body.size() > limit;
  }

  /** If it has broken the exchange off for its size, the status still counts. */
  @Override
  public void ended(@Nullable Throwable failure) {
    if (failure != null && !isTooLarge()) {
      listener.failed(failure);
      return;
    }
    byte[] bytes = body.toByteArray();
    listener.answered(
        new HttpDialect.Incoming(
            status,
            isJson,
            isTooLarge() ? null : new Json(bytes),
            retryAfterMs,
            secrets.url(),
            () -> secrets.quote(bytes)));
  }
}
