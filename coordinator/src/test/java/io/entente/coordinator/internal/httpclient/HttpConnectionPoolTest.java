package io.entente.coordinator.internal.httpclient;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.Url;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A pool of two connections, for which every name stands for ::1 and then for 127.0.0.1. */
@SuppressWarnings({"deprecation", "FutureReturnValueIgnored"})
class HttpConnectionPoolTest {
  private final EventLoopGroup group = new NioEventLoopGroup(1);
  private final EventLoop thread = group.next();
  private volatile int ownPort;
  private final HttpConnectionPool pool =
      new HttpConnectionPool(
          thread,
          new Connector(
              thread,
              host ->
                  new InetAddress[] {
                    InetAddress.getByName("::1"), InetAddress.getByName("127.0.0.1")
                  },
              (address, port) -> address.getHostAddress().equals("127.0.0.1") && port == ownPort,
              () -> {
                throw new AssertionError("no URL is https");
              },
              Duration.ofMinutes(1)),
          2);
  private ServerSocket server;

  @BeforeEach
  void listen() throws IOException {
    server = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"));
    server.setSoTimeout(60_000);
  }

  @AfterEach
  void stop() throws IOException {
    pool.close();
    group.shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
    server.close();
  }

  /** Asks for them all in one turn of the pool's thread. */
  private List<CompletableFuture<OutgoingConnection>> openAll(String... hosts) {
    return CompletableFuture.supplyAsync(
            () ->
                Stream.of(hosts)
                    .map(
                        host ->
                            pool.open(Url.parse("http://" + host + ":" + server.getLocalPort())))
                    .toList(),
            thread)
        .join();
  }

  private OutgoingConnection open(String host) {
    return openAll(host).get(0).join();
  }

  @Test
  void anAddressThatRefusesIsFollowedByTheNext() throws IOException {
    assertThat(open("a").isActive()).isTrue();
    server.accept().close();
  }

  @Test
  void connectionsThatNoAddressTakesLeaveTheirRoom() throws IOException {
    server.close();
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(() -> open("a")).hasRootCauseInstanceOf(ConnectException.class);
    }
  }

  @Test
  void aNameIsRefusedIfAnyOfItsAddressesIsOurOwn() {
    ownPort = server.getLocalPort();
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(() -> open("a")).hasRootCauseMessage("it is the coordinator's own port");
    }
  }

  @Test
  void theLimitHoldsForConnectionsThatAreAskedForAtOnce() {
    List<CompletableFuture<OutgoingConnection>> asked = openAll("a", "b", "c");
    assertThat(asked.get(0).join().isActive()).isTrue();
    assertThat(asked.get(1).join().isActive()).isTrue();
    assertThatThrownBy(asked.get(2)::join).hasRootCauseInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void atTheLimitOnlyAnIdleConnectionMakesRoom() {
    OutgoingConnection first = open("a");
    OutgoingConnection second = open("b");
    assertThatThrownBy(() -> open("c")).hasRootCauseInstanceOf(RejectedExecutionException.class);

    thread.execute(first::giveBack);
    assertThat(open("c").isActive()).isTrue();
    assertThat(first.isActive()).isFalse();
    assertThat(second.isActive()).isTrue();
  }
}
