package io.entente.spring.tests.support;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.http.client.support.HttpRequestWrapper;
import org.springframework.web.client.RestClient;

/** A web server with no Entente, which notes the headers of Entente's that it gets. */
public final class OutsideServer implements AutoCloseable {
  public final List<String> requests = new CopyOnWriteArrayList<>();
  public final List<String> credentials = new CopyOnWriteArrayList<>();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  /** A path is the status to answer with. A redirect leads to the query. */
  public OutsideServer() throws IOException {
    server.createContext(
        "/",
        exchange -> {
          requests.add(
              exchange.getRequestMethod()
                  + " "
                  + exchange.getRequestHeaders().keySet().stream()
                      .filter(name -> name.startsWith("Entente"))
                      .sorted()
                      .toList());
          credentials.addAll(exchange.getRequestHeaders().getOrDefault("Authorization", List.of()));
          if (exchange.getRequestURI().getQuery() != null) {
            exchange.getResponseHeaders().set("Location", exchange.getRequestURI().getQuery());
          }
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(
              Integer.parseInt(exchange.getRequestURI().getPath().substring(1)), -1);
          exchange.close();
        });
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  public String address() {
    return "http://127.0.0.1:" + port();
  }

  /** A client whose requests all arrive here, whichever host they name. */
  public RestClient reachedBy(RestClient.Builder builder) {
    return builder
        .clone()
        .requestInterceptor(
            (request, body, execution) ->
                execution.execute(
                    new HttpRequestWrapper(request) {
                      @Override
                      public URI getURI() {
                        return URI.create(address() + request.getURI().getPath());
                      }
                    },
                    body))
        .build();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
