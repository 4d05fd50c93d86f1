package io.entente.examples.processes;

import static java.util.Objects.requireNonNullElse;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Carries the connections between a cluster's processes, and can hold back what one of them sends
 * or is sent. As on a network, nothing is lost: the bytes arrive once the way is open again. It
 * needs Linux, to tell which process has dialled.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A connection that fails is closed, which its ends see.
public final class PartitionProxy implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Closeable> sockets = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Cut cut;

  private record Cut(long pid, int port, boolean sending, boolean receiving) {}

  /** Returns a port that leads to this one. */
  int listenFor(int target) throws IOException {
    ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    sockets.add(listener);
    threads.submit(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            threads.submit(() -> carry(client, target));
          }
          return true;
        });
    return listener.getLocalPort();
  }

  /** Holds back what the process that listens on this port sends, or is sent, or both. */
  void cut(ProcessHandle process, int port, boolean sending, boolean receiving) {
    cut = new Cut(process.pid(), port, sending, receiving);
  }

  void mend() {
    cut = null;
  }

  private boolean carry(Socket client, int target) throws IOException, InterruptedException {
    sockets.add(client);
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
      long connectingPid = connectingPid(client);
      threads.submit(
          () ->
              pump(
                  server,
                  client,
                  now ->
                      (now.sending && now.port == target)
                          || (now.receiving && now.pid == connectingPid)));
      return pump(
          client,
          server,
          now ->
              (now.sending && now.pid == connectingPid) || (now.receiving && now.port == target));
    } finally {
      sockets.remove(client);
    }
  }

  private boolean pump(Socket from, Socket to, Predicate<Cut> blocked)
      throws IOException, InterruptedException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[64 << 10];
      for (int read = from.getInputStream().read(buffer);
          read >= 0;
          read = from.getInputStream().read(buffer)) {
        for (Cut now = cut; now != null && blocked.test(now); now = cut) {
          Thread.sleep(5);
        }
        to.getOutputStream().write(buffer, 0, read);
      }
      return true;
    }
  }

  /** The child process that holds the other end. */
  private static long connectingPid(Socket client) throws IOException {
    Pattern ends =
        Pattern.compile(
            ":%04X \\w+:%04X( +\\S+){6} +(\\d+)"
                .formatted(client.getPort(), client.getLocalPort()));
    for (String table : List.of("/proc/net/tcp6", "/proc/net/tcp")) {
      Matcher line =
          ends.matcher(Files.exists(Path.of(table)) ? Files.readString(Path.of(table)) : "");
      if (line.find()) {
        for (ProcessHandle child : ProcessHandle.current().children().toList()) {
          if (holds(child, "socket:[" + line.group(2) + "]")) {
            return child.pid();
          }
        }
      }
    }
    throw new IOException("no child process has dialled");
  }

  private static boolean holds(ProcessHandle process, String socket) {
    for (File file :
        requireNonNullElse(new File("/proc/" + process.pid() + "/fd").listFiles(), new File[0])) {
      if (socket.equals(target(file))) {
        return true;
      }
    }
    return false;
  }

  private static String target(File link) {
    try {
      return Files.readSymbolicLink(link.toPath()).toString();
    } catch (IOException e) {
      return "closed meanwhile";
    }
  }

  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    for (Closeable socket : sockets) {
      socket.close();
    }
  }
}
