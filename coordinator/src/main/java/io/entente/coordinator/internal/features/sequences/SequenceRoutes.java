package io.entente.coordinator.internal.features.sequences;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.JournalQueries;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.SequenceKind;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The routes of sequences. */
public final class SequenceRoutes {
  private static final String ONE = "/v1/sequences/{name}";

  private final DocumentCodec documents = new DocumentCodec();
  private final LoopGateway gateway;
  private final JournalQueries log;
  private final ReplyWriter replies;

  private record Definition(@Nullable String kind, @Nullable Long start) {}

  private record Order(@Nullable String key, @Nullable Integer count) {}

  private record Release(@Nullable Long next) {}

  /** The first number, and how many follow from it. */
  public record Numbers(long value, int count) {}

  public SequenceRoutes(LoopGateway gateway, JournalQueries log, ReplyWriter replies) {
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

  private CompletableFuture<HttpReply> define(ApiRequest request) {
    Definition body = documents.read(request.body().array(), Definition.class);
    SequenceKind kind =
        SequenceKind.valueOf(
            FieldChecks.choice("kind", body.kind, "increasing", "gapless")
                .toUpperCase(Locale.ROOT));
    return change(new Request.DefineSequence(name(request), kind, body.start), request);
  }

  private CompletableFuture<HttpReply> release(ApiRequest request) {
    return change(
        new Request.ReleaseSequence(
            name(request),
            FieldChecks.required(
                "next", documents.read(request.body().array(), Release.class).next)),
        request);
  }

  private CompletableFuture<HttpReply> change(Request change, ApiRequest request) {
    return gateway
        .ask(change, request.who())
        .thenApply(ok -> replies.ok(log.sequence(name(request))));
  }

  private CompletableFuture<HttpReply> next(ApiRequest request) {
    Order body = documents.read(request.body().array(), Order.class);
    int count = requireNonNullElse(body.count, 1);
    return gateway
        .ask(new Request.Draw(name(request), body.key, count), request.who())
        .thenApply(drawn -> replies.ok(new Numbers(((Response.Drawn) drawn).first(), count)));
  }

  private static String name(ApiRequest request) {
    return request.variables().get(0);
  }
}
