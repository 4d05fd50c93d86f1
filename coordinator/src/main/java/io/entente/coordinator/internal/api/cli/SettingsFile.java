package io.entente.coordinator.internal.api.cli;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.coordinator.internal.settings.SettingValues;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Reads a YAML file of settings: one mapping from keys to plain values. */
public final class SettingsFile {
  private SettingsFile() {}

  public static void read(Path file, SettingValues into) {
    // Tokens and not a tree, so that each value keeps its spelling and its line.
    try (JsonParser in = yaml().createParser(file.toFile())) {
      for (JsonToken document = in.nextToken(); document != null; document = in.nextToken()) {
        if (document == JsonToken.START_OBJECT) {
          readMapping(file, in, into);
        } else if (!isBlank(in)) {
          throw RefusedException.invalid(
              place(file, in)
                  + ": expected lines like \"port: 7440\", with a plain space after the colon");
        }
      }
    } catch (IOException e) {
      throw RefusedException.invalid("cannot read " + file + ": " + cause(e));
    }
  }

  static YAMLFactory yaml() {
    LoaderOptions sizes = new LoaderOptions();
    sizes.setCodePointLimit(Integer.MAX_VALUE);
    return YAMLFactory.builder()
        .loaderOptions(sizes)
        .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
        .enable(YAMLParser.Feature.PARSE_BOOLEAN_LIKE_WORDS_AS_STRINGS)
        .enable(YAMLParser.Feature.EMPTY_STRING_AS_NULL)
        .build();
  }

  /** A parser's error with its line, and without the excerpt, which may hold a secret. */
  static String cause(IOException error) {
    if (error.getCause() instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
      return "line " + (yaml.getProblemMark().getLine() + 1) + ": " + yaml.getProblem();
    }
    for (Throwable each = error; each != null; each = each.getCause()) {
      if (each instanceof CharConversionException) {
        return "it is not UTF-8 text; save it as that";
      }
    }
    JsonLocation place = error instanceof JsonProcessingException json ? json.getLocation() : null;
    return (place == null ? "" : "line " + place.getLineNr() + ": ")
        + Text.cause(error).replaceAll("\\s+", " ").strip();
  }

  private static void readMapping(Path file, JsonParser in, SettingValues into) throws IOException {
    while (in.nextToken() == JsonToken.FIELD_NAME) {
      String place = place(file, in);
      Setting setting;
      try {
        setting = Setting.named(in.currentName());
      } catch (RefusedException e) {
        throw RefusedException.invalid(place + ": " + e.detail());
      }
      List<String> given = new ArrayList<>();
      if (in.nextToken() == JsonToken.START_ARRAY && setting.isList()) {
        while (in.nextToken() != JsonToken.END_ARRAY) {
          addValue(in, given, place, setting);
        }
      } else {
        addValue(in, given, place, setting);
      }
      if (!given.isEmpty()) {
        into.set(setting, String.join(",", given), place + ": " + setting.key());
      }
    }
  }

  private static void addValue(JsonParser in, List<String> into, String place, Setting setting)
      throws IOException {
    if (!in.currentToken().isScalarValue() || ((YAMLParser) in).isCurrentAlias()) {
      throw RefusedException.invalid(
          place
              + ": "
              + setting.key()
              + (setting.isList() ? " takes a list of plain values" : " takes one plain value"));
    }
    if (!isBlank(in)) {
      into.add(in.getText());
    }
  }

  static boolean isBlank(JsonParser in) throws IOException {
    return in.hasToken(JsonToken.VALUE_NULL) || in.getText().isEmpty();
  }

  private static String place(Path file, JsonParser in) {
    return file + " line " + in.currentTokenLocation().getLineNr();
  }
}
