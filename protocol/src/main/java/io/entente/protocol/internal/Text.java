package io.entente.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import java.util.Collection;
import java.util.stream.Collectors;

/** Keeps other people's text short, and harmless in messages, logs and terminals. */
public final class Text {
  private static final int MAX_DETAIL = 1000;
  private static final int MAX_QUOTE = 260;
  private static final int MAX_LISTED = 20;

  private Text() {}

  /** Cuts an error or a reason to the length that is stored. */
  public static String detail(String text) {
    return limited(text, MAX_DETAIL);
  }

  /** Cuts text to a length, and leaves no broken surrogate. */
  public static String limited(String text, int length) {
    return wellFormed(cut(text, length));
  }

  /** Replaces broken surrogates, which CBOR cannot hold. */
  public static String wellFormed(String text) {
    return new String(text.getBytes(UTF_8), UTF_8);
  }

  public static String quote(String text) {
    return '"' + printable(wellFormed(cut(text, MAX_QUOTE))) + '"';
  }

  /** Joins the first few names, and counts the rest. */
  public static String list(Collection<String> names) {
    String shown = names.stream().limit(MAX_LISTED).collect(Collectors.joining(", "));
    int more = names.size() - MAX_LISTED;
    return more > 0 ? shown + " and " + more + " more" : shown;
  }

  /** An exception's own words, without the excerpt of the source that Jackson appends. */
  public static String cause(Throwable error) {
    if (!(error instanceof JsonProcessingException json)) {
      return requireNonNullElse(error.getMessage(), error.getClass().getSimpleName());
    }
    String words = String.valueOf(json.getOriginalMessage());
    if (json instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()) {
      String field =
          mapping.getPath().stream()
              .map(step -> requireNonNullElse(step.getFieldName(), String.valueOf(step.getIndex())))
              .collect(Collectors.joining("."));
      return "field \"" + field + "\": " + words;
    }
    return words;
  }

  /** Writes characters that would steer a terminal, break a line or reorder it as escapes. */
  public static String printable(String text) {
    StringBuilder out = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\n') {
        out.append("\\n");
      } else if (isSteering(c)) {
        out.append(String.format("\\u%04x", (int) c));
      } else {
        out.append(c);
      }
    }
    return out.toString();
  }

  private static boolean isSteering(char c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202e)
        || (c >= 0x2066 && c <= 0x2069);
  }

  private static String cut(String text, int length) {
    return text.length() <= length ? text : text.substring(0, length - 3) + "...";
  }
}
