package io.entente.coordinator.internal.httpclient;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.protocol.internal.Url;
import io.netty.channel.EventLoop;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Keep-alive connections to other servers. Use it only on its thread, which it never blocks. */
public final class HttpConnectionPool implements AutoCloseable {
  /** For all origins together. Its users bound each one. */
  private static final int MAX_TOTAL = 8192;

  /** Below the 5 s after which common servers close a connection, so that no call races that. */
  private static final long KEEP_NANOS = SECONDS.toNanos(4);

  private final Connector connector;
  private final int maxTotal;
  private final Future<?> sweeps;

  /** By origin, from the one that has been idle for longest. */
  private final Map<String, Deque<OutgoingConnection>> idle = new HashMap<>();

  /**
   * Makes a pool with no connections.
   *
   * @param isOwn a test for the addresses and ports that are this server's own, which it refuses
   * @param tls asked once, at the first https URL
   */
  public HttpConnectionPool(
      EventLoop thread,
      BiPredicate<InetAddress, Integer> isOwn,
      Supplier<SSLContext> tls,
      Duration connectLimit) {
    this(
        thread,
        new Connector(thread, InetAddress::getAllByName, isOwn, tls, connectLimit),
        MAX_TOTAL);
  }

  HttpConnectionPool(EventLoop thread, Connector connector, int maxTotal) {
    this.connector = connector;
    this.maxTotal = maxTotal;
    sweeps = thread.scheduleWithFixedDelay(this::dropExpired, 1, 1, SECONDS);
  }

  /** The value of the Host header for a URL. */
  public static String host(Url url) {
    return url.origin().substring(url.origin().indexOf('/') + 2);
  }

  /**
   * A connection, which must be used or given back. The future is complete already if one was idle,
   * and otherwise completes later on the pool's thread. It fails with a {@link
   * RejectedExecutionException} if the cause is a limit of our own.
   */
  public CompletableFuture<OutgoingConnection> open(Url url) {
    String origin = url.origin();
    OutgoingConnection kept = takeIdle(origin);
    if (kept != null) {
      return CompletableFuture.completedFuture(kept);
    }
    return connector.connect(
        url,
        connector.count() < maxTotal || closeOneIdle(),
        channel -> new OutgoingConnection(channel, free -> keep(origin, free)));
  }

  private @Nullable OutgoingConnection takeIdle(String origin) {
    Deque<OutgoingConnection> kept = idle.get(origin);
    while (kept != null && !kept.isEmpty()) {
      OutgoingConnection latest = kept.removeLast();
      if (isUsable(latest)) {
        return latest;
      }
      latest.close();
    }
    return null;
  }

  private static boolean isUsable(OutgoingConnection connection) {
    return connection.isActive() && System.nanoTime() - connection.idleSince < KEEP_NANOS;
  }

  private void keep(String origin, OutgoingConnection connection) {
    connection.idleSince = System.nanoTime();
    idle.computeIfAbsent(origin, unused -> new ArrayDeque<>()).addLast(connection);
  }

  private boolean closeOneIdle() {
    for (Deque<OutgoingConnection> kept : idle.values()) {
      while (!kept.isEmpty()) {
        OutgoingConnection oldest = kept.removeFirst();
        if (oldest.isActive()) {
          oldest.close();
          return true;
        }
      }
    }
    return false;
  }

  private void dropExpired() {
    for (Deque<OutgoingConnection> kept : idle.values()) {
      while (!kept.isEmpty() && !isUsable(kept.getFirst())) {
        kept.removeFirst().close();
      }
    }
    idle.values().removeIf(Deque::isEmpty);
  }

  /** Any thread may call it. */
  @Override
  public void close() {
    sweeps.cancel(false);
    connector.close();
  }
}
