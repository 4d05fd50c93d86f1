package io.entente.rigs;

import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.wire.MessageTags;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;

/** A TCP relay on loopback that can lose what it carries while its connections stay open. */
public final class LossyRelay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
  public volatile boolean losingRequests;
  public volatile boolean losingResponses;

  public LossyRelay(String target) throws IOException {
    int port = Integer.parseInt(target.substring(target.indexOf(':') + 1));
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
            sockets.addAll(List.of(client, server));
            threads.submit(() -> pump(client, server, () -> losingRequests, sent));
            threads.submit(
                () -> pump(server, client, () -> losingResponses, OutputStream.nullOutputStream()));
          }
        });
  }

  public String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  /** What a client on one connection has sent so far. */
  public List<Message> messages() throws IOException {
    List<Message> messages = new ArrayList<>();
    for (ByteBuffer frames = ByteBuffer.wrap(sent.toByteArray()); frames.hasRemaining(); ) {
      byte[] body = new byte[frames.getInt()];
      frames.getLong();
      frames.get(body);
      messages.add(MessageTags.codec().read(body));
    }
    return messages;
  }

  /** Passes on no close either, as a dead link would not. */
  private Void pump(Socket from, Socket to, BooleanSupplier losing, OutputStream copy)
      throws IOException {
    byte[] buffer = new byte[8192];
    boolean lost = false;
    for (int read = from.getInputStream().read(buffer);
        read >= 0;
        read = from.getInputStream().read(buffer)) {
      lost |= losing.getAsBoolean();
      if (!lost) {
        copy.write(buffer, 0, read);
        to.getOutputStream().write(buffer, 0, read);
      }
    }
    return null;
  }

  /** Ends the present connections, and carries the next ones faithfully. */
  public void reset() throws IOException {
    for (Socket socket = sockets.poll(); socket != null; socket = sockets.poll()) {
      socket.close();
    }
    losingRequests = false;
    losingResponses = false;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    reset();
    threads.shutdown();
  }
}
