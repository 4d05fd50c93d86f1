package io.entente.openapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Parameter;
import io.entente.coordinator.internal.api.http.Problem;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.server.Server;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.coordinator.internal.settings.SettingValues;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Makes openapi.yaml from a running server's routes. */
public final class OpenApiGenerator {
  private static final String HEAD =
      """
      openapi: 3.1.0
      info:
        title: Entente
        version: "1"
        description: >-
          The coordinator's HTTP API. Later releases may add fields to answers, and values to enumerations.
          In requests, enumerated values ignore letter case, null stands for an absent field, and an unknown
          field is refused. DTM's routes under /api, and the console's files, are not described here.
        license: {name: Apache-2.0, identifier: Apache-2.0}
      security: [{token: []}, {}]
      paths: {}
      components:
        securitySchemes:
          token: {type: http, scheme: bearer, description: "From entente token create, if the server has a token file."}
      """;

  private final Schemas schemas = new Schemas(new Javadocs());
  private final ObjectNode root = schemas.parse(HEAD);

  /** Takes an empty directory for the server's data. */
  public OpenApiGenerator(Path data) throws IOException {
    SettingValues values =
        new SettingValues()
            .set(Setting.DATA, data.toString(), "")
            .set(Setting.PORT, "0", "")
            .set(Setting.HTTP_PORT, "0", "");
    List<Route> routes;
    try (Server server = new Server(ServerSettings.of(values), InstantSource.system())) {
      routes =
          server.routes().stream()
              .filter(route -> !route.template().matches("/api/.*|/|/console/.*"))
              .sorted(Comparator.comparing(Route::template).thenComparing(Route::method))
              .toList();
    }
    // Requests come first, since some answers give their documents back.
    routes.forEach(this::addRequest);
    routes.forEach(this::addResponses);
    ObjectNode components = root.withObjectProperty("components");
    components
        .putObject("responses")
        .putObject("Problem")
        .put(
            "description",
            "A 4xx has changed nothing, and 429 means not accepted. After a 5xx, send the same request"
                + " again, unless it is a plain call.")
        .putObject("content")
        .putObject("application/problem+json")
        .set("schema", schemas.of(Problem.class, Schemas.Use.ANSWER));
    components.putObject("schemas").setAll(schemas.shared);
  }

  public JsonNode description() {
    return root;
  }

  public String yaml() {
    DumperOptions layout = new DumperOptions();
    layout.setSplitLines(false);
    return "# Generated from the routes and their records by tests/compatibility/record.\n"
        + new Yaml(layout).dump(new ObjectMapper().convertValue(root, Object.class));
  }

  private ObjectNode entry(Route route) {
    return root.withObjectProperty("paths")
        .withObjectProperty(route.template())
        .withObjectProperty(route.method().name().toLowerCase(Locale.ROOT));
  }

  private void addRequest(Route route) {
    Operation operation = Objects.requireNonNull(route.operation(), route + " has no description");
    ObjectNode entry =
        entry(route).put("operationId", operation.id()).put("summary", operation.summary());
    if (route.roles().isEmpty()) {
      entry.putArray("security");
    }
    Pattern.compile("\\{(\\w+)}")
        .matcher(route.template())
        .results()
        .map(variable -> variable.group(1))
        .map(
            name ->
                operation.variables().stream()
                    .filter(each -> each.name().equals(name))
                    .findAny()
                    .orElse(Parameter.of(name, String.class, "")))
        .forEach(variable -> addParameter(entry, variable, "path").put("required", true));
    if (route.parameters() != null) {
      route.parameters().forEach(parameter -> addParameter(entry, parameter, "query"));
    }
    if (operation.body() != null) {
      ObjectNode schema = schemas.of(operation.body(), Schemas.Use.REQUEST);
      ObjectNode whole =
          schema.has("$ref")
              ? schemas.shared.get(schema.get("$ref").asText().replaceFirst(".*/", ""))
              : schema;
      entry
          .putObject("requestBody")
          .put("required", whole.has("required") || route.method().name().equals("PUT"))
          .putObject("content")
          .putObject("application/json")
          .set("schema", schema);
    }
  }

  private ObjectNode addParameter(ObjectNode entry, Parameter parameter, String place) {
    ObjectNode schema = schemas.of(parameter.type(), Schemas.Use.REQUEST);
    if (parameter.page() != null) {
      schema
          .put("minimum", 1)
          .put("maximum", parameter.page().most())
          .put("default", parameter.page().usual());
    }
    return Schemas.describe(
            entry
                .withArray("parameters")
                .addObject()
                .put("name", parameter.name())
                .put("in", place),
            parameter.description())
        .set("schema", schema);
  }

  private void addResponses(Route route) {
    Operation operation = route.operation();
    ObjectNode responses = entry(route).putObject("responses");
    ObjectNode done =
        responses
            .putObject("200")
            .put("description", operation.mayAccept() ? "The work has ended." : "Success.");
    ObjectNode content = done.putObject("content").putObject(operation.mediaType());
    if (!operation.answers().isEmpty()) {
      content.set(
          "schema",
          schemas.anyOf(
              operation.answers().stream()
                  .map(type -> schemas.of(type, Schemas.Use.ANSWER))
                  .toList()));
    }
    if (operation.mayAccept()) {
      responses.set(
          "202",
          done.deepCopy()
              .put(
                  "description",
                  "The request is durable, and the work goes on. It may be sent again."));
    }
    responses.putObject("default").put("$ref", "#/components/responses/Problem");
  }
}
