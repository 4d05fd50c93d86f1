package io.entente.coordinator.internal.dispatch.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Entente's own calls: a POST with a JSON envelope, answered by its status. */
final class EntenteDialect implements HttpDialect {
  private final ObjectReader results =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build()
          .readerFor(Json.class);

  /** The parts are JSON already, and names need no escapes. */
  @Override
  public Outgoing request(UrlCaller.Attempt attempt) {
    Invocation call = attempt.invocation();
    List<byte[]> parts = new ArrayList<>();
    add("{\"input\":", call.input(), parts);
    add(",\"result\":", requireNonNullElse(call.result(), Json.NULL), parts);
    parts.add(",\"results\":{".getBytes(UTF_8));
    String comma = "";
    for (Map.Entry<String, Json> result : call.results().entrySet()) {
      add(comma + '"' + result.getKey() + "\":", result.getValue(), parts);
      comma = ",";
    }
    // The result alone would not show it, since a forward call's result may be null.
    String tried = call.phase().isUndo() && call.result() != null ? ",\"tried\":true" : "";
    parts.add(("},\"numbers\":" + object(call.numbers()) + tried + "}").getBytes(UTF_8));
    return new Outgoing("", parts);
  }

  private static void add(String label, Json value, List<byte[]> parts) {
    parts.add(label.getBytes(UTF_8));
    parts.add(value.bytes());
  }

  @Override
  public Answer read(Incoming response, UrlCaller.Attempt attempt) {
    int status = response.status();
    if (status / 100 == 2) {
      return success(response);
    } else if (status == 409 || (status == 422 && attempt.invocation().phase() != Phase.CHECK)) {
      return Answer.rejected(response.words().isEmpty() ? response.summary() : response.words());
    } else if (status == 408 || status == 425 || status == 429 || status / 100 == 5) {
      return Answer.retryAfter(response.retryAfterMs(), response.summary());
    }
    return Answer.of(Answer.Verdict.HOPELESS, response.summary());
  }

  private static String object(Map<String, ?> fields) {
    if (fields.isEmpty()) {
      return "{}";
    }
    return fields.entrySet().stream()
        .map(field -> '"' + field.getKey() + "\":" + field.getValue())
        .collect(Collectors.joining(",", "{", "}"));
  }

  private static boolean isBlank(Json body) {
    for (byte each : body.bytes()) {
      if (!Character.isWhitespace(each)) {
        return false;
      }
    }
    return true;
  }

  private Answer success(Incoming response) {
    if (response.body() == null) {
      return Answer.of(
          Answer.Verdict.HOPELESS, "its body is past max-payload: " + response.summary());
    } else if (!response.isJson() || isBlank(response.body())) {
      return Answer.done(null);
    }
    try {
      return Answer.done(results.readValue(response.body().bytes()));
    } catch (IOException e) {
      return Answer.of(Answer.Verdict.HOPELESS, "its body is broken JSON: " + response.summary());
    }
  }
}
