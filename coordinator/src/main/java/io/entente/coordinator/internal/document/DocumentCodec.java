package io.entente.coordinator.internal.document;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.LogicalType;
import io.entente.protocol.internal.BoundedParser;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.util.Collection;
import java.util.stream.Collectors;

/** Reads people's JSON strictly, with errors that name the field and no Java class. */
public final class DocumentCodec {
  private final ObjectMapper mapper =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .withCoercionConfig(
              LogicalType.Boolean,
              config -> config.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail))
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
          .addModule(new SimpleModule().addSerializer(Double.class, new PlainNumbers()))
          .build();

  private static final class PlainNumbers extends JsonSerializer<Double> {
    @Override
    public void serialize(Double number, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeNumber(FieldChecks.plain(number));
    }
  }

  /** Writes what {@link #read} has read in one spelling, with no field that is null. */
  public Json write(Object document) {
    try {
      return new Json(mapper.writeValueAsBytes(document));
    } catch (JsonProcessingException e) {
      throw refusal(e);
    }
  }

  /** An empty body is an empty object. */
  public <T> T read(byte[] json, Class<T> type) {
    try (JsonParser parser =
        new BoundedParser(
            json.length > 0 ? mapper.createParser(json) : mapper.createParser("{}"))) {
      T value = mapper.readValue(parser, type);
      if (value == null) {
        throw RefusedException.invalid("the body must be an object");
      }
      return value;
    } catch (IOException e) {
      throw refusal(e);
    }
  }

  public static RefusedException refusal(IOException error) {
    String field = error instanceof JsonMappingException mapping ? path(mapping) : "";
    String subject = field.isEmpty() ? "the body" : "field " + Text.quote(field);
    if (error instanceof UnrecognizedPropertyException unknown) {
      return RefusedException.invalid(
          "unknown field "
              + Text.quote(field)
              + "; the known ones are "
              + Text.list(
                  unknown.getKnownPropertyIds().stream().map(String::valueOf).sorted().toList()));
    } else if (error instanceof MismatchedInputException wrong && wrong.getTargetType() != null) {
      return RefusedException.invalid(
          subject
              + " must be "
              + (field.isEmpty() ? "one JSON object" : shape(wrong.getTargetType())));
    }
    Throwable root =
        error instanceof JsonMappingException && error.getCause() != null
            ? error.getCause()
            : error;
    JsonLocation place = root instanceof JsonProcessingException json ? json.getLocation() : null;
    return RefusedException.invalid(
        Text.detail(
            subject
                + " cannot be read"
                + (place == null
                    ? ""
                    : " at line " + place.getLineNr() + ", column " + place.getColumnNr())
                + ": "
                + Text.cause(root)
                    .replaceAll(
                        ",? \\(?from `.*| \\(start marker.*| \\(for \\w+ starting at.*", "")));
  }

  private static String path(JsonMappingException error) {
    return error.getPath().stream()
        .map(
            step ->
                step.getFieldName() == null
                    ? "[" + step.getIndex() + "]"
                    : "." + step.getFieldName())
        .collect(Collectors.joining())
        .replaceFirst("^\\.", "");
  }

  private static String shape(Class<?> type) {
    if (type == String.class) {
      return "text";
    } else if (type == Boolean.class || type == boolean.class) {
      return "true or false";
    } else if (type == Double.class) {
      return "a number";
    } else if (Number.class.isAssignableFrom(type) || type.isPrimitive()) {
      return "a whole number";
    }
    return Collection.class.isAssignableFrom(type) ? "a list" : "an object";
  }
}
