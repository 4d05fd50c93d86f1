package io.entente.coordinator.internal.features.revisions;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Parameter;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.http.routes.ActRoutes;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.document.RawFields;
import io.entente.coordinator.internal.features.RouteContext;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The routes of one kind of document that is kept in versions. */
public final class RevisionRoutes {
  public static final Parameter VERSION =
      Parameter.of("version", Integer.class, "An earlier version.");

  private static final int MAX_BYTES = 256 << 10;
  private static final int USUAL_PAGE = 20;

  private final DocumentCodec documents = new DocumentCodec();
  private final VersionedDocument document;
  private final Runnable refresh;
  private final RevisionHistory versions;
  private final ReplyWriter replies;
  private final Executor workers;

  /**
   * The fields of an edit that are not its content.
   *
   * @param version in a request, the one that was edited. Without it, whatever is there is replaced
   */
  public record EditFields(
      @Nullable Long version,
      @ApiField(max = 100) @Nullable String by,
      @ApiField(max = ActRoutes.MAX_NOTE) @Nullable String note,
      @Nullable Boolean dryRun) {}

  /**
   * An order to bring an earlier version back.
   *
   * @param version the one to bring back; 0 is the empty one
   * @param from refuses with 409 unless this is the latest
   */
  public record Rollback(
      @ApiField(required = true) @Nullable Long version,
      @Nullable Long from,
      @ApiField(max = 100) @Nullable String by,
      @ApiField(max = ActRoutes.MAX_NOTE) @Nullable String note,
      @Nullable Boolean dryRun) {}

  /** The version that is in force, and what the request has changed or, in a dry run, would. */
  @ApiSchema("Applied")
  public record Applied(long version, List<JsonDiff.Change> changes, boolean dryRun) {}

  public RevisionRoutes(RouteContext api, VersionedDocument document) {
    this.document = document;
    refresh = api.queries()::refresh;
    versions = new RevisionHistory(api.journal(), document.empty());
    replies = api.replies();
    workers = api.workers();
  }

  /**
   * The routes that change the document at a path, and that list its versions for the readers.
   *
   * @param edited the document with its {@link EditFields}, whose {@link ApiSchema} names the
   *     operations
   * @param scope in words, what an operator's token must cover
   */
  public List<Route> routes(String path, Class<?> edited, String scope, Principal.Role... readers) {
    String name = edited.getAnnotation(ApiSchema.class).value();
    return List.of(
        Route.put(path, this::apply, Principal.Role.OPERATOR)
            .describedAs(
                Operation.of(
                        "put" + name,
                        "Replaces the document whole; 409 if the body's version is not the latest. For"
                            + " operators of "
                            + scope
                            + ".",
                        Applied.class)
                    .reading(edited)),
        Route.get(path + "/history", reading(this::history), readers)
            .taking(Parameter.AFTER, Parameter.limit(USUAL_PAGE, RevisionHistory.MAX_PAGE))
            .describedAs(
                Operation.of(
                    "list" + name + "Versions",
                    "Lists the versions, newest first. For those who may read the document.",
                    RevisionHistory.History.class)),
        Route.post(path + "/rollback", this::rollBack, Principal.Role.OPERATOR)
            .describedAs(
                Operation.of(
                        "rollBack" + name,
                        "Makes a new version with an earlier one's content. For operators of "
                            + scope
                            + ".",
                        Applied.class)
                    .reading(Rollback.class)));
  }

  /** A handler that asks once the journal shows all that callers have been told. */
  public Route.Handler reading(Function<ApiRequest, Object> question) {
    return request ->
        refreshed(() -> CompletableFuture.completedFuture(replies.ok(question.apply(request))));
  }

  private CompletableFuture<HttpReply> refreshed(Supplier<CompletableFuture<HttpReply>> work) {
    return CompletableFuture.runAsync(refresh, workers)
        .thenComposeAsync(done -> work.get(), workers);
  }

  /** The version that the query names, or else the latest. */
  public Object show(ApiRequest request) {
    String subject = document.subject(request, false);
    long version =
        request.query().one("version") == null
            ? versions.latest(subject)
            : request.query().number("version", 0);
    Map<String, @Nullable Object> shown = new LinkedHashMap<>();
    shown.put("version", version);
    shown.putAll(documents.read(versions.content(subject, version).bytes(), RawFields.class));
    return shown;
  }

  private Object history(ApiRequest request) {
    int limit =
        FieldChecks.count(
            "limit", request.query().number("limit", USUAL_PAGE), 1, RevisionHistory.MAX_PAGE, 0);
    return versions.history(
        document.subject(request, false),
        request.query().number("after", Integer.MAX_VALUE),
        limit);
  }

  private CompletableFuture<HttpReply> apply(ApiRequest request) {
    String subject = document.subject(request, true);
    if (!request.body().hasRemaining()) {
      throw RefusedException.invalid(
          "the body is empty; to remove everything, send a document that has nothing");
    }
    return refreshed(
        () -> {
          RawFields content = documents.read(request.body().array(), RawFields.class);
          EditFields fields =
              content.takeOut(documents, EditFields.class, "version", "by", "note", "dryRun");
          return carryOut(edit(subject, documents.write(content), null, fields, request), fields);
        });
  }

  private CompletableFuture<HttpReply> rollBack(ApiRequest request) {
    String subject = document.subject(request, true);
    Rollback order = documents.read(request.body().array(), Rollback.class);
    long version = FieldChecks.required("version", order.version);
    EditFields fields = new EditFields(order.from, order.by, order.note, order.dryRun);
    return refreshed(
        () ->
            carryOut(
                edit(subject, versions.content(subject, version), version, fields, request),
                fields));
  }

  private DocumentEdit edit(
      String subject, Json given, @Nullable Long restores, EditFields fields, ApiRequest request) {

    checkSize(given);
    Json content = document.check(documents, given);
    checkSize(content); // Or a rollback to it would be refused.
    versions.requireReadable(content); // Or its history could not be read.
    return new DocumentEdit(
        subject,
        content,
        fields.version,
        request.author(fields.by),
        FieldChecks.text("note", fields.note, ActRoutes.MAX_NOTE),
        restores);
  }

  private static void checkSize(Json content) {
    if (content.size() > MAX_BYTES) {
      throw new RefusedException(
          ErrorCode.TOO_LARGE,
          "the document has " + content.size() + " bytes; the limit is " + MAX_BYTES);
    }
  }

  private CompletableFuture<HttpReply> carryOut(DocumentEdit edit, EditFields fields) {
    if (Boolean.TRUE.equals(fields.dryRun)) {
      long latest = versions.latest(edit.subject());
      List<JsonDiff.Change> changes = versions.changes(edit.subject(), latest, edit.content());
      if (!changes.isEmpty() && edit.isStale(latest)) {
        throw new RefusedException(ErrorCode.CONFLICT, edit.staleness(latest));
      }
      return CompletableFuture.completedFuture(replies.ok(new Applied(latest, changes, true)));
    }
    return document
        .revise(documents, edit)
        .thenApply(RevisionRoutes::unlessRefused)
        .thenApplyAsync(
            result ->
                replies.ok(
                    new Applied(
                        result.version(),
                        result.changed()
                            ? versions.changes(edit.subject(), result.version() - 1, edit.content())
                            : List.of(),
                        false)),
            workers);
  }

  private static DocumentEdit.Result unlessRefused(DocumentEdit.Result result) {
    if (result.refusal() != null) {
      throw new RefusedException(
          result.noRoom() ? ErrorCode.OVERLOADED : ErrorCode.CONFLICT, result.refusal());
    }
    return result;
  }
}
