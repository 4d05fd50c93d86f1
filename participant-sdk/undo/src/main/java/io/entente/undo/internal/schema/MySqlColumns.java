package io.entente.undo.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How the columns of MySQL and MariaDB are read and written. */
record MySqlColumns(UndoDialect dialect, boolean mariadb) {
  static final String QUERY =
      """
      SELECT COLUMN_NAME, COLUMN_TYPE, DATA_TYPE, LOWER(EXTRA), COLLATION_NAME, CHARACTER_SET_NAME, CHARACTER_MAXIMUM_LENGTH,
        IS_NULLABLE = 'YES', COLUMN_DEFAULT, GENERATION_EXPRESSION
      FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION\
      """;

  private static final Pattern BYTES =
      Pattern.compile(".*(binary|blob|point|linestring|polygon|geom|vector).*");
  private static final Pattern INTEGER = Pattern.compile("(tiny|small|medium|big)?int");
  private static final Pattern STRING = Pattern.compile(".*(char|text)|enum|set|json");
  private static final String AS_TEXT = "CAST(%s AS CHAR)";
  private static final String UNICODE = "CONVERT(UNHEX(?) USING utf8mb4)";

  Column read(ResultSet row) throws SQLException {
    String kind = row.getString(3);
    String extra = row.getString(4);
    String given = row.getString(9);
    boolean computed = extra.matches(".*(virtual|stored|persistent).*");
    boolean expression =
        mariadb
            ? given != null && given.matches("[^'].*\\).*")
            : extra.contains("default_generated");
    Map<Column.Trait, Boolean> traits =
        Map.of(
            Column.Trait.COMPUTED, computed,
            Column.Trait.ON_UPDATE, extra.contains("on update"),
            Column.Trait.SERIAL, extra.contains("auto_increment"),
            Column.Trait.CASELESS, String.valueOf(row.getString(5)).endsWith("_ci"),
            Column.Trait.INVISIBLE, extra.contains("invisible"),
            Column.Trait.NULLABLE, row.getBoolean(8),
            Column.Trait.VOLATILE_DEFAULT, expression,
            Column.Trait.UTF8, STRING.matcher(kind).matches(),
            Column.Trait.TYPED_JSON, kind.equals("json"));
    return new Column(
        row.getString(1),
        dialect.quote(row.getString(1)),
        row.getString(2),
        STRING.matcher(kind).matches()
            ? string(kind, row)
            : BYTES.matcher(kind).matches()
                ? bytes(kind, row.getLong(7))
                : other(kind, row.getString(2)),
        Column.traits(traits),
        computed ? unescape(row.getString(10)) : fallback(kind, given, expression));
  }

  /** MySQL shows an expression with its quotes escaped. */
  private String unescape(String expression) {
    return mariadb ? expression : expression.replace("\\'", "'");
  }

  /** MariaDB shows a default as SQL, and MySQL as the value itself. */
  private @Nullable String fallback(String kind, @Nullable String given, boolean expression) {
    if (given == null || (mariadb && given.equals("NULL"))) {
      return null;
    } else if (mariadb || expression || kind.equals("bit")) {
      return unescape(given);
    } else if (kind.endsWith("binary") && given.matches("0x\\p{XDigit}*")) {
      return "X'" + given.substring(2) + "'"; // It is shown only up to its first zero.
    }
    return "_utf8mb4 X'" + HexFormat.of().formatHex(given.getBytes(UTF_8)) + "'";
  }

  private static Column.Conversion string(String kind, ResultSet row) throws SQLException {
    String charset = kind.equals("json") ? "utf8mb4" : row.getString(6);
    String read =
        charset.equals("utf8mb4")
            ? "CAST(%s AS BINARY)"
            : "CAST(CONVERT(%s USING utf8mb4) AS BINARY)";
    if (!charset.matches(
        "utf.*|latin1|binary")) { // Some of its characters may not come back from Unicode.
      read =
          "IF(CAST(CONVERT(CONVERT(%s USING utf8mb4) USING "
              + charset
              + ") AS BINARY) <=> CAST(%s AS BINARY), "
              + read
              + ", 0xFF)";
    }
    if (kind.matches(
        "json|(medium|long)text")) { // A function's result past the packet limit is NULL.
      read = "IF(%s IS NULL, NULL, IFNULL(" + read + ", 0xFF))";
    }
    if (kind.equals("json")) {
      return new Column.Conversion(
          ValueFormat.TEXT, read, "CAST(" + UNICODE + " AS JSON)", null, "JSON_STORAGE_SIZE(%s)");
    }
    String collation = " COLLATE `" + row.getString(5) + "`";
    String cut = "LEFT(CONVERT(%s USING " + charset + "), " + row.getLong(7) + ")";
    return new Column.Conversion(
        ValueFormat.TEXT,
        read,
        (charset.equals("utf8mb4") ? UNICODE : "CONVERT(" + UNICODE + " USING " + charset + ")")
            + collation,
        kind.matches("enum|set")
            ? "%s"
            : (kind.equals("char") ? "RTRIM(" + cut + ")" : cut) + collation,
        kind.endsWith("text") ? "LENGTH(%s)" : null);
  }

  private static Column.Conversion bytes(String kind, long length) {
    String cast =
        kind.equals("binary")
            ? "CAST(%s AS BINARY(" + length + "))"
            : kind.matches(".*(binary|blob)") ? "LEFT(CAST(%s AS BINARY), " + length + ")" : null;
    return new Column.Conversion(
        ValueFormat.BYTES, "%s", "?", cast, kind.endsWith("binary") ? null : "LENGTH(%s)");
  }

  private Column.Conversion other(String kind, String type) {
    String digits = type.replaceFirst("^\\w+(\\([\\d,]+\\))?.*", "$1");
    if (INTEGER.matcher(kind).matches() || kind.equals("decimal")) {
      return new Column.Conversion(
          ValueFormat.NUMBER,
          AS_TEXT,
          "?",
          "CAST(%s AS DECIMAL" + (kind.equals("decimal") ? digits : "(65, 0)") + ")",
          null);
    }
    return switch (kind) {
      case "bit" ->
          new Column.Conversion(
              ValueFormat.NUMBER, "CAST(CAST(%s AS UNSIGNED) AS CHAR)", "?", "%s", null);
      // A FLOAT's own text has only six digits.
      case "float", "double" ->
          new Column.Conversion(
              ValueFormat.TEXT,
              "CAST(%s + 0e0 AS CHAR)",
              "(? + 0e0)",
              "CAST(%s AS " + kind + ")",
              null);
      case "timestamp" ->
          new Column.Conversion(
              ValueFormat.NUMBER,
              "CAST(UNIX_TIMESTAMP(%s) AS CHAR)",
              "REPLACE(FROM_UNIXTIME(?), '1970-01-01 00:00:00', '0000-00-00 00:00:00')",
              "CAST(%s AS DATETIME" + digits + ")",
              null);
      case "date", "time", "datetime" ->
          new Column.Conversion(
              ValueFormat.TEXT, AS_TEXT, "?", "CAST(%s AS " + kind + digits + ")", null);
      default ->
          new Column.Conversion(
              ValueFormat.TEXT,
              AS_TEXT,
              "?",
              kind.equals("year") && !mariadb ? "CAST(%s AS YEAR)" : "%s",
              null);
    };
  }
}
