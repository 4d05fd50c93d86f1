package io.entente.rigs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/**
 * A client of the HTTP API, which holds every answer to the OpenAPI file. Its JSON takes ' for ".
 */
public final class ApiTestClient {
  public final OpenApiDescription description = new OpenApiDescription();
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI server;
  private final String token;

  /** A response, with ways to check it. */
  public record Answer(HttpResponse<String> response) {
    public int status() {
      return response.statusCode();
    }

    public String body() {
      return response.body();
    }

    public JsonNode json(int expected) {
      assertThat(status()).as(body()).isEqualTo(expected);
      return parse(body());
    }

    public String at(int expected, String pointer) {
      return json(expected).at(pointer).asText();
    }

    public String detail(int expected) {
      return at(expected, "/detail");
    }
  }

  public ApiTestClient(URI server) {
    this(server, null);
  }

  public ApiTestClient(URI server, String token) {
    this.server = server;
    this.token = token;
  }

  public static JsonNode parse(String json) {
    try {
      return new ObjectMapper().readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Answer get(String target) {
    return send("GET", target, null);
  }

  public Answer post(String target, String body, Object... values) {
    return send("POST", target, body.formatted(values).replace('\'', '"').getBytes(UTF_8));
  }

  public Answer put(String target, String body, Object... values) {
    return send("PUT", target, body.formatted(values).replace('\'', '"').getBytes(UTF_8));
  }

  /** Submits a plan with the xid x, and waits for its end. */
  public JsonNode run(String mode, String... branches) {
    return post(
            "/v1/transactions?wait=1m",
            "{'xid': 'x', 'mode': '%s', 'branches': [{%s}]}",
            mode,
            String.join("}, {", branches))
        .json(200);
  }

  public Answer send(String method, String target, byte[] body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(server.resolve(target))
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofByteArray(body))
            .header("Content-Type", "application/json");
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    HttpResponse<String> response =
        client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    if (!target.contains("/api/")) {
      description.checkResponse(method, response.uri().getPath(), response);
    }
    return new Answer(response);
  }
}
