package io.entente.spring.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.testkit.TestCoordinator;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Uses a coordinator's HTTP API. JSON is written with single quotes. */
public record OperatorClient(URI api) {
  public OperatorClient(TestCoordinator coordinator) {
    this(coordinator.httpAddress());
  }

  public void configure(String name, String values) throws Exception {
    put("/v1/config/" + name, "{'values': " + values + "}");
  }

  public void put(String path, String json) throws Exception {
    send(
        HttpRequest.newBuilder(api.resolve(path))
            .header("Content-Type", "application/json")
            .PUT(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"'))));
  }

  public String post(String path) throws Exception {
    return send(
        HttpRequest.newBuilder(api.resolve(path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.noBody()));
  }

  public String get(String path) throws Exception {
    return send(HttpRequest.newBuilder(api.resolve(path)));
  }

  /** A new client each time, since the coordinator may have restarted. */
  private static String send(HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .build()
            .send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }
}
