package io.entente.coordinator.internal.dispatch.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.coordinator.internal.memory.MemoryPool;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Url;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncResponseConsumer;
import org.apache.hc.core5.http.nio.entity.AbstractBinDataConsumer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Takes in one response, within the limit on its size and on all responses together. */
final class ResponseReceiver extends AbstractBinDataConsumer
    implements AsyncResponseConsumer<HttpDialect.Incoming> {
  private static final int WORDS_BYTES = 16 << 10;

  /** A response of this size is taken however much others hold. */
  private static final int TINY_BYTES = 1 << 10;

  /** Its buffer grows by doubling, and is copied at the end. */
  private static final int COPIES = 3;

  /** Shorter values would match ordinary words, and garble a participant's reason. */
  private static final int MIN_SECRET = 8;

  private final Url url;
  private final UrlCaller.Attempt attempt;
  private final int limit;
  private final MemoryPool.Lease room;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private @Nullable FutureCallback<HttpDialect.Incoming> whenWhole;
  private int status;
  private boolean isJson;
  private long retryAfterMs;
  private boolean tooLarge;

  /** The lease is its owner's to close. */
  ResponseReceiver(Url url, UrlCaller.Attempt attempt, int limit, MemoryPool.Lease room) {
    this.url = url;
    this.attempt = attempt;
    this.limit = limit;
    this.room = room;
  }

  @Override
  public void consumeResponse(
      HttpResponse response,
      @Nullable EntityDetails entity,
      HttpContext context,
      FutureCallback<HttpDialect.Incoming> callback) {
    whenWhole = callback;
    start(response);
    if (entity == null) {
      completed();
    }
  }

  @Override
  public void informationResponse(HttpResponse response, HttpContext context) {
    // The final one follows.
  }

  @Override
  protected void completed() {
    requireNonNull(whenWhole).completed(buildResult());
  }

  @Override
  public void failed(Exception cause) {
    // The exchange reports it.
  }

  /** The charset is passed over: JSON is Unicode, and an unknown one must not undo a success. */
  private void start(HttpResponse response) {
    status = response.getCode();
    Header type = response.getFirstHeader("Content-Type");
    String mime =
        type == null
            ? ""
            : type.getValue().replaceFirst(";.*", "").strip().toLowerCase(Locale.ROOT);
    isJson = mime.equals("application/json") || mime.endsWith("+json");
    Header wait = response.getFirstHeader("Retry-After");
    if (wait != null && wait.getValue().matches("\\d{1,9}")) {
      retryAfterMs = Math.max(1, 1000 * Long.parseLong(wait.getValue()));
    } else if (wait != null) {
      Instant until = DateUtils.parseStandardDate(wait.getValue());
      retryAfterMs =
          until == null ? 0 : Math.max(1, Duration.between(Instant.now(), until).toMillis());
    }
  }

  @Override
  protected int capacityIncrement() {
    return Integer.MAX_VALUE;
  }

  @Override
  protected synchronized void data(ByteBuffer part, boolean last) throws IOException {
    byte[] bytes = new byte[part.remaining()];
    long size = (long) body.size() + bytes.length;
    if (size > TINY_BYTES && !room.tryResize(COPIES * size)) {
      throw new IOException("the coordinator has no memory to spare for the response");
    }

    part.get(bytes);
    body.writeBytes(bytes);
    if (body.size() > limit) {
      tooLarge = true;
      throw new IOException("the response is too large");
    }
  }

  /** Whether it broke the exchange off itself, so that its status still counts. */
  synchronized boolean isTooLarge() {
    return tooLarge;
  }

  synchronized HttpDialect.Incoming buildResult() {
    byte[] bytes = body.toByteArray();
    String words = new String(bytes, 0, Math.min(bytes.length, WORDS_BYTES), UTF_8).strip();
    words = words.isEmpty() ? "" : withoutSecrets(words);
    return new HttpDialect.Incoming(
        status,
        isJson,
        tooLarge ? null : new Json(bytes),
        retryAfterMs,
        words,
        url + " answered " + status + (words.isEmpty() ? "" : ": " + words));
  }

  /** Servers like to repeat a request's address and headers in their errors. */
  String withoutSecrets(String text) {
    List<String> secrets = new ArrayList<>();
    for (String pair : url.query().split("&", -1)) {
      String value = pair.substring(pair.indexOf('=') + 1);
      secrets.addAll(List.of(value, URLDecoder.decode(value, UTF_8)));
    }
    String user = url.userInfo();
    if (user != null) {
      secrets.addAll(
          List.of(
              user, user.substring(user.indexOf(':') + 1), String.valueOf(url.basicCredentials())));
    }
    if (attempt.plan().foreign() != null) {
      attempt
          .plan()
          .foreign()
          .headers()
          .values()
          .forEach(
              value -> secrets.addAll(List.of(value, value.substring(value.lastIndexOf(' ') + 1))));
    }
    String clean = url.query().isEmpty() ? text : text.replace("?" + url.query(), "?***");
    for (String secret : secrets) {
      clean = secret.length() < MIN_SECRET ? clean : clean.replace(secret, "***");
    }
    return clean;
  }

  @Override
  public void releaseResources() {
    // Its result has yet to be read.
  }
}
