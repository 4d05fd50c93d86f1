package io.entente.sharding.internal.growth;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sharding.internal.rule.RuleDefinition;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a rule needs of the coordinator. Configurations and jobs are changed only over HTTP. */
public final class CoordinatorApi {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final ObjectMapper json = new ObjectMapper();
  private final Entente entente;
  private final String rule;
  private final URI address;
  private final HttpClient client;
  private final @Nullable String token;

  public CoordinatorApi(
      Entente entente, String rule, URI address, HttpClient client, @Nullable String token) {
    this.entente = entente;
    this.rule = rule;
    this.address = address;
    this.client = client;
    this.token = token;
  }

  /** Replaces one version of the configuration, and returns the number of the new one. */
  public long save(Map<String, String> values, long replaced) throws IOException {
    return send("PUT", "/v1/config/" + rule, Map.of("version", replaced, "values", values))
        .path("version")
        .asLong();
  }

  public long version() throws IOException {
    return send("GET", "/v1/config/" + rule, null).path("version").asLong();
  }

  /** The tables that the latest configuration names, whether or not an instance has taken it up. */
  Set<String> tables() throws IOException {
    Set<String> tables = new TreeSet<>();
    for (var entry : send("GET", "/v1/config/" + rule, null).path("values").properties()) {
      if (entry.getKey().startsWith(RuleDefinition.TABLE)) {
        tables.add(entry.getKey().substring(RuleDefinition.TABLE.length()));
      }
    }
    return tables;
  }

  /** Throws unless this instance can reach the configuration, and may change it. */
  void requireMayPublish() throws IOException {
    JsonNode latest = send("GET", "/v1/config/" + rule, null);
    send(
        "PUT",
        "/v1/config/" + rule,
        Map.of("version", latest.path("version"), "values", latest.path("values"), "dryRun", true));
  }

  /** Puts the new databases into the configuration, unless that has gone past the old ones. */
  void publish(GrowthPlan move) throws IOException {
    JsonNode latest = send("GET", "/v1/config/" + rule, null);
    Map<String, String> values = new TreeMap<>();
    latest.path("values").properties().forEach(e -> values.put(e.getKey(), e.getValue().asText()));
    String listed = values.getOrDefault(RuleDefinition.DATABASES, "").replaceAll("\\s", "") + ",";
    if (!listed.startsWith(String.join(",", move.to()) + ",")) {
      values.put(RuleDefinition.DATABASES, String.join(", ", move.to()));
      save(values, latest.path("version").asLong());
    }
  }

  /** One that the coordinator does not know has ended longer ago than it keeps history. */
  boolean mayUndo(String xid) {
    Outcome outcome = entente.outcome(xid).orElse(null);
    return outcome instanceof Outcome.Pending
        || (outcome instanceof Outcome.RolledBack rolledBack && !rolledBack.finished());
  }

  /** What a task of a finished run has returned. The SDK's token may not be able to see it. */
  <T> T result(String xid, String task, Class<T> type) throws IOException {
    for (JsonNode branch : send("GET", "/v1/transactions/" + xid, null).path("branches")) {
      if (branch.path("name").asText().equals(task) && branch.path("result").isObject()) {
        return json.treeToValue(branch.path("result"), type);
      }
    }
    throw new IOException(xid + " is done, and its task " + task + " has no result");
  }

  public JsonNode send(String method, String path, @Nullable Object body) throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(address.resolve(path))
            .timeout(TIMEOUT)
            .header("Content-Type", "application/json")
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofByteArray(json.writeValueAsBytes(body)));
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    try {
      HttpResponse<String> answer =
          client.send(request.build(), HttpResponse.BodyHandlers.ofString());
      if (answer.statusCode() / 100 != 2) {
        throw new IOException(
            method + " " + path + ": " + answer.statusCode() + " " + answer.body());
      }
      return json.readTree(answer.body());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(method + " " + path + " was interrupted", e);
    }
  }
}
