package io.entente.coordinator.internal.document;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Url;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks on the fields of a request, whose refusals name the field. */
public final class FieldChecks {
  private FieldChecks() {}

  public static RefusedException wrong(String field, String why) {
    return RefusedException.invalid("field " + Text.quote(field) + " " + why);
  }

  public static <T> T required(String field, @Nullable T value) {
    if (value == null) {
      throw wrong(field, "is required");
    }
    return value;
  }

  /** Null is the empty list, but no element may be null. */
  public static <T> List<T> list(String field, @Nullable List<@Nullable T> given) {
    List<T> elements = new ArrayList<>();
    for (int i = 0; given != null && i < given.size(); i++) {
      elements.add(required(field + "[" + i + "]", given.get(i)));
    }
    return elements;
  }

  /** Runs a conversion, and puts the field's name before its refusal. */
  public static <T> T convert(String field, Supplier<T> conversion) {
    try {
      return conversion.get();
    } catch (RefusedException | IllegalArgumentException e) {
      throw RefusedException.invalid("field " + Text.quote(field) + ": " + e.getMessage());
    }
  }

  /** One of the choices, in any letter case. */
  public static String choice(String field, @Nullable String given, String... choices) {
    String text = required(field, given).strip();
    return Arrays.stream(choices)
        .filter(text::equalsIgnoreCase)
        .findAny()
        .orElseThrow(
            () ->
                wrong(
                    field,
                    "is "
                        + Text.quote(text)
                        + ", and must be one of "
                        + String.join(", ", choices)));
  }

  /** A duration in milliseconds, or 0 for none. */
  public static long millis(String field, @Nullable String given) {
    return given == null ? 0 : convert(field, () -> Durations.parse(given).toMillis());
  }

  public static long millisOrZero(String field, @Nullable String given) {
    return given != null && given.strip().matches("(?i)0 ?(ms|s|m|h|d)?|PT0S")
        ? 0
        : millis(field, given);
  }

  /** A number within bounds, or {@code otherwise} if none is given. */
  public static double number(
      String field, @Nullable Number given, double min, double max, double otherwise) {
    if (given != null && !(given.doubleValue() >= min && given.doubleValue() <= max)) {
      throw wrong(field, "must be between " + plain(min) + " and " + plain(max));
    }
    return given == null ? otherwise : given.doubleValue();
  }

  /** A whole number within bounds, or {@code otherwise} if none is given. */
  public static int count(String field, @Nullable Integer given, int min, int max, int otherwise) {
    return (int) number(field, given, min, max, otherwise);
  }

  /** A duration in milliseconds up to a bound, or {@code otherwise} if none is given. */
  public static long millis(String field, @Nullable String given, long maxMs, long otherwise) {
    long millis = millis(field, given);
    if (millis > maxMs) {
      throw wrong(field, "is longer than " + Durations.format(maxMs));
    }
    return given == null ? otherwise : millis;
  }

  /** An ISO 8601 time with its offset, in epoch milliseconds. */
  public static long time(String field, String given) {
    RefusedException refusal =
        wrong(field, "is " + Text.quote(given) + ", and not a time like 2026-01-31T23:00:00Z");
    OffsetDateTime time;
    try {
      time = OffsetDateTime.parse(given.strip());
    } catch (DateTimeParseException e) {
      throw refusal;
    }
    if (time.getYear() < 1971 || time.getYear() > 9998) {
      throw refusal;
    }
    return time.toInstant().toEpochMilli();
  }

  /** A name, or null if none is given. */
  public static @Nullable String name(String field, @Nullable String given) {
    return given == null
        ? null
        : convert(field, () -> Names.check("the name", given, Names.LONGEST));
  }

  /** Text of a bounded length, without the space around it. Null is the empty text. */
  public static String text(String field, @Nullable String given, int limit) {
    String text = requireNonNullElse(given, "").strip();
    if (text.length() > limit) {
      throw wrong(field, "is longer than " + limit + " characters");
    }
    return Text.wellFormed(text);
  }

  /** Labels, less those whose value is null. */
  public static Map<String, String> labels(@Nullable Map<String, @Nullable String> given) {
    Map<String, String> labels = new LinkedHashMap<>();
    requireNonNullElse(given, Map.<String, String>of())
        .forEach(
            (name, value) -> {
              if (value != null) {
                labels.put(name, Text.wellFormed(value));
              }
            });
    return labels;
  }

  /** A number as people write it, with no exponent and no needless fraction. */
  public static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  public static @Nullable Url url(String field, @Nullable String given) {
    return given == null ? null : convert(field, () -> Url.parse(given));
  }
}
