package io.entente.system.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.protocol.internal.wire.TaggedCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Clients and participants on loopback that send slowly, or never read. */
final class SlowPeers implements AutoCloseable {
  private static final int BUFFER_BYTES = 4096;

  private final TaggedCodec<Message> codec = MessageTags.codec();
  private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();
  private final ServerSocket deaf = new ServerSocket();

  SlowPeers() throws IOException {
    deaf.setReceiveBufferSize(BUFFER_BYTES);
    deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);
    open.add(deaf);
  }

  /** An HTTP participant whose connections the kernel accepts, and that nobody reads. */
  String deafUrl() {
    return "http://127.0.0.1:" + deaf.getLocalPort() + "/";
  }

  private Socket connect(int port) throws IOException {
    Socket socket = new Socket();
    open.add(socket);
    socket.setReceiveBufferSize(BUFFER_BYTES);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    return socket;
  }

  /** Sends the head of a request, with so much of a body of this length, and reads nothing. */
  Socket request(URI server, String line, int length, byte[] body) throws IOException {
    Socket socket = connect(server.getPort());
    socket
        .getOutputStream()
        .write(
            (line
                    + " HTTP/1.1\r\n"
                    + "Host: localhost\r\n"
                    + "Content-Type: application/json\r\n"
                    + "Content-Length: "
                    + length
                    + "\r\n\r\n")
                .getBytes(UTF_8));
    socket.getOutputStream().write(body);
    return socket;
  }

  /** Greets the port for SDKs, sends these, and reads nothing. */
  Socket sdk(String address, List<? extends Message> messages) throws IOException {
    Socket socket = connect(Integer.parseInt(address.split(":", -1)[1]));
    send(
        socket,
        1,
        new Message.Hello(
            Message.VERSION, Message.VERSION, "rude", "port-" + socket.getLocalPort(), null, null));
    for (int i = 0; i < messages.size(); i++) {
      send(socket, i + 2, messages.get(i));
    }
    return socket;
  }

  void send(Socket socket, long id, Message message) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    codec.write(message, body);
    startFrame(socket, id, body.size(), body.toByteArray());
  }

  static void startFrame(Socket socket, long id, int length, byte[] start) throws IOException {
    socket
        .getOutputStream()
        .write(
            ByteBuffer.allocate(12 + start.length).putInt(length).putLong(id).put(start).array());
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable each : open) {
      each.close();
    }
  }
}
