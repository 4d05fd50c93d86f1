package io.entente.coordinator.internal.api.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes documents and failures as replies. */
public final class ReplyWriter {
  private static final Logger LOG = LoggerFactory.getLogger(ReplyWriter.class);

  private final ObjectMapper mapper = Views.mapper();

  public HttpReply.Whole json(int status, Object document) {
    return HttpReply.Whole.of(status, "application/json", bytes(document));
  }

  public HttpReply.Whole ok(Object document) {
    return json(200, document);
  }

  /**
   * Takes what to call the request in the log, which is never its address: that may hold a token.
   */
  HttpReply.Whole failure(Object request, Throwable thrown) {
    Throwable error = unwrap(thrown);
    if (error instanceof Problem.Raised raised) {
      return problem(raised.problem, raised.headers);
    } else if (error instanceof RejectedExecutionException) {
      return failure(
          request, new RefusedException(ErrorCode.UNAVAILABLE, "too many requests are waiting"));
    } else if (error instanceof RefusedException refused) {
      return problem(
          Problem.of(refused),
          switch (refused.code()) {
            case UNAUTHENTICATED -> Map.of("www-authenticate", "Bearer");
            case OVERLOADED, LIMITED, CUT_OFF, UNAVAILABLE -> Map.of("retry-after", "1");
            default -> Map.of();
          });
    }
    LOG.error("cannot serve {}", request, error);
    return problem(Problem.of(500, "other", Text.cause(error)), Map.of());
  }

  public static Throwable unwrap(Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }

  private HttpReply.Whole problem(Problem problem, Map<String, String> headers) {
    return new HttpReply.Whole(
        problem.status(), "application/problem+json", ByteBuffer.wrap(bytes(problem)), headers);
  }

  private byte[] bytes(Object document) {
    try {
      return mapper.writeValueAsBytes(document);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
