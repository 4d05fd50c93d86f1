package io.entente.coordinator.internal.features.revisions;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.QueryParameters;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.http.routes.ActRoutes;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.document.RawFields;
import io.entente.coordinator.internal.features.config.ConfigDocument;
import io.entente.coordinator.internal.features.rules.RuleBook;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Request;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The routes of the rules and of applications' configuration, which are versioned alike. */
public final class RevisionRoutes {
  private static final String RULES = "/v1/rules";
  private static final String CONFIG = "/v1/config/{application}";
  private static final List<String> PAGE = List.of("after", "limit");
  private static final int MAX_BYTES = 256 << 10;
  private static final int USUAL_PAGE = 20;

  private final DocumentCodec documents = new DocumentCodec();
  private final LoopGateway gateway;
  private final Runnable refresh;
  private final RevisionHistory versions;
  private final ReplyWriter replies;
  private final Executor workers;

  /** The fields of an edit that are not its content. For a rollback, they are all that it has. */
  public record EditFields(
      @Nullable Long version,
      @Nullable Long from,
      @Nullable String by,
      @Nullable String note,
      @Nullable Boolean dryRun) {}

  /** The version that is in force, and what the request has changed or, in a dry run, would. */
  public record Applied(long version, List<JsonDiff.Change> changes, boolean dryRun) {}

  /**
   * Takes a {@code refresh} that returns once the versions show all that callers have been told.
   */
  public RevisionRoutes(
      LoopGateway gateway,
      Runnable refresh,
      RevisionHistory versions,
      ReplyWriter replies,
      Executor workers) {
    this.gateway = gateway;
    this.refresh = refresh;
    this.versions = versions;
    this.replies = replies;
    this.workers = workers;
  }

  public List<Route> routes() {
    Principal.Role viewer = Principal.Role.VIEWER;
    Principal.Role operator = Principal.Role.OPERATOR;
    Principal.Role[] any = Principal.Role.values();
    return List.of(
        Route.get(RULES, reading(this::show), viewer).taking(List.of("version")),
        Route.put(RULES, this::apply, operator),
        Route.get(RULES + "/history", reading(this::history), viewer).taking(PAGE),
        Route.post(RULES + "/rollback", this::rollBack, operator),
        Route.get("/v1/config", reading(request -> versions.applications(request.who())), any),
        Route.get(CONFIG, this::config, any).taking(List.of("version", "known", "wait")),
        Route.put(CONFIG, this::apply, operator),
        Route.get(CONFIG + "/history", reading(this::history), any).taking(PAGE),
        Route.post(CONFIG + "/rollback", this::rollBack, operator));
  }

  /** Refuses those who may not read it or, for a change, write it. Rules concern every resource. */
  private static String subject(ApiRequest request, boolean change) {
    if (request.variables().isEmpty()) {
      request.who().require(change ? Principal.Role.OPERATOR : Principal.Role.VIEWER, "*");
      return Fact.Revision.RULES;
    }
    String application = Names.check("application", request.variables().get(0), Names.LONGEST);
    if (change) {
      request.who().require(Principal.Role.OPERATOR, Principal.configOf(application));
    }
    request.who().requireConfigReader(application);
    return Fact.Revision.CONFIG + application;
  }

  private Route.Handler reading(Function<ApiRequest, Object> question) {
    return request ->
        refreshed(() -> CompletableFuture.completedFuture(replies.ok(question.apply(request))));
  }

  private CompletableFuture<HttpReply> refreshed(Supplier<CompletableFuture<HttpReply>> work) {
    return CompletableFuture.runAsync(refresh, workers)
        .thenComposeAsync(done -> work.get(), workers);
  }

  private Object show(ApiRequest request) {
    String subject = subject(request, false);
    long version =
        request.query().one("version") == null
            ? versions.latest(subject)
            : request.query().number("version", 0);
    Map<String, @Nullable Object> shown = new LinkedHashMap<>();
    shown.put("version", version);
    shown.putAll(documents.read(versions.content(subject, version).bytes(), RawFields.class));
    return shown;
  }

  private CompletableFuture<? extends HttpReply> config(ApiRequest request) {
    QueryParameters query = request.query();
    if (query.one("version") != null) {
      return reading(this::show).serve(request);
    }
    long known = query.number("known", -1);
    long waitMs = FieldChecks.millisOrZero("wait", requireNonNullElse(query.one("wait"), "30s"));
    return gateway
        .poll(
            slice -> new Request.AwaitConfig(request.variables().get(0), known, slice),
            known < 0 ? 0 : waitMs,
            request)
        .thenApply(replies::ok);
  }

  private Object history(ApiRequest request) {
    int limit =
        FieldChecks.count(
            "limit", request.query().number("limit", USUAL_PAGE), 1, RevisionHistory.MAX_PAGE, 0);
    return versions.history(
        subject(request, false), request.query().number("after", Integer.MAX_VALUE), limit);
  }

  private CompletableFuture<HttpReply> apply(ApiRequest request) {
    String subject = subject(request, true);
    if (!request.body().hasRemaining()) {
      throw RefusedException.invalid(
          "the body is empty; to remove everything, send a document that has nothing");
    }
    return refreshed(
        () -> {
          RawFields content = documents.read(request.body().array(), RawFields.class);
          EditFields terms =
              content.takeOut(documents, EditFields.class, "version", "by", "note", "dryRun");
          return carryOut(
              edit(subject, documents.write(content), terms.version, null, terms, request), terms);
        });
  }

  private CompletableFuture<HttpReply> rollBack(ApiRequest request) {
    String subject = subject(request, true);
    EditFields terms = documents.read(request.body().array(), EditFields.class);
    long version = FieldChecks.required("version", terms.version);
    return refreshed(
        () ->
            carryOut(
                edit(
                    subject,
                    versions.content(subject, version),
                    terms.from,
                    version,
                    terms,
                    request),
                terms));
  }

  private DocumentEdit edit(
      String subject,
      Json given,
      @Nullable Long basedOn,
      @Nullable Long restores,
      EditFields terms,
      ApiRequest request) {
    checkSize(given);
    RuleBook rules = subject.equals(Fact.Revision.RULES) ? RuleBook.read(documents, given) : null;
    Json content =
        rules != null
            ? rules.content(documents)
            : documents.write(Map.of("values", ConfigDocument.read(documents, given)));
    checkSize(content); // Or a rollback to it would be refused.
    versions.changes(subject, 0, content); // Or its history could not be read.
    return new DocumentEdit(
        subject,
        content,
        basedOn,
        request.author(terms.by),
        FieldChecks.text("note", terms.note, ActRoutes.MAX_NOTE),
        restores,
        rules);
  }

  private static void checkSize(Json content) {
    if (content.size() > MAX_BYTES) {
      throw new RefusedException(
          ErrorCode.TOO_LARGE,
          "the document has " + content.size() + " bytes; the limit is " + MAX_BYTES);
    }
  }

  private CompletableFuture<HttpReply> carryOut(DocumentEdit edit, EditFields terms) {
    if (Boolean.TRUE.equals(terms.dryRun)) {
      long latest = versions.latest(edit.subject());
      List<JsonDiff.Change> changes = versions.changes(edit.subject(), latest, edit.content());
      if (!changes.isEmpty() && edit.isStale(latest)) {
        throw new RefusedException(ErrorCode.CONFLICT, edit.staleness(latest));
      }
      return CompletableFuture.completedFuture(replies.ok(new Applied(latest, changes, true)));
    }
    return gateway
        .revise(edit)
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
}
