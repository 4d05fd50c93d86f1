package io.entente.undo.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlRefusals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's JSON values. Their text does not tell a decimal from a double, or a date from a string,
 * and MySQL parses some doubles a digit off. So the types of such scalars follow the text, after a
 * line break, and each is set by itself when the value is written back.
 */
final class MySqlJsonValues {
  private static final Pattern TYPED_STRING =
      Pattern.compile(
          "(?s)\\d{4}-\\d\\d-\\d\\d( [\\d:.]+)?|-?\\d+:\\d\\d:\\d\\d\\.\\d{6}|base64:type\\d+:.*");
  private static final String BINARY = "base64:type15:";
  private static final int PATHS_A_QUERY = 500;

  private MySqlJsonValues() {}

  /**
   * A scalar whose text does not show its type.
   *
   * @param likely the type that it has if it came from text
   */
  private record Scalar(String path, String text, String likely) {}

  static String text(String value) {
    int end = value.indexOf('\n');
    return end < 0 ? value : value.substring(0, end);
  }

  /** Adds the types to the values of a column, in rows that are locked. */
  static List<Row> withTypes(RowReader rowReader, Column column, List<Row> rows, String lock)
      throws SQLException {
    Map<List<String>, List<Row>> byPaths = new HashMap<>();
    for (Row row : rows) {
      byPaths
          .computeIfAbsent(
              scalars(row.get(column)).stream().map(Scalar::path).toList(),
              paths -> new ArrayList<>())
          .add(row);
    }
    Map<List<@Nullable String>, List<String>> types = new HashMap<>();
    for (Map.Entry<List<String>, List<Row>> alike : byPaths.entrySet()) {
      for (List<String> paths : RowReader.chunks(alike.getKey(), PATHS_A_QUERY)) {
        for (List<Row> some : RowReader.chunks(alike.getValue(), RowReader.CHUNK)) {
          readTypes(rowReader, column, paths, some, lock)
              .forEach(
                  (key, found) ->
                      types.computeIfAbsent(key, none -> new ArrayList<>()).addAll(found));
        }
      }
    }
    List<Row> typed = new ArrayList<>();
    for (Row row : rows) {
      List<String> found = types.get(rowReader.table().keyOf(row));
      typed.add(
          found == null
              ? row
              : row.with(column, withTypes(column, requireNonNull(row.get(column)), found)));
    }
    return typed;
  }

  private static Map<List<@Nullable String>, List<String>> readTypes(
      RowReader rowReader, Column column, List<String> paths, List<Row> rows, String lock)
      throws SQLException {
    Table table = rowReader.table();
    SqlBuilder query = SqlBuilder.of("SELECT CONCAT_WS(','");
    for (String path : paths) {
      query.add(", JSON_TYPE(JSON_EXTRACT(" + column.quoted() + ", ").add(string(path)).add("))");
    }
    query
        .add("), " + Row.select(table.key(), "", 0) + " FROM " + table.sql() + " WHERE ")
        .add(rowReader.among("", rows))
        .add(lock);
    Map<List<@Nullable String>, List<String>> types = new HashMap<>();
    for (Map.Entry<List<@Nullable String>, List<String>> each :
        rowReader.query(
            query,
            row ->
                Map.entry(
                    table.keyOf(Row.read(row, 1, table.key())),
                    List.of(row.getString(1).split(",", -1))))) {
      List<String> twin = types.put(each.getKey(), each.getValue());
      if (twin != null && !twin.equals(each.getValue())) {
        throw SqlRefusals.because(
            "rows of "
                + table.name()
                + ", which has no key, differ only in the types inside their JSON; give it a"
                + " primary key");
      }
    }
    return types;
  }

  private static String withTypes(Column column, String value, List<String> types)
      throws SQLException {
    List<Scalar> scalars = scalars(value);
    for (int i = 0; i < scalars.size(); i++) {
      if (types.size() != scalars.size()
          || (!types.get(i).equals("STRING")
              && scalars.get(i).text.matches("(?s)base64:type(?!15:).*"))) {
        throw SqlRefusals.because(
            "the JSON in "
                + Text.quote(column.name())
                + " holds a BIT or BLOB column's value, which SQL cannot write back");
      }
    }
    // The line break alone shows that a write may change the types and keep the text.
    boolean likely = types.equals(scalars.stream().map(Scalar::likely).toList());
    return text(value) + "\n" + (likely ? "" : String.join(",", types));
  }

  /** Takes what makes a JSON value of a text. */
  static SqlBuilder write(String value, Function<String, SqlBuilder> parse) {
    String text = text(value);
    List<Scalar> scalars = scalars(text);
    List<String> types =
        value.length() <= text.length() + 1
            ? scalars.stream().map(Scalar::likely).toList()
            : List.of(value.substring(text.length() + 1).split(",", -1));
    SqlBuilder replacements = new SqlBuilder();
    for (int i = 0; i < scalars.size(); i++) {
      SqlBuilder exact = exact(scalars.get(i).text, types.get(i));
      if (exact != null) {
        replacements.add(", ").add(string(scalars.get(i).path)).add(", ").add(exact);
      }
    }
    return replacements.text().isEmpty()
        ? parse.apply(text)
        : SqlBuilder.of("JSON_REPLACE(").add(parse.apply(text)).add(replacements).add(")");
  }

  private static @Nullable SqlBuilder exact(String text, String type) {
    return switch (type) {
      case "DOUBLE" -> SqlBuilder.of("CAST(").add(string(text)).add(" AS DOUBLE)");
      case "DECIMAL" ->
          SqlBuilder.of("CAST(")
              .add(string(text))
              .add(" AS DECIMAL(65, " + new BigDecimal(text).scale() + "))");
      case "UNSIGNED INTEGER" -> SqlBuilder.of("CAST(").add(string(text)).add(" AS UNSIGNED)");
      case "DATE" -> SqlBuilder.of("CAST(").add(string(text)).add(" AS DATE)");
      case "TIME", "DATETIME" ->
          SqlBuilder.of("CAST(").add(string(text)).add(" AS " + type + "(6))");
      case "BLOB" ->
          SqlBuilder.of("FROM_BASE64(").add(string(text.substring(BINARY.length()))).add(")");
      default -> null;
    };
  }

  /** A literal, since a document may have more scalars than a statement may have parameters. */
  private static SqlBuilder string(String text) {
    return SqlBuilder.of("_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'");
  }

  private static List<Scalar> scalars(@Nullable String value) {
    List<Scalar> found = new ArrayList<>();
    JsonFactory factory =
        JsonFactory.builder()
            .streamReadConstraints(
                StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();
    try (JsonParser json = factory.createParser(value == null ? "null" : text(value))) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        if (token.isNumeric()
            || (token == JsonToken.VALUE_STRING
                && TYPED_STRING.matcher(json.getText()).matches())) {
          found.add(
              new Scalar(
                  path(json.getParsingContext()), json.getText(), likely(token, json.getText())));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }

  /** MySQL writes a double with the fewest digits that tell it from its neighbours. */
  private static String likely(JsonToken token, String text) {
    if (token == JsonToken.VALUE_STRING) {
      return "STRING";
    } else if (token == JsonToken.VALUE_NUMBER_INT) {
      return new BigInteger(text).bitLength() < Long.SIZE ? "INTEGER" : "UNSIGNED INTEGER";
    }
    return text.matches("[-\\d]+\\.\\d+0")
            || (!text.contains("e") && new BigDecimal(text).precision() > 17)
        ? "DECIMAL"
        : "DOUBLE";
  }

  private static String path(JsonStreamContext place) {
    if (place.inRoot()) {
      return "$";
    }
    return path(place.getParent())
        + (place.inArray()
            ? "[" + place.getCurrentIndex() + "]"
            : ".\""
                + new String(JsonStringEncoder.getInstance().quoteAsString(place.getCurrentName()))
                + "\"");
  }
}
