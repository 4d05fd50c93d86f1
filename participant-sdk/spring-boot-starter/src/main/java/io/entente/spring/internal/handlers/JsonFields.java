package io.entente.spring.internal.handlers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.entente.protocol.internal.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Joins and splits a JSON object as text. A tree in between would round or respell its numbers. */
final class JsonFields {
  private static final JsonFactory SYNTAX = new JsonFactory();

  private JsonFields() {}

  static Json join(Map<String, Json> fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = SYNTAX.createGenerator(bytes)) {
      out.writeStartObject();
      for (Map.Entry<String, Json> field : fields.entrySet()) {
        out.writeFieldName(field.getKey());
        out.writeRawValue(new String(field.getValue().bytes(), UTF_8));
      }
      out.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Json(bytes.toByteArray());
  }

  /** Anything but an object has no fields. */
  static Map<String, Json> split(Json object) {
    Map<String, Json> fields = new HashMap<>();
    try (JsonParser in = SYNTAX.createParser(object.bytes())) {
      in.nextToken();
      while (in.nextToken() == JsonToken.FIELD_NAME) {
        String name = in.currentName();
        in.nextToken();
        int start = (int) in.currentTokenLocation().getByteOffset();
        in.skipChildren().finishToken();
        int end = (int) in.currentLocation().getByteOffset();
        fields.put(name, new Json(Arrays.copyOfRange(object.bytes(), start, end)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return fields;
  }
}
