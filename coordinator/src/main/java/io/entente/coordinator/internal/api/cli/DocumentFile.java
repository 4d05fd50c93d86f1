package io.entente.coordinator.internal.api.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Reads a plan or another document from JSON or YAML as JSON fields, with every number spelled as
 * it was.
 */
public final class DocumentFile {
  public static final String FORMS = "JSON or YAML; - is standard input.";

  private static final int MAX_BYTES = 64 << 20;
  private static final Pattern JSON_NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");

  private DocumentFile() {}

  /** Takes a file, or "-" for standard input, and what to say if it holds no object. */
  public static Map<String, Json> read(Path file, String shape) {
    String name = file.toString();
    byte[] bytes;
    try (InputStream in = name.equals("-") ? System.in : new FileInputStream(name)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw failure(name, Text.cause(e));
    }
    if (bytes.length > MAX_BYTES) {
      throw failure(name, "it is larger than any request may be");
    }
    try {
      // YAML would take most JSON too, but not with tabs.
      return fields(
          JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build(),
          bytes,
          shape);
    } catch (IOException notJson) {
      if (name.toLowerCase(Locale.ROOT).endsWith(".json")) {
        throw failure(name, SettingsFile.cause(notJson));
      }
    }
    try {
      return fields(SettingsFile.yaml(), bytes, shape);
    } catch (IOException e) {
      throw failure(name, SettingsFile.cause(e));
    }
  }

  private static Map<String, Json> fields(JsonFactory syntax, byte[] bytes, String shape)
      throws IOException {
    Map<String, Json> fields = new LinkedHashMap<>();
    JsonFactory json = new JsonFactory();
    try (JsonParser in = syntax.createParser(bytes)) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        throw new JsonParseException(in, shape);
      }
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        try (JsonGenerator out = json.createGenerator(value)) {
          do {
            in.nextToken();
            copy(in, out);
          } while (!out.getOutputContext().inRoot());
        }
        fields.put(name, new Json(value.toByteArray()));
      }
      while (in.nextToken() != null) {
        if (!SettingsFile.isBlank(in)) {
          throw new JsonParseException(in, "the file holds more than one document");
        }
      }
    }
    return fields;
  }

  /** Writes JSON as YAML that {@link #read} gives back the same. */
  public static String yaml(Json document) {
    StringWriter text = new StringWriter();
    YAMLFactory syntax =
        YAMLFactory.builder()
            .disable(
                YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
            .enable(YAMLGenerator.Feature.INDENT_ARRAYS_WITH_INDICATOR)
            .build();
    try (JsonParser in = new JsonFactory().createParser(document.bytes());
        JsonGenerator out = syntax.createGenerator(text)) {
      while (in.nextToken() != null) {
        copy(in, out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /** What YAML alone takes for a number, such as 007 or +4420, may well be meant as text. */
  private static void copy(JsonParser in, JsonGenerator out) throws IOException {
    if (in instanceof YAMLParser yaml && yaml.isCurrentAlias()) {
      throw new JsonParseException(in, "aliases are not supported; write the value out");
    } else if (!in.currentToken().isNumeric()) {
      out.copyCurrentEvent(in);
    } else if (JSON_NUMBER.matcher(in.getText()).matches()) {
      out.writeNumber(in.getText());
    } else {
      throw new JsonParseException(
          in, in.getText() + " is ambiguous; quote it, or write it as a plain decimal number");
    }
  }

  private static RefusedException failure(String name, String why) {
    return new RefusedException(ErrorCode.OTHER, "cannot read " + name + ": " + why);
  }
}
