package io.entente.coordinator.internal.http;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.document.Documents;
import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.query.Queries;
import io.entente.protocol.internal.SequenceKind;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The routes of sequences. */
public final class SequenceRoutes {
  private static final String ONE = "/v1/sequences/{name}";

  private final Documents documents = new Documents();
  private final Gateway gateway;
  private final Queries log;
  private final Replies replies;

  private record Definition(@Nullable String kind, @Nullable Long start) {}

  private record Order(@Nullable String key, @Nullable Integer count) {}

  private record Release(@Nullable Long next) {}

  /** The first number, and how many follow from it. */
  public record Numbers(long value, int count) {}

  public SequenceRoutes(Gateway gateway, Queries log, Replies replies) {
    this.gateway = gateway;
    this.log = log;
    this.replies = replies;
  }

  public List<Route> routes() {
    return List.of(
        Route.put(ONE, this::define, Principal.Role.CALLER, Principal.Role.OPERATOR),
        Route.post(ONE + "/next", this::next, Principal.Role.CALLER),
        Route.post(ONE + "/release", this::release, Principal.Role.OPERATOR));
  }

  private CompletableFuture<Reply> define(Exchange request) {
    Definition body = documents.read(request.body().array(), Definition.class);
    SequenceKind kind =
        SequenceKind.valueOf(
            Fields.choice("kind", body.kind, "increasing", "gapless").toUpperCase(Locale.ROOT));
    return change(new Request.DefineSequence(name(request), kind, body.start), request);
  }

  private CompletableFuture<Reply> release(Exchange request) {
    return change(
        new Request.ReleaseSequence(
            name(request),
            Fields.required("next", documents.read(request.body().array(), Release.class).next)),
        request);
  }

  private CompletableFuture<Reply> change(Request change, Exchange request) {
    return gateway
        .ask(change, request.who())
        .thenApply(ok -> replies.ok(log.sequence(name(request))));
  }

  private CompletableFuture<Reply> next(Exchange request) {
    Order body = documents.read(request.body().array(), Order.class);
    int count = requireNonNullElse(body.count, 1);
    return gateway
        .ask(new Request.Draw(name(request), body.key, count), request.who())
        .thenApply(drawn -> replies.ok(new Numbers(((Response.Drawn) drawn).first(), count)));
  }

  private static String name(Exchange request) {
    return request.variables().get(0);
  }
}
