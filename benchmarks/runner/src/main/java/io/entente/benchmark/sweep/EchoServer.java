package io.entente.benchmark.sweep;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The least that any server does: it reads bytes from a loopback socket, perhaps appends them to a
 * file and syncs that, and sends them back.
 */
final class EchoServer implements AutoCloseable {
  private static final long MAX_FILE_BYTES = 64 << 20;

  private final Path file;
  private final Socket client;
  private final DataInputStream answers;
  private final DataOutputStream requests;

  EchoServer(Path folder) throws IOException {
    file = folder.resolve("echo");
    try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      client = new Socket(port.getInetAddress(), port.getLocalPort());
      Socket accepted = port.accept();
      Thread thread = new Thread(() -> serve(accepted), "echo");
      thread.setDaemon(true);
      thread.start();
    }
    answers = input(client);
    requests = output(client);
  }

  /** For a plan whose branches run side by side: a synced trip to begin, and one to decide. */
  Case.Baseline twoSyncs(int bytesEach) {
    return new Case.Baseline("2 synced trips", size -> trips(2, size * bytesEach, true));
  }

  Case.Baseline oneSync(int bytesEach) {
    return new Case.Baseline("1 synced trip", size -> trips(1, size * bytesEach, true));
  }

  /** For steps that follow each other. */
  Case.Baseline syncForEach() {
    return new Case.Baseline("n+1 synced trips", size -> trips(size + 1, Inputs.ITEM_BYTES, true));
  }

  Case.Baseline oneTrip(int bytesEach) {
    return new Case.Baseline("1 trip", size -> trips(1, size * bytesEach, false));
  }

  /** For a request whose bytes do not depend on the size. */
  Case.Baseline fixedTrip(int bytes, boolean synced) {
    return new Case.Baseline(synced ? "1 synced trip" : "1 trip", size -> trips(1, bytes, synced));
  }

  private Case.Operation trips(int count, int length, boolean synced) {
    byte[] bytes = new byte[length];
    return () -> {
      for (int i = 0; i < count; i++) {
        requests.writeBoolean(synced);
        requests.writeInt(length);
        requests.write(bytes);
        requests.flush();
        answers.readFully(bytes, 0, answers.readInt());
      }
    };
  }

  private void serve(Socket socket) {
    try (socket;
        FileChannel log =
            FileChannel.open(
                file,
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
      DataInputStream in = input(socket);
      DataOutputStream out = output(socket);
      for (int synced = in.read(); synced >= 0; synced = in.read()) {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        if (synced > 0) {
          if (log.position() > MAX_FILE_BYTES) {
            log.truncate(0);
          }
          log.write(ByteBuffer.wrap(bytes));
          log.force(false);
        }
        out.writeInt(bytes.length);
        out.write(bytes);
        out.flush();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DataInputStream input(Socket socket) throws IOException {
    return new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  private static DataOutputStream output(Socket socket) throws IOException {
    socket.setTcpNoDelay(true);
    return new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
  }

  @Override
  public void close() throws IOException {
    client.close();
  }
}
