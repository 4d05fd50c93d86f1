package io.entente.rigs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.entente.coordinator.internal.api.http.Route;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.util.Locale;
import java.util.Map;

/** The server's OpenAPI file, made strict: an object may have no field that the file leaves out. */
public final class OpenApiDescription {
  public final JsonNode root;
  private final SchemaRegistry schemas =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

  OpenApiDescription() {
    try (InputStream in =
        Route.class.getResourceAsStream(
            "/io/entente/coordinator/internal/api/http/routes/openapi.yaml")) {
      root = new YAMLMapper().readTree(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    close(root);
  }

  private static void close(JsonNode node) {
    node.forEach(OpenApiDescription::close);
    if (node.has("properties")) {
      ((ObjectNode) node).put("additionalProperties", false);
    }
  }

  public JsonNode resolve(JsonNode node) {
    return node.has("$ref") ? root.at(node.get("$ref").asText().substring(1)) : node;
  }

  /** The template that a path falls under, or null. */
  public String template(String path) {
    return root.get("paths").properties().stream()
        .map(Map.Entry::getKey)
        .filter(each -> path.matches(each.replaceAll("\\{\\w+}", "[^/]+")))
        .findAny()
        .orElse(null);
  }

  JsonNode operation(String method, String path) {
    return root.path("paths")
        .path(String.valueOf(template(path)))
        .path(method.toLowerCase(Locale.ROOT));
  }

  void checkResponse(String method, String path, HttpResponse<String> response) {
    JsonNode described =
        response.statusCode() >= 400
            ? root.at("/components/responses/Problem")
            : resolve(
                operation(method, path)
                    .path("responses")
                    .path(Integer.toString(response.statusCode())));
    JsonNode content =
        described
            .path("content")
            .path(response.headers().firstValue("content-type").orElseThrow().split(";")[0]);
    assertThat(content.isMissingNode())
        .as("%s %s is described as answering %s", method, path, response)
        .isFalse();
    if (content.has("schema")) {
      check(content.get("schema"), response.body());
    }
  }

  public void checkRequest(String method, String path, String body) {
    check(
        resolve(operation(method, path).get("requestBody")).at("/content/application~1json/schema"),
        body);
  }

  private void check(JsonNode schema, String document) {
    ObjectNode whole = schema.deepCopy();
    whole.set("components", root.get("components"));
    assertThat(schemas.getSchema(whole).validate(ApiTestClient.parse(document)))
        .as(document)
        .isEmpty();
  }
}
