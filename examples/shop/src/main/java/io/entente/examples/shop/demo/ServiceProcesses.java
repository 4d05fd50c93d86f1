package io.entente.examples.shop.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.ReservedPorts;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The three services, each a process on a free loopback port. */
final class ServiceProcesses implements AutoCloseable {
  private static final List<String> NAMES = List.of("order", "stock", "payment");

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ReservedPorts ports = new ReservedPorts(NAMES.size());
  private final Map<String, ChildProcess> children = new LinkedHashMap<>();
  private final Path folder;

  ServiceProcesses(Path folder, String coordinator, @Nullable String postgresql)
      throws IOException, SQLException {
    this.folder = folder;
    for (String name : NAMES) {
      List<String> command =
          ChildProcess.java(
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "-Xms128m",
              "io.entente.examples.shop."
                  + name
                  + "."
                  + StringUtils.capitalize(name)
                  + "Application",
              "--entente.servers=" + coordinator,
              "--server.port=" + address(name).getPort(),
              "--shop.stock=" + address("stock"),
              "--shop.payment=" + address("payment"),
              "--spring.main.banner-mode=off",
              "--logging.threshold.console=off",
              "--logging.file.name=" + log(name));
      if (postgresql != null) {
        try (Connection connection = DriverManager.getConnection(postgresql);
            Statement sql = connection.createStatement()) {
          sql.execute("DROP SCHEMA IF EXISTS shop_" + name + " CASCADE");
        }
        command.add("--spring.profiles.active=postgresql");
      }
      children.put(
          name,
          new ChildProcess(
              command,
              postgresql == null ? Map.of() : Map.of("SPRING_DATASOURCE_URL", postgresql),
              log(name)));
    }
  }

  private Path log(String name) {
    return folder.resolve(name + ".log");
  }

  private URI address(String name) {
    return URI.create("http://127.0.0.1:" + ports.get(NAMES.indexOf(name)));
  }

  /** What the services hold, once all of them answer. */
  String summary() throws IOException, InterruptedException {
    List<String> parts = new ArrayList<>();
    for (String name : children.keySet()) {
      parts.add(summary(name));
    }
    return String.join("; ", parts);
  }

  private String summary(String name) throws IOException, InterruptedException {
    for (int look = 0;
        look < 1200 && requireNonNull(children.get(name)).handle().isAlive();
        look++) {
      try {
        return http.send(
                HttpRequest.newBuilder(address(name).resolve("/summary")).build(),
                HttpResponse.BodyHandlers.ofString())
            .body();
      } catch (ConnectException starting) {
        Thread.sleep(100);
      }
    }
    throw new IOException("the " + name + " service has not started; see " + log(name));
  }

  CompletableFuture<HttpResponse<String>> order(String id, String customer, int books) {
    String order =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", id)
            .put("customer", customer)
            .put("item", "book")
            .put("count", books)
            .toString();
    return http.sendAsync(
        HttpRequest.newBuilder(address("order").resolve("/orders"))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(order))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  void kill(String name) {
    requireNonNull(children.remove(name)).kill();
  }

  @Override
  public void close() {
    children.values().forEach(child -> child.handle().destroy());
    children.values().forEach(ChildProcess::awaitExit);
    ports.close();
  }
}
