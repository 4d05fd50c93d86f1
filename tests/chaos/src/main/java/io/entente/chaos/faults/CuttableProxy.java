package io.entente.chaos.faults;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Carries connections to a loopback port, and can cut them. */
public final class CuttableProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int target;

  @SuppressWarnings("FutureReturnValueIgnored")
  public // It ends when the listener closes.
  CuttableProxy(int target) throws IOException {
    this.target = target;
    threads.submit(this::accept);
  }

  public String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // A connection that fails is closed, which its ends see.
  private boolean accept() throws IOException {
    while (!listener.isClosed()) {
      Socket client = listener.accept();
      threads.submit(
          () -> {
            try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
              sockets.add(client);
              threads.submit(() -> pump(server, client));
              return pump(client, server);
            } finally {
              sockets.remove(client);
            }
          });
    }
    return true;
  }

  private static long pump(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      return from.getInputStream().transferTo(to.getOutputStream());
    }
  }

  public void cut() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
    threads.shutdown();
  }
}
