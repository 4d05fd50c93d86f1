package io.entente.openapi;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.coordinator.internal.transaction.state.BranchKind;
import io.entente.coordinator.internal.transaction.state.BranchStatus;
import io.entente.protocol.Reason;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.LogLine;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Status;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;

/** Makes JSON schemas of the API's records, from their types, annotations and Javadoc. */
final class Schemas {
  /** The names of the types that cannot have an {@link ApiSchema}, since the engine uses them. */
  private static final Map<Class<?>, String> NAMES =
      Map.of(
          Mode.class,
          "Mode",
          Status.class,
          "Status",
          BranchStatus.class,
          "BranchStatus",
          BranchKind.class,
          "Part",
          Reason.class,
          "Reason",
          Reason.Code.class,
          "ReasonCode",
          LogLine.Level.class,
          "Level",
          AlertRule.class,
          "Rule",
          Duration.class,
          "Duration");

  private static final Map<List<Class<?>>, String> SCALARS =
      Map.of(
          List.of(String.class), "{type: string}",
          List.of(String[].class), "{type: array, items: {type: string}}",
          List.of(boolean.class, Boolean.class), "{type: boolean}",
          List.of(int.class, Integer.class), "{type: integer}",
          List.of(long.class, Long.class), "{type: integer, format: int64}",
          List.of(double.class, Double.class), "{type: number}",
          List.of(Instant.class), "{type: string, format: date-time}",
          List.of(Duration.class), "{type: string, examples: [250ms, 10s, 5m, 2h, 30d, PT1M]}",
          List.of(Json.class), "{}");

  /** In a request a nullable field may be left out. In an answer it is there, and may be null. */
  enum Use {
    REQUEST,
    ANSWER
  }

  final Map<String, ObjectNode> shared = new TreeMap<>();

  private final ObjectMapper mapper = new ObjectMapper();
  private final Javadocs javadocs;

  Schemas(Javadocs javadocs) {
    this.javadocs = javadocs;
    shared.put(
        "Name",
        parse("{type: string, pattern: '^[A-Za-z0-9_][A-Za-z0-9._:@-]*$', maxLength: 255}"));
  }

  ObjectNode parse(String yaml) {
    return mapper.valueToTree(new Yaml().load(yaml));
  }

  /** A type with a name is described once, for the use that it meets first. */
  ObjectNode of(Class<?> type, Use use) {
    ApiSchema named = type.getAnnotation(ApiSchema.class);
    return share(
        named == null ? NAMES.getOrDefault(type, "") : named.value(), () -> inline(type, use));
  }

  private ObjectNode share(String name, Supplier<ObjectNode> schema) {
    if (name.isEmpty()) {
      return schema.get();
    } else if (!shared.containsKey(name)) {
      shared.put(name, schema.get());
    }
    return mapper.createObjectNode().put("$ref", "#/components/schemas/" + name);
  }

  private ObjectNode inline(Class<?> type, Use use) {
    for (var scalar : SCALARS.entrySet()) {
      if (scalar.getKey().contains(type)) {
        return parse(scalar.getValue());
      }
    }
    if (type.isEnum()) {
      return choices(type.getEnumConstants());
    } else if (!type.isRecord()) {
      throw new IllegalArgumentException("no schema is known for " + type);
    }
    ObjectNode object =
        describe(
                mapper.createObjectNode(),
                use == Use.ANSWER || type.isAnnotationPresent(ApiSchema.class)
                    ? javadocs.of(type)
                    : "")
            .put("type", "object");
    addFields(object, type, use);
    return object;
  }

  private ObjectNode choices(Object[] values) {
    return mapper.createObjectNode().set("enum", mapper.valueToTree(values));
  }

  private void addFields(ObjectNode object, Class<?> record, Use use) {
    for (RecordComponent field : record.getRecordComponents()) {
      if (field.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
        addFields(object, field.getType(), use);
      } else if (!field.getAccessor().isAnnotationPresent(JsonIgnore.class)) {
        addField(object, field, use);
      }
    }
  }

  private void addField(ObjectNode object, RecordComponent field, Use use) {
    JsonProperty renamed = field.getAccessor().getAnnotation(JsonProperty.class);
    String name = renamed == null ? field.getName() : renamed.value();
    ApiField more = field.getAnnotation(ApiField.class);
    boolean mayBeLeftOut =
        use == Use.REQUEST
            || Stream.of(field.getAccessor(), field.getDeclaringRecord())
                .anyMatch(place -> place.isAnnotationPresent(JsonInclude.class));
    if (!mayBeLeftOut || (more != null && more.required())) {
      object.withArray("required").add(name);
    }
    ObjectNode schema =
        more == null ? of(field.getAnnotatedType(), use) : refined(field, more, use);
    object
        .withObjectProperty("properties")
        .set(
            name,
            describe(
                mayBeLeftOut ? schema : orNull(schema, field.getAnnotatedType(), use),
                javadocs.of(field)));
  }

  private ObjectNode of(AnnotatedType type, Use use) {
    if (!(type instanceof AnnotatedParameterizedType generic)) {
      return of((Class<?>) type.getType(), use);
    }
    AnnotatedType[] arguments = generic.getAnnotatedActualTypeArguments();
    AnnotatedType last = arguments[arguments.length - 1];
    ObjectNode inner = orNull(of(last, use), last, use);
    return arguments.length == 1
        ? listOf(inner)
        : parse("{type: object}").set("additionalProperties", inner);
  }

  private ObjectNode listOf(ObjectNode item) {
    return parse("{type: array}").set("items", item);
  }

  private ObjectNode refined(RecordComponent field, ApiField more, Use use) {
    ObjectNode schema =
        share(
            more.schema(),
            () ->
                more.choices().length > 0
                    ? choices(more.choices())
                    : more.as() == void.class
                        ? of(field.getAnnotatedType(), use)
                        : field.getType() == List.class
                            ? listOf(of(more.as(), use))
                            : of(more.as(), use));
    putNumber(schema, "minimum", more.min());
    putNumber(schema, field.getType() == String.class ? "maxLength" : "maximum", more.max());
    return more.byDefault().isEmpty()
        ? schema
        : schema.setAll(parse("default: " + more.byDefault()));
  }

  private static void putNumber(ObjectNode schema, String keyword, double number) {
    if (number == (long) number) {
      schema.put(keyword, (long) number);
    } else if (!Double.isNaN(number)) {
      schema.put(keyword, number);
    }
  }

  private ObjectNode orNull(ObjectNode schema, AnnotatedType type, Use use) {
    if (use == Use.REQUEST || schema.isEmpty() || !type.isAnnotationPresent(Nullable.class)) {
      return schema;
    } else if (schema.has("type")) {
      return schema.set("type", mapper.createArrayNode().add(schema.get("type")).add("null"));
    } else if (schema.get("enum") instanceof ArrayNode values) {
      values.addNull();
      return schema;
    }
    return anyOf(List.of(schema, parse("{type: 'null'}")));
  }

  ObjectNode anyOf(List<ObjectNode> schemas) {
    return schemas.size() == 1
        ? schemas.get(0)
        : mapper.createObjectNode().set("anyOf", mapper.valueToTree(schemas));
  }

  static ObjectNode describe(ObjectNode node, String description) {
    return description.isEmpty() ? node : node.put("description", description);
  }
}
