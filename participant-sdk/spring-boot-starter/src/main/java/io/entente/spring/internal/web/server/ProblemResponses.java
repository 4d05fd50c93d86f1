package io.entente.spring.internal.web.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.entente.sdk.EntenteException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/** The answers that the filters give in the application's place. */
final class ProblemResponses {
  private ProblemResponses() {}

  /** Writes a problem document to a response that has no body yet. */
  static void send(HttpServletResponse response, HttpStatus status, @Nullable String detail)
      throws IOException {
    response.setStatus(status.value());
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    response.getOutputStream().write(document(status, detail));
  }

  static byte[] document(HttpStatus status, @Nullable String detail) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("title", status.getReasonPhrase())
        .put("status", status.value())
        .put("detail", detail)
        .toString()
        .getBytes(UTF_8);
  }

  /** Null for a refusal that is a fault of the service, and says nothing to its caller. */
  static @Nullable HttpStatus statusOf(EntenteException refused) {
    return switch (refused.code()) {
      case LIMITED -> HttpStatus.TOO_MANY_REQUESTS;
      case CUT_OFF, OVERLOADED -> HttpStatus.SERVICE_UNAVAILABLE;
      case DECIDED -> HttpStatus.CONFLICT;
      default -> null;
    };
  }
}
