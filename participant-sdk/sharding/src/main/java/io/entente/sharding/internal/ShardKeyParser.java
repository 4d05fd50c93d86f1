package io.entente.sharding.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** Reads a term such as {@code modulo(id, 4)}. A term is data: it names no class and no script. */
final class ShardKeyParser {
  private static final Pattern TERM = Pattern.compile("([a-z]+)\\(([^()]*)\\)");

  private ShardKeyParser() {}

  static ShardKey parse(String term, Set<String> functionsUsed) {
    Matcher parts = TERM.matcher(term);
    check(parts.matches(), "\"" + term + "\" is not a term such as modulo(id, 4)");
    String kind = parts.group(1);
    List<String> all = Stream.of(parts.group(2).split(",", -1)).map(String::strip).toList();
    String text = kind + "(" + String.join(", ", all) + ")";
    if (kind.equals("hint")) {
      return new ShardKey(text, text, "", count(kind, all), (value, custom) -> whole(value));
    }
    String column = Placement.name("column", all.get(0));
    List<String> rest = all.subList(1, all.size());
    check(!rest.isEmpty(), text + " needs more than a column");
    String function = kind + rest;
    return switch (kind) {
      case "modulo" ->
          new ShardKey(text, function, column, count(kind, rest), (v, custom) -> whole(v));
      case "hash" ->
          new ShardKey(text, function, column, count(kind, rest), (v, custom) -> hash(v));
      case "range" ->
          new ShardKey(
              text, function, column, rest.size() + 1, bounds(rest, ShardKeyParser::number));
      case "date" ->
          new ShardKey(text, function, column, rest.size() + 1, bounds(rest, ShardKeyParser::day));
      case "list" -> new ShardKey(text, function, column, rest.size() + 1, lists(rest));
      case "custom" -> {
        String name = Placement.name("function", rest.get(0));
        functionsUsed.add(name);
        yield new ShardKey(
            text,
            function,
            column,
            count(kind, rest.subList(1, rest.size())),
            (value, custom) -> requireNonNull(custom.get(name)).applyAsLong(text(value)));
      }
      default ->
          throw new IllegalArgumentException(
              "there is no \"" + kind + "\"; use modulo, hash, range, date, list, custom or hint");
    };
  }

  private static int count(String kind, List<String> arguments) {
    check(
        arguments.size() == 1 && arguments.get(0).matches("[1-9][0-9]{0,3}"),
        kind + " must end in one count of shards, from 1 to " + Placement.MAX_SHARDS);
    return Integer.parseInt(arguments.get(0));
  }

  private static <T extends Comparable<? super T>> ShardKey.Grouping bounds(
      List<String> texts, Function<Object, T> reader) {
    List<T> bounds = new ArrayList<>();
    for (String text : texts) {
      T bound;
      try {
        bound = reader.apply(text);
      } catch (DateTimeException | NumberFormatException e) {
        throw new IllegalArgumentException(
            "\"" + text + "\" is not a bound; range takes numbers, and date 2026-07-01", e);
      }
      check(
          bounds.isEmpty() || bounds.get(bounds.size() - 1).compareTo(bound) < 0,
          "the bounds must rise, and " + text + " does not");
      bounds.add(bound);
    }
    return (value, custom) -> {
      int found = Collections.binarySearch(bounds, reader.apply(value));
      return found >= 0 ? found + 1 : -found - 1;
    };
  }

  private static ShardKey.Grouping lists(List<String> lists) {
    Map<String, Integer> groups = new HashMap<>();
    for (int group = 0; group < lists.size(); group++) {
      for (String value : lists.get(group).split("\\|", -1)) {
        check(!value.isBlank(), "a list has an empty value");
        check(groups.put(value.strip(), group) == null, value.strip() + " is listed twice");
      }
    }
    return (value, custom) -> groups.getOrDefault(text(value), lists.size());
  }

  private static long whole(Object value) {
    return number(value).longValueExact();
  }

  private static BigDecimal number(Object value) {
    return new BigDecimal(text(value));
  }

  private static long hash(Object value) {
    CRC32 sum = new CRC32();
    sum.update(text(value).getBytes(UTF_8));
    return sum.getValue();
  }

  /** The same for a literal and for a parameter of any numeric type. */
  private static String text(Object value) {
    if (value instanceof Number) {
      return new BigDecimal(value.toString()).stripTrailingZeros().toPlainString();
    }
    check(value instanceof String || value instanceof UUID, "it is no number, string or UUID");
    return value.toString();
  }

  /** An instant is refused, since its day depends on a zone. */
  private static LocalDate day(Object value) {
    if (value instanceof LocalDate day) {
      return day;
    } else if (value instanceof LocalDateTime time) {
      return time.toLocalDate();
    } else if (value instanceof java.sql.Date day) {
      return day.toLocalDate();
    } else if (value instanceof Timestamp time) {
      return time.toLocalDateTime().toLocalDate();
    }
    String text = text(value).replace(' ', 'T');
    return text.contains("T") ? LocalDateTime.parse(text).toLocalDate() : LocalDate.parse(text);
  }

  static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
