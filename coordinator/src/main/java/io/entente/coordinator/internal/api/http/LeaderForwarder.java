package io.entente.coordinator.internal.api.http;

import io.entente.coordinator.internal.httpclient.HttpConnectionPool;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Url;
import io.netty.handler.codec.http.HttpMethod;
import java.net.ConnectException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.nio.AsyncRequestProducer;
import org.apache.hc.core5.http.nio.entity.AsyncEntityProducers;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.ssl.SSLContexts;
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

  private final @Nullable SSLContext tls;
  private final ReplyWriter replies;

  /** Made at the first request, since loading it slows the start. */
  private volatile @Nullable HttpConnectionPool connections;

  LeaderForwarder(@Nullable SSLContext tls, ReplyWriter replies) {
    this.replies = replies;
    this.tls = tls;
  }

  /**
   * Completing {@code wanted} drops the exchange, with any stream that it has begun. A request that
   * was never sent fails with a {@link ConnectException}.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Every path completes the reply.
  CompletableFuture<HttpReply> send(URI leader, ApiRequest request, CompletableFuture<?> wanted) {
    Url url = Url.parse(leader.toString());
    AsyncRequestProducer copy = copy(url, request);
    LeaderResponse response = new LeaderResponse(request, replies);
    HttpConnectionPool pool = connections();
    pool.open(url)
        .whenComplete(
            (connection, error) -> {
              if (error != null) {
                Throwable cause = ReplyWriter.unwrap(error);
                response.reply.completeExceptionally(
                    new ConnectException(Text.cause(cause)).initCause(cause));
                return;
              }
              if (wanted.isDone()) {
                pool.release(connection, true);
                return;
              }
              CompletableFuture<HttpReply> exchange = new CompletableFuture<>();
              exchange.whenComplete(
                  (whole, broken) -> {
                    pool.release(connection, broken == null);
                    response.end(whole, broken);
                  });
              wanted.whenComplete((done, dropped) -> exchange.cancel(false));
              try {
                connection.execute(
                    "",
                    copy,
                    response,
                    HttpClientContext.create(),
                    HttpConnectionPool.completing(exchange));
              } catch (RuntimeException e) {
                exchange.completeExceptionally(e);
              }
            });
    return response.reply;
  }

  private static AsyncRequestProducer copy(Url leader, ApiRequest request) {
    HttpMethod method = request.head().method();
    BasicHttpRequest copy =
        new BasicHttpRequest(
            method.equals(HttpMethod.HEAD) ? "GET" : method.name(),
            HttpConnectionPool.host(leader),
            escaped(request.head().uri()));
    copy.addHeader(CLIENT, request.peer());
    for (String name : REQUEST_HEADERS) {
      request.head().headers().getAll(name).stream()
          .filter(value -> value.matches("[ -~]*"))
          .limit(name.equals("tracestate") ? 32 : 1)
          .forEach(value -> copy.addHeader(name, value));
    }
    byte[] body = request.body().array();
    return new BasicRequestProducer(
        copy, body.length == 0 ? null : AsyncEntityProducers.create(body, null));
  }

  /** Our port takes characters in an address that a request may not be sent with. */
  private static String escaped(String target) {
    return Pattern.compile("[^\\w.~!$&'()*+,;=:@/?%-]")
        .matcher(target)
        .replaceAll(odd -> String.format("%%%02X", odd.group().charAt(0) & 0xff));
  }

  private HttpConnectionPool connections() {
    HttpConnectionPool made = connections;
    if (made == null) {
      made =
          new HttpConnectionPool(
              (address, port) -> false,
              tls == null ? SSLContexts.createDefault() : tls,
              Duration.ofMillis(CONNECT_MS));
      connections = made;
    }
    return made;
  }

  /** Any thread may call it, once no more requests come. */
  @Override
  public void close() {
    HttpConnectionPool made = connections;
    if (made != null) {
      made.close();
    }
  }
}
