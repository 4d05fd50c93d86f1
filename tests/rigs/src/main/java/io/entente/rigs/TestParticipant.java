package io.entente.rigs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import javax.net.ssl.SSLContext;

/**
 * An HTTP participant on loopback. It records its calls, and answers each path as it is told to.
 */
public final class TestParticipant implements AutoCloseable {
  public final List<Call> calls = new CopyOnWriteArrayList<>();
  private final Map<String, Function<Call, Reply>> answers = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final SSLContext tls;
  private HttpServer server;
  private int port;

  /** A request as it arrived. */
  public record Call(String method, URI target, Headers headers, String body, int clientPort) {
    public String header(String name) {
      return headers.getFirst(name);
    }

    public JsonNode json() {
      return ApiTestClient.parse(body);
    }
  }

  /** What to answer, with the headers as names and values by turns. */
  public record Reply(int status, String body, String... headers) {
    public static Reply json(String body) {
      return new Reply(200, body, "Content-Type", "application/json");
    }
  }

  public TestParticipant() {
    this(null);
  }

  public TestParticipant(SSLContext tls) {
    this.tls = tls;
    start();
  }

  /** Listens, on the same port as before. */
  public void start() {
    try {
      InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
      server = tls == null ? HttpServer.create(address, 500) : HttpsServer.create(address, 500);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (server instanceof HttpsServer secure) {
      secure.setHttpsConfigurator(new HttpsConfigurator(tls));
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
    port = server.getAddress().getPort();
  }

  public void stop() {
    server.stop(0);
  }

  public int port() {
    return port;
  }

  public String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }

  /** The fields of a TCC branch whose paths are /NAME/try and so on. */
  public String tcc(String name) {
    return "'name': '%s', 'urls': {'try': '%2$s/try', 'confirm': '%2$s/confirm', 'cancel': '%2$s/cancel'}"
        .formatted(name, url("/" + name));
  }

  public String step(String name) {
    return "'name': '%s', 'urls': {'action': '%2$s/do', 'compensate': '%2$s/undo'}"
        .formatted(name, url("/" + name));
  }

  public void on(String path, Function<Call, Reply> answer) {
    answers.put(path, answer);
  }

  /** Gives these replies in turn, and the last one from then on. */
  public void on(String path, Reply... replies) {
    AtomicInteger turn = new AtomicInteger();
    on(path, call -> replies[Math.min(turn.getAndIncrement(), replies.length - 1)]);
  }

  public List<String> paths() {
    return calls.stream().map(call -> call.target.getPath()).toList();
  }

  public Call last(String path) {
    return calls.get(paths().lastIndexOf(path));
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Call call =
          new Call(
              exchange.getRequestMethod(),
              exchange.getRequestURI(),
              exchange.getRequestHeaders(),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8),
              exchange.getRemoteAddress().getPort());
      calls.add(call);
      Reply reply =
          answers.getOrDefault(call.target.getPath(), any -> new Reply(200, "ok")).apply(call);
      for (int i = 0; i < reply.headers.length; i += 2) {
        exchange.getResponseHeaders().add(reply.headers[i], reply.headers[i + 1]);
      }
      byte[] body = reply.body.getBytes(UTF_8);
      exchange.sendResponseHeaders(reply.status, body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    stop();
    threads.shutdownNow();
  }
}
