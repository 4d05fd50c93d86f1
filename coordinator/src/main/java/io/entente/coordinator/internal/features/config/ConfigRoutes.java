package io.entente.coordinator.internal.features.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Parameter;
import io.entente.coordinator.internal.api.http.QueryParameters;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.features.RouteContext;
import io.entente.coordinator.internal.features.revisions.DocumentEdit;
import io.entente.coordinator.internal.features.revisions.LatestRevision;
import io.entente.coordinator.internal.features.revisions.RevisionRoutes;
import io.entente.coordinator.internal.features.revisions.VersionedDocument;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.message.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The routes of applications' configuration. */
final class ConfigRoutes implements VersionedDocument {
  private static final String ONE = "/v1/config/{application}";

  private final RouteContext api;

  /** An application that has a configuration. Component names are the fields of the HTTP API. */
  public record Application(String application, long version) {}

  /** Those that the reader may see, by name. */
  public record Applications(List<Application> applications) {}

  /** A configuration with its version, so that it can be edited and put back. */
  @ApiSchema("Config")
  private record EditedConfig(
      @JsonUnwrapped RevisionRoutes.EditFields edit, @JsonUnwrapped ConfigDocument config) {}

  ConfigRoutes(RouteContext api) {
    this.api = api;
  }

  List<Route> routes() {
    Principal.Role[] any = Principal.Role.values();
    RevisionRoutes revisions = new RevisionRoutes(api, this);
    Route.Handler stored = revisions.reading(revisions::show);
    List<Route> routes =
        new ArrayList<>(revisions.routes(ONE, EditedConfig.class, "APPLICATION.config", any));
    routes.add(
        Route.get("/v1/config", revisions.reading(request -> applications(request.who())), any)
            .describedAs(
                Operation.of(
                    "listConfigs",
                    "Lists the applications whose configuration the token may read. For any"
                        + " token.",
                    Applications.class)));
    routes.add(
        Route.get(
                ONE,
                request ->
                    request.query().one("version") != null ? stored.serve(request) : await(request),
                any)
            .taking(
                RevisionRoutes.VERSION,
                Parameter.of(
                    "known",
                    Integer.class,
                    "Holds the answer while this is the latest version, for wait or else 30s."),
                Parameter.WAIT)
            .describedAs(
                Operation.of(
                    "getConfig",
                    "Gives an application's configuration. For any role that covers"
                        + " APPLICATION.config.",
                    EditedConfig.class)));
    return routes;
  }

  private CompletableFuture<HttpReply> await(ApiRequest request) {
    QueryParameters query = request.query();
    long known = query.number("known", -1);
    long waitMs = FieldChecks.millisOrZero("wait", requireNonNullElse(query.one("wait"), "30s"));
    return api.gateway()
        .poll(
            slice -> new Request.AwaitConfig(request.variables().get(0), known, slice),
            known < 0 ? 0 : waitMs,
            request)
        .thenApply(api.replies()::ok);
  }

  private Applications applications(Principal who) {
    return new Applications(
        api
            .journal()
            .facts(LatestRevision.PREFIX + ConfigMachine.SUBJECT_PREFIX, LatestRevision.class)
            .stream()
            .map(
                latest ->
                    new Application(
                        latest.subject().substring(ConfigMachine.SUBJECT_PREFIX.length()),
                        latest.version()))
            .filter(each -> ConfigAccess.mayRead(who, each.application))
            .toList());
  }

  @Override
  public String subject(ApiRequest request, boolean change) {
    String application = Names.check("application", request.variables().get(0), Names.LONGEST);
    if (change) {
      ConfigAccess.requireWriter(request.who(), application);
    }
    ConfigAccess.requireReader(request.who(), application);
    return ConfigMachine.SUBJECT_PREFIX + application;
  }

  @Override
  public Json empty() {
    return Json.of("{\"values\":{}}");
  }

  @Override
  public Json check(DocumentCodec documents, Json given) {
    return documents.write(Map.of("values", ConfigDocument.read(documents, given)));
  }

  @Override
  public CompletableFuture<DocumentEdit.Result> revise(DocumentCodec documents, DocumentEdit edit) {
    return api.gateway().command(ConfigMachine.class, (machine, now) -> machine.revise(edit, now));
  }
}
