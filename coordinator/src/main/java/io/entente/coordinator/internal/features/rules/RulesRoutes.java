package io.entente.coordinator.internal.features.rules;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.features.RouteContext;
import io.entente.coordinator.internal.features.revisions.DocumentEdit;
import io.entente.coordinator.internal.features.revisions.RevisionRoutes;
import io.entente.coordinator.internal.features.revisions.VersionedDocument;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The routes of the rules. */
final class RulesRoutes implements VersionedDocument {
  private static final String PATH = "/v1/rules";

  private final RouteContext api;

  /** The rules with their version, so that they can be edited and put back. */
  @ApiSchema("Rules")
  private record EditedRules(
      @JsonUnwrapped RevisionRoutes.EditFields edit, @JsonUnwrapped RuleBook.Document rules) {}

  RulesRoutes(RouteContext api) {
    this.api = api;
  }

  List<Route> routes() {
    RevisionRoutes revisions = new RevisionRoutes(api, this);
    List<Route> routes =
        new ArrayList<>(
            revisions.routes(PATH, EditedRules.class, "every resource", Principal.Role.VIEWER));
    routes.add(
        Route.get(PATH, revisions.reading(revisions::show), Principal.Role.VIEWER)
            .taking(RevisionRoutes.VERSION)
            .describedAs(
                Operation.of(
                    "getRules",
                    "Gives the rules. For viewers of every resource.",
                    EditedRules.class)));
    return routes;
  }

  /** The rules concern every resource. */
  @Override
  public String subject(ApiRequest request, boolean change) {
    request.who().require(change ? Principal.Role.OPERATOR : Principal.Role.VIEWER, "*");
    return RulesMachine.SUBJECT;
  }

  @Override
  public Json empty() {
    return Json.of("{}");
  }

  @Override
  public Json check(DocumentCodec documents, Json given) {
    return RuleBook.read(documents, given).content(documents);
  }

  @Override
  public CompletableFuture<DocumentEdit.Result> revise(DocumentCodec documents, DocumentEdit edit) {
    RuleBook rules = RuleBook.read(documents, edit.content());
    return api.gateway()
        .command(RulesMachine.class, (machine, now) -> machine.revise(edit, rules, now));
  }
}
