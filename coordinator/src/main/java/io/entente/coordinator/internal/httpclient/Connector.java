package io.entente.coordinator.internal.httpclient;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.protocol.internal.Url;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** Makes a pool's connections: it looks the name up, tries each address, and sets TLS up. */
@SuppressWarnings("FutureReturnValueIgnored") // Every path completes the connection's future.
final class Connector {
  private static final int MAX_CONNECTING = 256;

  /** Finds a name's addresses, and may block. */
  interface Names {
    InetAddress[] lookUp(String host) throws UnknownHostException;
  }

  private final EventLoop thread;
  private final Names names;
  private final BiPredicate<InetAddress, Integer> isOwn;
  private final Supplier<SSLContext> tlsSource;
  private final int limitMs;
  private final ChannelGroup channels;
  private @Nullable SSLContext tls;
  private int lookingUp;

  /** Looking a name up blocks, so each connection starts on a thread of its own. */
  private final ExecutorService workers =
      new ThreadPoolExecutor(
          0,
          MAX_CONNECTING,
          10,
          SECONDS,
          new SynchronousQueue<>(),
          new DefaultThreadFactory("entente-connect", true));

  /** Where a connection may go, and for https the engine that will check who is there. */
  private record Target(Iterator<InetAddress> addresses, int port, @Nullable SSLEngine engine) {}

  Connector(
      EventLoop thread,
      Names names,
      BiPredicate<InetAddress, Integer> isOwn,
      Supplier<SSLContext> tlsSource,
      Duration limit) {
    this.thread = thread;
    this.names = names;
    this.isOwn = isOwn;
    this.tlsSource = tlsSource;
    limitMs = Math.toIntExact(limit.toMillis());
    channels = new DefaultChannelGroup(thread, true);
  }

  /** The connections that are open, or are being made. */
  int count() {
    return channels.size() + lookingUp;
  }

  /** Its future completes in a later turn of the thread, even if there is no room. */
  CompletableFuture<OutgoingConnection> connect(
      Url url, boolean hasRoom, Function<Channel, OutgoingConnection> setUp) {
    CompletableFuture<OutgoingConnection> made = new CompletableFuture<>();
    if (!hasRoom) {
      thread.execute(() -> made.completeExceptionally(new RejectedExecutionException()));
      return made;
    }
    lookingUp++;
    CompletableFuture<Target> target =
        CompletableFuture.completedFuture(url).thenApplyAsync(this::prepare, workers);
    target.whenCompleteAsync(
        (found, error) -> {
          lookingUp--;
          if (error == null) {
            tryNextAddress(found, setUp, made);
          } else {
            made.completeExceptionally(error);
          }
        },
        thread);
    return made;
  }

  /** A name may stand for the coordinator itself, which only its address can show. */
  private Target prepare(Url url) {
    try {
      InetAddress[] addresses = names.lookUp(url.host());
      if (Arrays.stream(addresses).anyMatch(address -> isOwn.test(address, url.port()))) {
        throw new UnknownHostException("it is the coordinator's own port");
      }
      return new Target(
          Arrays.asList(addresses).iterator(),
          url.port(),
          url.scheme().equals("https") ? engine(url) : null);
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
  }

  private SSLEngine engine(Url url) {
    SSLEngine engine = tls().createSSLEngine(url.host(), url.port());
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    engine.setSSLParameters(parameters);
    return engine;
  }

  private synchronized SSLContext tls() {
    if (tls == null) {
      tls = tlsSource.get();
    }
    return tls;
  }

  private void tryNextAddress(
      Target target,
      Function<Channel, OutgoingConnection> setUp,
      CompletableFuture<OutgoingConnection> made) {
    new Bootstrap()
        .group(thread)
        .channel(NioSocketChannel.class)
        .disableResolver()
        .option(ChannelOption.TCP_NODELAY, true)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, limitMs)
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                channels.add(channel);
              }
            })
        .connect(new InetSocketAddress(target.addresses.next(), target.port))
        .addListener(
            (ChannelFuture connected) -> {
              if (connected.isSuccess()) {
                finish(connected.channel(), target.engine, setUp, made);
              } else if (target.addresses.hasNext()) {
                thread.execute(() -> tryNextAddress(target, setUp, made));
              } else {
                // Netty tells of a socket that could not be opened on another thread.
                thread.execute(() -> made.completeExceptionally(connected.cause()));
              }
            });
  }

  private void finish(
      Channel channel,
      @Nullable SSLEngine engine,
      Function<Channel, OutgoingConnection> setUp,
      CompletableFuture<OutgoingConnection> made) {
    OutgoingConnection connection = setUp.apply(channel);
    if (engine == null) {
      made.complete(connection);
      return;
    }
    SslHandler secure = new SslHandler(engine, workers);
    secure.setHandshakeTimeoutMillis(limitMs);
    channel.pipeline().addFirst(secure);
    secure
        .handshakeFuture()
        .addListener(
            handshake -> {
              if (handshake.isSuccess()) {
                made.complete(connection);
              } else {
                channel.close();
                made.completeExceptionally(handshake.cause());
              }
            });
  }

  /** Any thread may call it. */
  void close() {
    workers.shutdownNow();
    channels.close();
  }
}
