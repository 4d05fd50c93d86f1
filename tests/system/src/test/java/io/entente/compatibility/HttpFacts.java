package io.entente.compatibility;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The routes of an OpenAPI description. A shared part is listed once for requests and once for
 * answers, since a field that must be there is a demand in the one and an offer in the other.
 */
final class HttpFacts {
  private static final Set<String> PROSE = Set.of("description", "summary", "title", "examples");

  private final Facts facts = new Facts();
  private final Set<String> listed = new HashSet<>();
  private final JsonNode root;

  private HttpFacts(JsonNode root) {
    this.root = root;
  }

  static Facts of(JsonNode description) {
    HttpFacts all = new HttpFacts(description);
    for (var path : description.get("paths").properties()) {
      for (var method : path.getValue().properties()) {
        if (method.getValue().has("responses")) {
          String route = method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey();
          path.getValue().path("parameters").forEach(each -> all.addParameter(route, each));
          all.addOperation(route, method.getValue());
        }
      }
    }
    return all.facts;
  }

  private void addOperation(String route, JsonNode operation) {
    facts.add(route, "is the operation " + operation.path("operationId").asText());
    operation.path("parameters").forEach(each -> addParameter(route, each));
    JsonNode body = resolve(operation.path("requestBody"));
    if (body.path("required").asBoolean()) {
      facts.require(route, "a body");
    }
    addContent(route + " body", body, true);
    for (var response : operation.get("responses").properties()) {
      String subject = route + " " + response.getKey();
      JsonNode answer = response.getValue();
      if (answer.has("$ref")) {
        facts.add(subject, "is the response " + name(answer));
        subject = "response " + name(answer);
      } else {
        facts.add(subject, "is a response");
      }
      addContent(subject, resolve(answer), false);
    }
  }

  private void addParameter(String route, JsonNode given) {
    JsonNode parameter = resolve(given);
    String name = parameter.get("in").asText() + " " + parameter.get("name").asText();
    if (parameter.path("required").asBoolean()) {
      facts.require(route, name);
    }
    addSchema(route + " " + name, parameter.path("schema"), true);
  }

  private void addContent(String subject, JsonNode message, boolean request) {
    message
        .path("headers")
        .fieldNames()
        .forEachRemaining(name -> facts.add(subject, "has the header " + name));
    for (var content : message.path("content").properties()) {
      facts.add(subject, "comes as " + content.getKey());
      if (content.getValue().has("schema")) {
        addSchema(subject + " $", content.getValue().get("schema"), request);
      }
    }
  }

  private void addSchema(String subject, JsonNode schema, boolean request) {
    facts.add(subject, "is " + kind(schema));
    for (var keyword : schema.properties()) {
      JsonNode value = keyword.getValue();
      switch (keyword.getKey()) {
        case "type" -> {
          // It is in the line above.
        }
        case "$ref" -> {
          String shared = (request ? "sent " : "answered ") + name(schema);
          if (listed.add(shared)) {
            addSchema(shared, resolve(schema), request);
          }
        }
        case "properties" ->
            value
                .properties()
                .forEach(
                    field -> addSchema(subject + "." + field.getKey(), field.getValue(), request));
        case "items" -> addSchema(subject + "[]", value, request);
        case "additionalProperties" -> addSchema(subject + ".*", value, request);
        case "required" ->
            value.forEach(field -> limit(subject, "the field " + field.asText(), request));
        case "enum" -> {
          limit(subject, "a listed value", request);
          value.forEach(each -> facts.add(subject, "may be " + each));
        }
        case "default" -> facts.add(subject, "defaults to " + value);
        default -> {
          if (!PROSE.contains(keyword.getKey())) {
            limit(subject, keyword.getKey() + " " + value, request);
          }
        }
      }
    }
  }

  private void limit(String subject, String what, boolean request) {
    if (request) {
      facts.require(subject, what);
    } else {
      facts.add(subject, "always has " + what);
    }
  }

  private static String kind(JsonNode schema) {
    JsonNode type = schema.path("type");
    if (schema.has("$ref")) {
      return name(schema);
    } else if (type.isArray()) {
      return type.valueStream().map(JsonNode::asText).sorted().collect(Collectors.joining(" or "));
    }
    return schema.isBoolean() ? schema.asText() : type.asText("a value");
  }

  private static String name(JsonNode reference) {
    return reference.get("$ref").asText().replaceFirst(".*/", "");
  }

  private JsonNode resolve(JsonNode node) {
    return node.has("$ref") ? root.requiredAt(node.get("$ref").asText().substring(1)) : node;
  }
}
