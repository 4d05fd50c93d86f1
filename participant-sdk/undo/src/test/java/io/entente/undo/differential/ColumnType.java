package io.entente.undo.differential;

import io.entente.undo.UndoDatabaseKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A column type, with values that are few so that they collide. What stands between « and » may
 * become a parameter.
 */
record ColumnType(String sql, List<String> values) {
  static final ColumnType INT = of("INT", "1", "2", "3", "4", "5", "6", "7", "8");
  static final ColumnType TEXT =
      of("VARCHAR(12)", "'a'", "'A'", "'abc'", "'abd'", "'it''s'", "'?;'", "'é_%'", "''");

  private static ColumnType of(String sql, String... values) {
    return new ColumnType(sql, Stream.of(values).map(value -> "«" + value + "»").toList());
  }

  private ColumnType and(String... more) {
    return new ColumnType(sql, Stream.concat(values.stream(), Stream.of(more)).toList());
  }

  /** Those that can be in a key. The server rounds, pads or converts some of their values. */
  static List<ColumnType> keys(UndoDatabaseKind kind) {
    return List.of(
        INT,
        INT,
        INT,
        TEXT,
        of("BIGINT", "9007199254740992", "9007199254740993", "0", "-5", "1", "2.4"),
        of("DECIMAL(8,2)", "0.5", "-0.01", "1.005", "1.01", "7", "2.499", "0"),
        of("CHAR(4)", "'a'", "'b '", "'b'", "'B'", "'cd'", "'12'"),
        of(
            kind.pick("TIMESTAMP(0)", "TIMESTAMP(0)", "DATETIME"),
            "TIMESTAMP '2020-02-29 10:00:00'",
            "TIMESTAMP '2020-02-29 10:00:00.7'",
            "TIMESTAMP '2020-02-29 10:00:01'",
            "TIMESTAMP '1999-12-31 23:59:59.6'",
            "TIMESTAMP '2001-01-01 00:00:00.2'"),
        of(
            "DATE",
            "DATE '2024-02-29'",
            "DATE '1970-01-01'",
            "DATE '1999-12-31'",
            "DATE '2000-01-01'"),
        new ColumnType(
            kind.pick("VARBINARY(4)", "BYTEA", "BINARY(3)"),
            Stream.of("00", "ff00", "ff", "275c", "c328", "010203")
                .map(
                    hex ->
                        kind == UndoDatabaseKind.POSTGRESQL
                            ? "decode(«'" + hex + "'», 'hex')"
                            : "«X'" + hex + "'»")
                .toList()));
  }

  /** Those that no key and no condition has. */
  static List<ColumnType> loads(UndoDatabaseKind kind) {
    List<ColumnType> all = new ArrayList<>();
    all.add(of("DOUBLE PRECISION", "0.1", "1e300", "-2.5", "0.30000000000000004"));
    all.add(of(kind.pick("REAL", "REAL", "FLOAT"), "0.1", "16777217", "1.2345678"));
    all.add(of("BOOLEAN").and("TRUE", "FALSE"));
    all.add(of("TIME(6)").and("TIME '00:00:00'", "TIME '23:59:59.999999'"));
    all.add(
        of(kind.pick("CLOB", "TEXT", "MEDIUMTEXT"), "'short'", "''").and("REPEAT(«'xy'», 9000)"));
    all.add(json(kind));
    if (kind.isMySql()) {
      all.add(of("ENUM('x','y','z')", "'x'", "'y'", "'Z'"));
      all.add(of("BIT(9)").and("b'0'", "b'100000001'"));
      all.add(of("BLOB", "X'00ff'").and("REPEAT(X'fe', 20000)"));
    } else {
      all.add(of("INT ARRAY").and("ARRAY[1, NULL]", "ARRAY[2]"));
    }
    return all;
  }

  private static ColumnType json(UndoDatabaseKind kind) {
    String form = kind.pick("%s FORMAT JSON", "CAST(%s AS JSONB)", "%s");
    ColumnType json =
        new ColumnType(
            kind == UndoDatabaseKind.POSTGRESQL ? "JSONB" : "JSON",
            Stream.of("'{\"a\": 1.50}'", "'[1, \"b\", null]'", "'null'")
                .map(text -> form.formatted("«" + text + "»"))
                .toList());
    return kind == UndoDatabaseKind.MYSQL
        ? json.and(
            "JSON_OBJECT('a', 1.50)",
            "JSON_OBJECT('a', DATE '2020-01-02')",
            "JSON_OBJECT('a', '2020-01-02')",
            "JSON_OBJECT('a', X'ff')")
        : json;
  }

  /** The first value, as it can stand in a table's definition. */
  String constant() {
    return values.get(0).replaceAll("[«»]|DATE |TIMESTAMP ", "");
  }
}
