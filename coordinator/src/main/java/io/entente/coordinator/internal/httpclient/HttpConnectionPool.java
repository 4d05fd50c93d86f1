package io.entente.coordinator.internal.httpclient;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.protocol.internal.Url;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BiPredicate;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.config.TlsConfig;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.async.MinimalHttpAsyncClient;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManager;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.client5.http.nio.AsyncConnectionEndpoint;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http2.HttpVersionPolicy;
import org.apache.hc.core5.http2.config.H2Config;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.reactor.IOReactorConfig;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/** Keep-alive connections to other servers. Safe for many threads, and it never blocks. */
public final class HttpConnectionPool implements AutoCloseable {
  private static final int MAX_TOTAL = 8192;
  private static final int MAX_CONNECTING = 256;

  /** Below the 5 s after which common servers close a connection, so that no call races that. */
  private static final TimeValue KEEP = TimeValue.ofSeconds(4);

  private final Timeout connectTimeout;
  private final PoolingAsyncClientConnectionManager pool;
  private final MinimalHttpAsyncClient client;

  /** Looking a name up blocks, so each connection starts on a thread of its own. */
  private final ExecutorService connecting =
      new ThreadPoolExecutor(
          0,
          MAX_CONNECTING,
          10,
          SECONDS,
          new SynchronousQueue<>(),
          new DefaultThreadFactory("entente-connect", true));

  /** Takes a test for the addresses and ports that are this server's own, which it refuses. */
  public HttpConnectionPool(
      BiPredicate<InetAddress, Integer> isOwn, SSLContext tls, Duration connectLimit) {
    connectTimeout = Timeout.of(connectLimit);
    pool =
        PoolingAsyncClientConnectionManagerBuilder.create()
            .setMaxConnTotal(MAX_TOTAL)
            .setMaxConnPerRoute(MAX_TOTAL) // Its users bound each origin.
            .setDnsResolver(new Resolver(isOwn))
            .setTlsStrategy(new DefaultClientTlsStrategy(tls))
            .setDefaultTlsConfig(
                TlsConfig.custom()
                    .setVersionPolicy(HttpVersionPolicy.FORCE_HTTP_1)
                    .setHandshakeTimeout(connectTimeout)
                    .build())
            .build();
    client =
        HttpAsyncClients.createMinimal(
            H2Config.DEFAULT,
            Http1Config.custom().setMaxLineLength(16 << 10).setMaxHeaderCount(100).build(),
            IOReactorConfig.custom().setIoThreadCount(1).setTcpNoDelay(true).build(),
            pool);
    client.start();
  }

  public static HttpHost host(Url url) {
    return new HttpHost(
        url.scheme(), url.host(), url.origin().endsWith(":" + url.port()) ? url.port() : -1);
  }

  /** A connection, which must be given back with {@link #release}. */
  public CompletableFuture<AsyncConnectionEndpoint> open(Url url) {
    CompletableFuture<AsyncConnectionEndpoint> leased = new CompletableFuture<>();
    HttpRoute route =
        new HttpRoute(
            new HttpHost(url.scheme(), url.host(), url.port()), null, url.scheme().equals("https"));
    lease(route, leased);
    return leased.thenCompose(
        endpoint ->
            endpoint.isConnected()
                ? CompletableFuture.completedFuture(endpoint)
                : connect(endpoint));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of everything.
  private void lease(HttpRoute route, CompletableFuture<AsyncConnectionEndpoint> into) {
    pool.lease("", route, null, connectTimeout, completing(into));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of everything.
  private CompletableFuture<AsyncConnectionEndpoint> connect(AsyncConnectionEndpoint endpoint) {
    CompletableFuture<AsyncConnectionEndpoint> connected = new CompletableFuture<>();
    Runnable start =
        () ->
            pool.connect(
                endpoint,
                client,
                connectTimeout,
                null,
                HttpClientContext.create(),
                completing(connected));
    return CompletableFuture.completedFuture(start)
        .thenRunAsync(start, connecting)
        .thenCompose(started -> connected)
        .whenComplete(
            (same, error) -> {
              if (error != null) {
                release(endpoint, false);
              }
            });
  }

  public void release(AsyncConnectionEndpoint endpoint, boolean reusable) {
    if (!reusable) {
      endpoint.close(CloseMode.IMMEDIATE);
    }
    pool.release(endpoint, null, KEEP);
  }

  public void dropIdle() {
    pool.closeExpired();
  }

  public static <T> FutureCallback<T> completing(CompletableFuture<T> future) {
    return new FutureCallback<>() {
      @Override
      public void completed(T result) {
        future.complete(result);
      }

      @Override
      public void failed(Exception error) {
        future.completeExceptionally(error);
      }

      @Override
      public void cancelled() {
        future.completeExceptionally(new IOException("the connection was closed"));
      }
    };
  }

  @Override
  public void close() {
    connecting.shutdownNow();
    pool.close(CloseMode.IMMEDIATE);
    client.close(
        CloseMode.GRACEFUL); // Otherwise its thread finds its selector closed, and logs that.
  }

  /** A name may stand for the coordinator itself, which only its address can show. */
  private static final class Resolver extends SystemDefaultDnsResolver {
    private final BiPredicate<InetAddress, Integer> isOwn;

    Resolver(BiPredicate<InetAddress, Integer> isOwn) {
      this.isOwn = isOwn;
    }

    @Override
    public List<InetSocketAddress> resolve(String host, int port) throws UnknownHostException {
      List<InetAddress> addresses = List.of(resolve(host));
      if (addresses.stream().anyMatch(address -> isOwn.test(address, port))) {
        throw new UnknownHostException("it is the coordinator's own port");
      }
      return addresses.stream().map(address -> new InetSocketAddress(address, port)).toList();
    }
  }
}
