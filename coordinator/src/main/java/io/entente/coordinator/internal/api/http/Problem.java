package io.entente.coordinator.internal.api.http;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.protocol.internal.RefusedException;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Locale;
import java.util.Map;

/** A request that failed, as an RFC 9457 problem document. */
@ApiSchema("Problem")
public record Problem(
    @ApiField(
            schema = "ProblemType",
            choices = {
              "urn:entente:problem:invalid",
              "urn:entente:problem:unsupported",
              "urn:entente:problem:unauthenticated",
              "urn:entente:problem:forbidden",
              "urn:entente:problem:foreign-site",
              "urn:entente:problem:not-found",
              "urn:entente:problem:no-route",
              "urn:entente:problem:method-not-allowed",
              "urn:entente:problem:conflict",
              "urn:entente:problem:decided",
              "urn:entente:problem:store-mismatch",
              "urn:entente:problem:too-large",
              "urn:entente:problem:unsupported-media-type",
              "urn:entente:problem:overloaded",
              "urn:entente:problem:limited",
              "urn:entente:problem:cut-off",
              "urn:entente:problem:rejected",
              "urn:entente:problem:call-failed",
              "urn:entente:problem:unavailable",
              "urn:entente:problem:other"
            })
        String type,
    String title,
    int status,
    String detail) {
  /** Refuses a request for a cause that only HTTP has. */
  public static final class Raised extends RuntimeException {
    final transient Problem problem;
    final transient Map<String, String> headers;

    Raised(int status, String cause, String detail, Map<String, String> headers) {
      super(detail, null, false, false);
      problem = of(status, cause, detail);
      this.headers = headers;
    }

    public Raised(int status, String cause, String detail) {
      this(status, cause, detail, Map.of());
    }
  }

  static Problem of(int status, String cause, String detail) {
    return new Problem(
        "urn:entente:problem:" + cause,
        HttpResponseStatus.valueOf(status).reasonPhrase(),
        status,
        detail);
  }

  public static Problem of(RefusedException refused) {
    int status =
        switch (refused.code()) {
          case INVALID, UNSUPPORTED -> 400;
          case UNAUTHENTICATED -> 401;
          case FORBIDDEN -> 403;
          case NOT_FOUND -> 404;
          case CONFLICT, DECIDED, STORE_MISMATCH -> 409;
          case TOO_LARGE -> 413;
          case OVERLOADED, LIMITED, CUT_OFF -> 429;
          case CALL_FAILED -> 502;
          case OTHER -> 500;
          case UNAVAILABLE -> 503;
        };
    return of(
        status, refused.code().name().toLowerCase(Locale.ROOT).replace('_', '-'), refused.detail());
  }
}
