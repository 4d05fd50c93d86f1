package io.entente.coordinator.internal.features.calls;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Problem;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The route of plain calls. */
public final class CallRoutes {
  private final DocumentCodec documents = new DocumentCodec();
  private final LoopGateway gateway;
  private final ReplyWriter replies;

  private record CallDocument(
      @Nullable Json input,
      @Nullable Map<String, @Nullable String> labels,
      @ApiField(as = Duration.class) @Nullable String timeout) {}

  /** The service's result, or the fallback of the rules. */
  private record Result(Json result, boolean fallback) {}

  public CallRoutes(LoopGateway gateway, ReplyWriter replies) {
    this.gateway = gateway;
    this.replies = replies;
  }

  public List<Route> routes() {
    return List.of(
        Route.post("/v1/calls/{resource}", this::call, Principal.Role.CALLER)
            .describedAs(
                Operation.of(
                        "call",
                        "Calls a service with no transaction. 422 is its rejection. After 502 or"
                            + " silence it may have run. For callers.",
                        Result.class)
                    .reading(CallDocument.class)));
  }

  private CompletableFuture<HttpReply> call(ApiRequest request) {
    CallDocument document = documents.read(request.body().array(), CallDocument.class);
    Message.PlainCall call =
        new Message.PlainCall(
            request.variables().get(0),
            requireNonNullElse(document.input, Json.NULL),
            FieldChecks.labels(document.labels),
            FieldChecks.millis("timeout", document.timeout),
            request.trace());
    return gateway
        .send(call, request.who())
        .thenApply(Response.Called.class::cast)
        .thenApply(
            called -> {
              if (called.rejection() != null) {
                throw new Problem.Raised(422, "rejected", called.rejection());
              }
              return replies.ok(new Result(called.result(), called.fallback()));
            });
  }
}
