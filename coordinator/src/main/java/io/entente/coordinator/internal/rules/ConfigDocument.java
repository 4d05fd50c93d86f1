package io.entente.coordinator.internal.rules;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.document.Documents;
import io.entente.coordinator.internal.document.Fields;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Keys;
import io.entente.protocol.internal.Text;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An application's configuration as people write it, and as the journal keeps it. */
public record ConfigDocument(@Nullable Map<String, @Nullable String> values) {
  private static final int MAX_KEYS = 5000;

  /** Reads the values in the order of their keys, or refuses the first that is wrong. */
  public static Map<String, String> read(Documents documents, Json content) {
    Map<String, @Nullable String> given =
        Fields.required("values", documents.read(content.bytes(), ConfigDocument.class).values);
    if (given.size() > MAX_KEYS) {
      throw Fields.wrong("values", "has " + given.size() + " keys; the limit is " + MAX_KEYS);
    }
    Map<String, String> values = new TreeMap<>();
    given.forEach(
        (key, value) ->
            values.put(
                Fields.convert("values", () -> Keys.check("the key", key, Keys.MAX_BYTES)),
                Text.wellFormed(requireNonNullElse(value, ""))));
    return values;
  }

  /** Reads the values that {@link #read} once gave, whatever the limits are now. */
  public static Map<String, String> stored(Documents documents, Json content) {
    return Fields.labels(documents.read(content.bytes(), ConfigDocument.class).values);
  }
}
