package io.entente.sdk.idempotence;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.entente.protocol.internal.Sha256;
import io.entente.protocol.internal.Text;
import io.entente.sdk.internal.DefaultMapper;
import io.entente.sdk.internal.payload.PayloadException;
import io.entente.sdk.internal.payload.RequestWriter;
import io.entente.sdk.internal.payload.StandardModule;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The SHA-256 of a request as a JSON value. This is a stored format. */
final class Fingerprints {
  private final RequestWriter writer;
  private final ObjectReader trees;

  /** Writes what release 1 did. */
  private final ObjectMapper first;

  Fingerprints(ObjectMapper mapper) {
    writer = new RequestWriter(mapper);
    trees = mapper.reader().with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    first = StandardModule.isIn(mapper) ? DefaultMapper.ofFirstFingerprints() : mapper;
  }

  String of(@Nullable Object request) {
    try {
      return digest(writer.write(request));
    } catch (PayloadException | IOException e) {
      throw StoreErrors.invalid("the request cannot be written as JSON: " + Text.cause(e));
    }
  }

  /** Whether release 1, which wrote less of some requests, stored this fingerprint for this one. */
  boolean isFirstFormOf(@Nullable Object request, String stored) {
    try {
      return digest(first.writeValueAsBytes(request)).equals(stored);
    } catch (IOException e) {
      return false; // What it could not write, it did not store.
    }
  }

  private String digest(byte[] json) throws IOException {
    StringBuilder tokens = new StringBuilder(json.length);
    append(trees.readTree(json), tokens);
    return HexFormat.of().formatHex(Sha256.digest().digest(tokens.toString().getBytes(UTF_8)));
  }

  /** The order of fields and the spelling of numbers do not count. */
  private static void append(JsonNode node, StringBuilder tokens) {
    if (node.isObject()) {
      append("{", "", tokens);
      List<Map.Entry<String, JsonNode>> fields = new ArrayList<>(node.properties());
      fields.sort(Map.Entry.comparingByKey());
      for (Map.Entry<String, JsonNode> field : fields) {
        append("k", field.getKey(), tokens);
        append(field.getValue(), tokens);
      }
      append("}", "", tokens);
    } else if (node.isArray()) {
      append("[", "", tokens);
      node.forEach(element -> append(element, tokens));
      append("]", "", tokens);
    } else if (node.isNumber()) {
      append("n", node.decimalValue().stripTrailingZeros().toString(), tokens);
    } else {
      append(node.isTextual() ? "s" : "", node.asText(), tokens);
    }
  }

  private static void append(String kind, String text, StringBuilder tokens) {
    tokens.append(kind.length() + text.length()).append(':').append(kind).append(text);
  }
}
