package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Checks.expect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Map;

/** Sends requests to the coordinator's HTTP port, and throws unless the answer is a success. */
record JsonClient(URI server, ObjectMapper json) {
  JsonNode get(String target) throws IOException {
    return answer(open(target));
  }

  JsonNode post(String target, Object body) throws IOException {
    return send("POST", target, body);
  }

  JsonNode put(String target, Object body) throws IOException {
    return send("PUT", target, body);
  }

  /** Runs a plan, and gives its transaction once that has committed. */
  JsonNode commit(Map<String, Object> plan) throws IOException {
    JsonNode transaction = post("/v1/transactions", plan);
    expect("COMMITTED", transaction.path("status").asText());
    return transaction;
  }

  private JsonNode send(String method, String target, Object body) throws IOException {
    HttpURLConnection request = open(target);
    request.setRequestMethod(method);
    request.setRequestProperty("Content-Type", "application/json");
    request.setDoOutput(true);
    json.writeValue(request.getOutputStream(), body);
    return answer(request);
  }

  private HttpURLConnection open(String target) throws IOException {
    return (HttpURLConnection) server.resolve(target).toURL().openConnection();
  }

  private JsonNode answer(HttpURLConnection request) throws IOException {
    boolean done = request.getResponseCode() < HttpURLConnection.HTTP_MULT_CHOICE;
    try (InputStream in = done ? request.getInputStream() : request.getErrorStream()) {
      JsonNode answer = json.readTree(in.readAllBytes());
      if (!done) {
        throw new IOException(request.getURL().getPath() + " answered " + answer);
      }
      return answer;
    }
  }
}
