package io.entente.coordinator.internal.http;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.document.Documents;
import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Message;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The route of plain calls. */
public final class CallRoutes {
  private final Documents documents = new Documents();
  private final Gateway gateway;
  private final Replies replies;

  private record Order(
      @Nullable Json input,
      @Nullable Map<String, @Nullable String> labels,
      @Nullable String timeout) {}

  private record Result(Json result, boolean fallback) {}

  public CallRoutes(Gateway gateway, Replies replies) {
    this.gateway = gateway;
    this.replies = replies;
  }

  public List<Route> routes() {
    return List.of(Route.post("/v1/calls/{resource}", this::call, Principal.Role.CALLER));
  }

  private CompletableFuture<Reply> call(Exchange request) {
    Order order = documents.read(request.body().array(), Order.class);
    Message.PlainCall call =
        new Message.PlainCall(
            request.variables().get(0),
            requireNonNullElse(order.input, Json.NULL),
            Fields.labels(order.labels),
            Fields.millis("timeout", order.timeout),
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
