package io.entente.coordinator.internal.settings;

import io.entente.coordinator.internal.document.ByteSizes;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Settings as text, each with the place that it came from, so that an error can point there. */
public final class SettingValues {

  private record Given(String text, String origin) {}

  private final Map<Setting, Given> values = new EnumMap<>(Setting.class);

  /** Sets a value, over any that was set before. */
  public SettingValues set(Setting setting, String text, String origin) {
    values.put(setting, new Given(text.strip(), origin));
    return this;
  }

  String text(Setting setting) {
    Given given = values.get(setting);
    if (given != null && given.text.isEmpty()) {
      throw wrong(setting, "it is empty");
    }
    return given == null ? setting.fallback() : given.text;
  }

  boolean isSet(Setting setting) {
    return !text(setting).equals(setting.fallback());
  }

  /** Null if it is not set. */
  public @Nullable Path path(Setting setting) {
    return isSet(setting) ? pathOrDefault(setting) : null;
  }

  Path pathOrDefault(Setting setting) {
    Path path = Path.of(text(setting));
    if (path.startsWith("~")) {
      // Taken as it is, it would name a new, empty folder called ~.
      throw wrong(setting, "only a shell expands ~, so write the path out");
    }
    return path;
  }

  /** The values of a setting that takes several, with commas between them. */
  <T> List<T> list(Setting setting, Function<String, T> reader) {
    Given given = values.get(setting);
    try {
      return given == null || given.text.equals(setting.fallback())
          ? List.of()
          : Arrays.stream(given.text.split(","))
              .map(String::strip)
              .filter(text -> !text.isEmpty())
              .map(reader)
              .toList();
    } catch (RefusedException e) {
      throw wrong(setting, e.detail());
    }
  }

  boolean flag(Setting setting) {
    String text = text(setting);
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw wrong(setting, Text.quote(text) + " is neither true nor false");
    }
    return Boolean.parseBoolean(text);
  }

  /** One of some words, in lower case. */
  String choice(Setting setting, String... words) {
    String text = text(setting).toLowerCase(Locale.ROOT);
    if (!List.of(words).contains(text)) {
      throw wrong(
          setting, Text.quote(text(setting)) + " is not one of " + String.join(", ", words));
    }
    return text;
  }

  long millis(Setting setting) {
    String text = text(setting);
    try {
      return Durations.parse(text).toMillis();
    } catch (RefusedException e) {
      throw wrong(setting, e.detail());
    }
  }

  int count(Setting setting, int min, int max) {
    String text = text(setting);
    long value = text.matches("\\d{1,12}") ? Long.parseLong(text) : -1;
    if (value < min || value > max) {
      throw wrong(setting, Text.quote(text) + " is not a whole number from " + min + " to " + max);
    }
    return (int) value;
  }

  double number(Setting setting, int min, int max) {
    String text = text(setting);
    double value = text.matches("\\d*\\.?\\d+") ? Double.parseDouble(text) : -1;
    if (value < min || value > max) {
      throw wrong(setting, Text.quote(text) + " is not a number from " + min + " to " + max);
    }
    return value;
  }

  long bytes(Setting setting, long min, long max) {
    String text = text(setting);
    try {
      return ByteSizes.parse(text, min, max);
    } catch (RefusedException e) {
      throw wrong(setting, e.detail());
    }
  }

  RefusedException wrong(Setting setting, String why) {
    Given given = values.get(setting);
    return RefusedException.invalid((given == null ? setting.key() : given.origin) + ": " + why);
  }
}
