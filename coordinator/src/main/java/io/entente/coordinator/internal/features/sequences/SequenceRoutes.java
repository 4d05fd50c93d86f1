package io.entente.coordinator.internal.features.sequences;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.features.RouteContext;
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
  private final RouteContext api;
  private final ReplyWriter replies;

  private record Definition(
      @ApiField(required = true, as = SequenceKind.class) @Nullable String kind,
      @ApiField(min = 0, byDefault = "1") @Nullable Long start) {}

  private record DrawDocument(
      @Nullable String key,
      @ApiField(min = 1, max = 1_000_000, byDefault = "1") @Nullable Integer count) {}

  private record Release(@ApiField(required = true) @Nullable Long next) {}

  /** The first number, and how many follow from it. */
  public record Numbers(long value, int count) {}

  SequenceRoutes(RouteContext api) {
    this.api = api;
    gateway = api.gateway();
    replies = api.replies();
  }

  public List<Route> routes() {
    return List.of(
        Route.get(
                "/v1/sequences",
                request -> CompletableFuture.supplyAsync(() -> list(request), api.workers()),
                Principal.Role.VIEWER)
            .describedAs(
                Operation.of(
                    "sequences", "Lists the sequences. For viewers.", SequenceView.All.class)),
        Route.put(ONE, this::define, Principal.Role.CALLER, Principal.Role.OPERATOR)
            .describedAs(
                Operation.of(
                        "defineSequence",
                        "Makes a sequence. 409 if it exists with another kind or start. For"
                            + " callers and operators.",
                        SequenceView.class)
                    .reading(Definition.class)),
        Route.post(ONE + "/next", this::next, Principal.Role.CALLER)
            .describedAs(
                Operation.of(
                        "next",
                        "Draws a number or a range. A key always gets the same one, and a gapless"
                            + " sequence needs a key. For callers.",
                        Numbers.class)
                    .reading(DrawDocument.class)),
        Route.post(ONE + "/release", this::release, Principal.Role.OPERATOR)
            .describedAs(
                Operation.of(
                        "releaseSequence",
                        "Lets a restored sequence go on from a number. For operators.",
                        SequenceView.class)
                    .reading(Release.class)));
  }

  private HttpReply list(ApiRequest request) {
    api.queries().refresh();
    return replies.ok(SequenceView.all(api.journal(), request.who()));
  }

  /** Takes the name of one that is known to be on disk. */
  private StoredSequence stored(String name) {
    return requireNonNull(api.journal().fact(StoredSequence.PREFIX + name, StoredSequence.class));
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
        .thenApply(ok -> replies.ok(SequenceView.of(stored(name(request)))));
  }

  private CompletableFuture<HttpReply> next(ApiRequest request) {
    DrawDocument body = documents.read(request.body().array(), DrawDocument.class);
    int count = requireNonNullElse(body.count, 1);
    return gateway
        .ask(new Request.Draw(name(request), body.key, count), request.who())
        .thenApply(drawn -> replies.ok(new Numbers(((Response.Drawn) drawn).first(), count)));
  }

  private static String name(ApiRequest request) {
    return request.variables().get(0);
  }
}
