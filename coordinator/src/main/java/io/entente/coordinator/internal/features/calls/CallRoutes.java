package io.entente.coordinator.internal.features.calls;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.Problem;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Message;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The route of plain calls. */
public final class CallRoutes {
  private final DocumentCodec documents = new DocumentCodec();
  private final LoopGateway gateway;
  private final ReplyWriter replies;

  private record Order(
      @Nullable Json input,
      @Nullable Map<String, @Nullable String> labels,
      @Nullable String timeout) {}

  private record Result(Json result, boolean fallback) {}

  public CallRoutes(LoopGateway gateway, ReplyWriter replies) {
    this.gateway = gateway;
    this.replies = replies;
  }

  public List<Route> routes() {
    return List.of(Route.post("/v1/calls/{resource}", this::call, Principal.Role.CALLER));
  }

  private CompletableFuture<HttpReply> call(ApiRequest request) {
    Order order = documents.read(request.body().array(), Order.class);
    Message.PlainCall call =
        new Message.PlainCall(
            request.variables().get(0),
            requireNonNullElse(order.input, Json.NULL),
            FieldChecks.labels(order.labels),
            FieldChecks.millis("timeout", order.timeout),
            request.trace());
    return gateway
        .call(call, request.who())
        .thenApply(
            called -> {
              if (called.rejection() != null) {
                throw new Problem.Raised(422, "rejected", called.rejection());
              }
              return replies.ok(new Result(called.result(), called.fallback()));
            });
  }
}
