package io.entente.coordinator.internal.api.http;

import io.entente.coordinator.internal.httpclient.HttpConnectionPool;
import io.entente.protocol.internal.Pem;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Url;
import io.netty.buffer.Unpooled;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import java.net.ConnectException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Sends a request on to the leader's HTTP port, which admits it as it would from its client. */
final class LeaderForwarder implements AutoCloseable {
  /** On a request, whom it comes from. It also keeps the request from being forwarded again. */
  static final String CLIENT = "Entente-Forwarded-For";

  /** On a response, that the node does not lead. */
  static final String NOT_LEADER = "entente-not-leader";

  static final long CONNECT_MS = 2000;

  private static final List<String> REQUEST_HEADERS =
      List.of("authorization", "content-type", "traceparent", "tracestate");

  /** Our port takes characters in an address that a request may not be sent with. */
  private static final Pattern ODD = Pattern.compile("[^\\w.~!$&'()*+,;=:@/?%-]");

  private static final Pattern PRINTABLE = Pattern.compile("[ -~]*");

  private final HttpConnectionPool connections;
  private final ReplyWriter replies;

  LeaderForwarder(EventLoop thread, @Nullable SSLContext tls, ReplyWriter replies) {
    this.replies = replies;
    connections =
        new HttpConnectionPool(
            thread,
            (address, port) -> false,
            () -> tls == null ? Pem.context(null, null, null) : tls,
            Duration.ofMillis(CONNECT_MS));
  }

  /**
   * Completing {@code wanted} drops the exchange, with any stream that it has begun. A request that
   * was never sent fails with a {@link ConnectException}.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Every path completes the reply.
  CompletableFuture<HttpReply> send(URI leader, ApiRequest request, CompletableFuture<?> wanted) {
    Url url = Url.parse(leader.toString());
    HttpRequest head = copy(url, request);
    CompletableFuture<HttpReply> reply = new CompletableFuture<>();
    connections
        .open(url)
        .whenComplete(
            (connection, error) -> {
              if (error != null) {
                Throwable cause = ReplyWriter.unwrap(error);
                reply.completeExceptionally(
                    new ConnectException(Text.cause(cause)).initCause(cause));
              } else if (wanted.isDone()) {
                connection.giveBack();
              } else {
                LeaderResponse response = new LeaderResponse(connection, request, replies, reply);
                connection.send(head, Unpooled.wrappedBuffer(request.body().array()), response);
                wanted.whenComplete((done, dropped) -> response.drop());
              }
            });
    return reply;
  }

  /** Whether a request has failed after waiting for its connection for {@link #CONNECT_MS}. */
  static boolean hasTimedOut(Throwable failure) {
    return failure.getCause() instanceof ConnectTimeoutException
        || failure.getCause() instanceof SslHandshakeTimeoutException;
  }

  private static HttpRequest copy(Url leader, ApiRequest request) {
    HttpMethod method = request.head().method();
    HttpRequest copy =
        new DefaultHttpRequest(
            HttpVersion.HTTP_1_1,
            method.equals(HttpMethod.HEAD) ? HttpMethod.GET : method,
            escaped(request.head().uri()));
    copy.headers()
        .add(HttpHeaderNames.HOST, HttpConnectionPool.host(leader))
        .addInt(HttpHeaderNames.CONTENT_LENGTH, request.body().array().length)
        .add(CLIENT, request.peer());
    for (String name : REQUEST_HEADERS) {
      request.head().headers().getAll(name).stream()
          .filter(value -> PRINTABLE.matcher(value).matches())
          .limit(name.equals("tracestate") ? 32 : 1)
          .forEach(value -> copy.headers().add(name, value));
    }
    return copy;
  }

  private static String escaped(String target) {
    return ODD.matcher(target)
        .replaceAll(odd -> String.format("%%%02X", odd.group().charAt(0) & 0xff));
  }

  /** Any thread may call it, once no more requests come. */
  @Override
  public void close() {
    connections.close();
  }
}
