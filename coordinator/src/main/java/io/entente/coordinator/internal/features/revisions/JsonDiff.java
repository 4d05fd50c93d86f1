package io.entente.coordinator.internal.features.revisions;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.protocol.internal.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What has changed from one JSON document to another. */
public final class JsonDiff {
  private final List<Change> changes = new ArrayList<>();

  /**
   * One value that differs. It has no {@code before} if it is new, and no {@code after} if it is
   * gone.
   */
  @ApiSchema("Change")
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Change(
      @ApiField(required = true) String path, @Nullable Json before, @Nullable Json after) {}

  private JsonDiff() {}

  static List<Change> between(JsonNode before, JsonNode after) {
    JsonDiff differences = new JsonDiff();
    differences.compare("", before, after);
    return differences.changes;
  }

  private void compare(String path, @Nullable JsonNode before, @Nullable JsonNode after) {
    if (Objects.equals(before, after)) {
      return;
    }
    // The sections of a document are gone through even when they are new or gone.
    boolean section = !path.contains(".") && !path.contains("[");
    JsonNode old = before == null && section ? emptyLike(requireNonNull(after)) : before;
    JsonNode next = after == null && section ? emptyLike(requireNonNull(before)) : after;
    if (old == null || next == null) {
      add(path, before, after);
    } else if (old.isObject() && next.isObject()) {
      Set<String> names = new LinkedHashSet<>();
      old.fieldNames().forEachRemaining(names::add);
      next.fieldNames().forEachRemaining(names::add);
      names.forEach(
          name ->
              compare(path.isEmpty() ? name : path + "." + name, old.get(name), next.get(name)));
    } else if (old.isArray() && next.isArray()) {
      compareLists(path, old, next);
    } else {
      add(path, before, after);
    }
  }

  private void add(String path, @Nullable JsonNode before, @Nullable JsonNode after) {
    changes.add(
        new Change(
            path,
            before == null ? null : Json.of(before.toString()),
            after == null ? null : Json.of(after.toString())));
  }

  private static @Nullable JsonNode emptyLike(JsonNode node) {
    return node.isArray()
        ? JsonNodeFactory.instance.arrayNode()
        : node.isObject() ? JsonNodeFactory.instance.objectNode() : null;
  }

  /** An element that has only moved is no change, unless the order is all that differs. */
  private void compareLists(String path, JsonNode before, JsonNode after) {
    Set<JsonNode> old = new HashSet<>();
    Set<JsonNode> next = new HashSet<>();
    before.forEach(old::add);
    after.forEach(next::add);
    if (old.equals(next) && !before.equals(after)) {
      add(path, before, after);
    }
    for (int i = 0; i < Math.max(before.size(), after.size()); i++) {
      JsonNode gone = next.contains(before.get(i)) ? null : before.get(i);
      JsonNode added = old.contains(after.get(i)) ? null : after.get(i);
      if (gone != null || added != null) {
        add(path + "[" + i + "]", gone, added);
      }
    }
  }
}
