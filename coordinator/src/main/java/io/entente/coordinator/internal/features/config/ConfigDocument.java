package io.entente.coordinator.internal.features.config;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.UserKeys;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An application's configuration as people write it, and as the journal keeps it. */
public record ConfigDocument(
    @ApiField(required = true) @Nullable Map<String, @Nullable String> values) {
  private static final int MAX_KEYS = 5000;

  /** Reads the values in the order of their keys, or refuses the first that is wrong. */
  public static Map<String, String> read(DocumentCodec documents, Json content) {
    Map<String, @Nullable String> given =
        FieldChecks.required(
            "values", documents.read(content.bytes(), ConfigDocument.class).values);
    if (given.size() > MAX_KEYS) {
      throw FieldChecks.wrong("values", "has " + given.size() + " keys; the limit is " + MAX_KEYS);
    }
    Map<String, String> values = new TreeMap<>();
    given.forEach(
        (key, value) ->
            values.put(
                FieldChecks.convert(
                    "values", () -> UserKeys.check("the key", key, UserKeys.MAX_BYTES)),
                Text.wellFormed(requireNonNullElse(value, ""))));
    return values;
  }

  /** Reads the values that {@link #read} once gave, whatever the limits are now. */
  public static Map<String, String> stored(DocumentCodec documents, Json content) {
    return FieldChecks.labels(documents.read(content.bytes(), ConfigDocument.class).values);
  }
}
