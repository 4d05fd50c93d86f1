package io.entente.rigs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Requests to a coordinator that the test has started. */
public final class RawHttp {
  private RawHttp() {}

  public static HttpResponse<String> get(URI server, String target) {
    return send(HttpRequest.newBuilder(server.resolve(target)));
  }

  public static HttpResponse<String> send(HttpRequest.Builder request) {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .build()
        .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
        .join();
  }

  /** Sends text that a client library would refuse to, and returns all that comes back. */
  public static String raw(URI server, String request) throws IOException {
    try (Socket socket = new Socket(server.getHost(), server.getPort())) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
