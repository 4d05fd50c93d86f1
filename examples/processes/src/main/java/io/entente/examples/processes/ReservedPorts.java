package io.entente.examples.processes;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Free loopback ports for servers that must be named before they start. */
public final class ReservedPorts implements AutoCloseable {
  /** Below those that the system gives out, so that none is taken while its server is down. */
  private static final int LOWEST = 20_000;

  private static final int HIGHEST = 32_000;

  /** The UDP port of the same number keeps every other user of this class away. */
  private final List<DatagramSocket> claims = new ArrayList<>();

  public ReservedPorts(int count) {
    while (claims.size() < count) {
      claim(ThreadLocalRandom.current().nextInt(LOWEST, HIGHEST));
    }
  }

  public int get(int index) {
    return claims.get(index).getLocalPort();
  }

  private void claim(int port) {
    try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      claims.add(new DatagramSocket(probe.getLocalSocketAddress()));
    } catch (BindException taken) {
      // The caller tries another.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    claims.forEach(DatagramSocket::close);
  }
}
