package io.entente.coordinator.internal.features.dtm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.coordinator.internal.dispatch.http.HttpDialect;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** How DTM's participants expect to be called, and what their answers mean. */
public final class DtmDialect implements HttpDialect {
  public static final String NAME = "dtm";

  private final ObjectReader payloads = new ObjectMapper().readerFor(String.class);

  static String type(Mode mode) {
    return mode == Mode.MESSAGE ? "msg" : mode.name().toLowerCase(Locale.ROOT);
  }

  /**
   * An input is DTM's payload as a JSON string, since that need not be JSON and must stay exact.
   */
  String payload(Json input) {
    try {
      return requireNonNullElse(payloads.readValue(input.bytes()), "");
    } catch (IOException e) {
      return input.toString(); // A branch that joined through our own API.
    }
  }

  @Override
  public Outgoing request(UrlCaller.Attempt attempt) {
    Invocation call = attempt.invocation();
    boolean check = call.phase() == Phase.CHECK;
    String payload = payload(call.input());
    return new Outgoing(
        "gid="
            + URLEncoder.encode(call.xid(), UTF_8)
            + "&trans_type="
            + type(attempt.plan().mode())
            + "&branch_id="
            + (check ? "00" : URLEncoder.encode(call.branch(), UTF_8))
            + "&op="
            + (check ? "msg" : call.phase().key()),
        payload.isEmpty() ? null : List.of(payload.getBytes(UTF_8)));
  }

  @Override
  public Answer read(Incoming response, UrlCaller.Attempt attempt) {
    String body = Objects.toString(response.body(), "");
    if (response.status() == 425 || body.contains("ONGOING")) {
      return Answer.retryAfter(
          requireNonNull(attempt.plan().foreign()).pollMs(), response.summary());
    } else if (response.status() == 409 || body.contains("FAILURE")) {
      return Answer.rejected(response.summary());
    } else if (response.body() == null) {
      return Answer.failed("its body is past max-payload: " + response.summary());
    }
    return response.status() == 200 ? Answer.done(null) : Answer.failed(response.summary());
  }
}
