package io.entente.coordinator.internal.api.http;

import io.netty.handler.codec.http.HttpMethod;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Sends a request on to the leader's HTTP port, which admits it as it would from its client. */
final class LeaderForwarder {
  /** On a request, whom it comes from. It also keeps the request from being forwarded again. */
  static final String CLIENT = "Entente-Forwarded-For";

  /** On a response, that the node does not lead. */
  static final String NOT_LEADER = "entente-not-leader";

  static final long CONNECT_MS = 2000;

  private static final List<String> REQUEST_HEADERS =
      List.of("authorization", "content-type", "traceparent", "tracestate");
  private static final List<String> RESPONSE_HEADERS =
      List.of("retry-after", "www-authenticate", "allow", NOT_LEADER);

  private final @Nullable SSLContext tls;
  private final ReplyWriter replies;

  /** Made at the first request, since loading it slows the start. */
  private @Nullable HttpClient client;

  LeaderForwarder(@Nullable SSLContext tls, ReplyWriter replies) {
    this.replies = replies;
    this.tls = tls;
  }

  /** Cancelling {@code wanted} drops the exchange, with any stream that it has begun. */
  @SuppressWarnings("FutureReturnValueIgnored") // It only cleans up.
  CompletableFuture<HttpReply> send(URI leader, ApiRequest request, CompletableFuture<?> wanted) {
    HttpMethod method = request.head().method();
    HttpRequest.Builder copy =
        HttpRequest.newBuilder(URI.create(leader + escaped(request.head().uri())))
            .header(CLIENT, request.peer())
            .method(
                method.equals(HttpMethod.HEAD) ? "GET" : method.name(),
                HttpRequest.BodyPublishers.ofByteArray(request.body().array()));
    for (String name : REQUEST_HEADERS) {
      request.head().headers().getAll(name).stream()
          .filter(value -> value.matches("[ -~]*"))
          .limit(name.equals("tracestate") ? 32 : 1)
          .forEach(value -> copy.header(name, value));
    }
    CompletableFuture<HttpResponse<HttpReply>> sent =
        client().sendAsync(copy.build(), head -> reader(head, request, wanted));
    wanted.exceptionally(
        dropped -> {
          sent.cancel(true);
          return null;
        });
    return sent.thenApply(HttpResponse::body);
  }

  /** Our port takes characters in an address that {@link URI} does not. */
  private static String escaped(String target) {
    return Pattern.compile("[^\\w.~!$&'()*+,;=:@/?%-]")
        .matcher(target)
        .replaceAll(odd -> String.format("%%%02X", odd.group().charAt(0) & 0xff));
  }

  private HttpResponse.BodySubscriber<HttpReply> reader(
      HttpResponse.ResponseInfo head, ApiRequest request, CompletableFuture<?> wanted) {
    String type = head.headers().firstValue("content-type").orElse("application/octet-stream");
    if (head.headers().firstValue("content-length").isEmpty()) {
      return HttpResponse.BodySubscribers.mapping(
          HttpResponse.BodySubscribers.ofInputStream(), in -> streamed(type, in, wanted));
    }
    long length = head.headers().firstValueAsLong("content-length").orElseThrow();
    if (!request.tryReserveAnswer(length)) {
      return HttpResponse.BodySubscribers.replacing(
          replies.failure("a request", request.noRoomForAnswer()));
    }
    Map<String, String> headers = new HashMap<>();
    RESPONSE_HEADERS.forEach(
        name -> head.headers().firstValue(name).ifPresent(value -> headers.put(name, value)));
    return HttpResponse.BodySubscribers.mapping(
        HttpResponse.BodySubscribers.ofByteArray(),
        body -> new HttpReply.Whole(head.statusCode(), type, ByteBuffer.wrap(body), headers));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It only cleans up.
  private static HttpReply streamed(String type, InputStream in, CompletableFuture<?> wanted) {
    wanted.whenComplete(
        (done, dropped) -> {
          try {
            in.close();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    return new HttpReply.Streamed(
        type,
        out -> {
          in.transferTo(out);
          if (wanted.isDone()) {
            throw new IOException("the leader has changed");
          }
          out.close();
        });
  }

  private HttpClient client() {
    if (client == null) {
      HttpClient.Builder builder =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .proxy(HttpClient.Builder.NO_PROXY)
              .connectTimeout(Duration.ofMillis(CONNECT_MS));
      client = (tls == null ? builder : builder.sslContext(tls)).build();
    }
    return client;
  }
}
