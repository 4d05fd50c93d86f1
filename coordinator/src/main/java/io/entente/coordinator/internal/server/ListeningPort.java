package io.entente.coordinator.internal.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.settings.NetworkSettings;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * A listening socket. It is bound before the journal opens, so that a port in use leaves the data
 * untouched, and clients that come during recovery wait in its backlog.
 */
final class ListeningPort {
  /** So many connections past the limit are told why. Any more are just closed. */
  private static final int TOLD = 64;

  private final Channel channel;
  private final ChannelGroup sockets;
  private final NetworkSettings network;
  private volatile @Nullable Endpoint endpoint;
  private int connections;

  /** Serves a connection or, given a refusal, says that and closes it. */
  interface Endpoint {
    void serve(Channel connection, @Nullable RefusedException refusal);
  }

  ListeningPort(String name, NetworkSettings network, int port, EventLoop thread) {
    this.network = network;
    sockets = new DefaultChannelGroup(thread, true);
    ChannelFuture bound =
        new ServerBootstrap()
            .group(thread)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.AUTO_READ, false)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel child) {
                    accept(child);
                  }
                })
            .bind(network.bind(), port)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new StartException(
          "cannot listen on "
              + NetUtil.toSocketAddressString(new InetSocketAddress(network.bind(), port))
              + " ("
              + name
              + "): "
              + Text.cause(bound.cause()));
    }
    channel = bound.channel();
    sockets.add(channel);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows the close.
  private void accept(Channel child) {
    sockets.add(child);
    int excess = ++connections - network.maxConnections();
    child.closeFuture().addListener(closed -> connections--);
    if (excess > TOLD) {
      child.close();
      return;
    }
    if (network.tls() != null) {
      SSLEngine engine = network.tls().createSSLEngine();
      engine.setUseClientMode(false);
      engine.setNeedClientAuth(network.needsClientCertificate());
      child.pipeline().addLast(new SslHandler(engine));
    }
    requireNonNull(endpoint)
        .serve(
            child,
            excess <= 0
                ? null
                : new RefusedException(
                    ErrorCode.UNAVAILABLE,
                    "this port has "
                        + network.maxConnections()
                        + " connections, which is the limit (max-connections)"));
  }

  void open(Endpoint served) {
    endpoint = served;
    channel.config().setAutoRead(true);
  }

  /** An event loop of Netty 4.2 that is stopped while it runs a task may close nothing. */
  void close() {
    sockets.close().awaitUninterruptibly(5, SECONDS);
  }

  InetSocketAddress address() {
    return (InetSocketAddress) channel.localAddress();
  }
}
