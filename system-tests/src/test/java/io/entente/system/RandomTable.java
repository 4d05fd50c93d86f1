package io.entente.system;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table of random columns and keys, and random statements on it. Values are few, so that they
 * collide.
 */
final class RandomTable {
  private static final List<Type> TYPES =
      List.of(
          new Type("INT", "-1", "0", "1", "2", "3", "2147483647"),
          new Type("VARCHAR(9)", "'a'", "'b,'", "''", "'it''s'", "'WHERE'", "'?'"),
          new Type("DECIMAL(20,4)", "0.5", "-0.0001", "9007199254740993", "7", "0", "1.25"),
          new Type(
              "DATE",
              "DATE '2024-02-29'",
              "DATE '1970-01-01'",
              "DATE '1999-12-31'",
              "DATE '2026-01-01'"),
          new Type("TIME(6)", "TIME '00:00:00'", "TIME '23:59:59.999999'", "TIME '12:00:00.5'"),
          new Type("BIGINT", "9007199254740992", "9007199254740993", "0", "-5"));

  final String name;
  private final Flavor flavor;
  private final Random random;
  private final List<Type> types = new ArrayList<>();
  private final int keys;
  private final boolean unique;

  private record Type(String sql, String... values) {}

  RandomTable(String name, Flavor flavor, Random random) {
    this.name = name;
    this.flavor = flavor;
    this.random = random;
    keys = 1 + random.nextInt(3);
    unique = random.nextInt(3) == 0;
    for (int i = keys + 1 + random.nextInt(4); i > 0; i--) {
      types.add(TYPES.get(random.nextInt(TYPES.size())));
    }
  }

  private static String list(int count, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(", "));
  }

  private String column(int index) {
    return index % 2 == 0 ? "c" + index : flavor.quote("C " + index);
  }

  String create() {
    return "CREATE TABLE "
        + name
        + " ("
        + list(types.size(), i -> column(i) + " " + types.get(i).sql)
        + ", PRIMARY KEY ("
        + list(keys, this::column)
        + ")"
        + (unique ? ", UNIQUE (" + column(keys) + ")" : "")
        + ")";
  }

  private String value(int column) {
    String[] values = types.get(column).values;
    return column >= keys && random.nextInt(5) == 0
        ? "NULL"
        : values[random.nextInt(values.length)];
  }

  /** Rows with different keys, since an upsert that has a new one twice fails. */
  private String values(int most) {
    Map<String, String> rows = new LinkedHashMap<>();
    for (int i = random.nextInt(most); i >= 0; i--) {
      rows.put(list(keys, this::value), list(types.size() - keys, column -> value(keys + column)));
    }
    return rows.entrySet().stream()
        .map(row -> "(" + row.getKey() + ", " + row.getValue() + ")")
        .collect(Collectors.joining(", "));
  }

  String insert() {
    return "INSERT INTO " + name + " VALUES " + values(2);
  }

  private String condition() {
    int column = random.nextInt(types.size());
    return switch (random.nextInt(7)) {
      case 0 -> column(column) + " IS NOT NULL";
      case 1 -> "(" + condition() + " OR " + condition() + ")";
      case 2 -> column(column) + " IN (" + value(column) + ", " + value(column) + ")";
      case 3 -> "NOT (" + condition() + " AND " + condition() + ")";
      default ->
          column(column)
              + List.of(" = ", " < ", " >= ", " <> ").get(random.nextInt(4))
              + value(column);
    };
  }

  String statement() {
    String where = random.nextInt(6) == 0 ? "" : " WHERE " + condition();
    int set = keys + random.nextInt(types.size() - keys);
    String limit =
        flavor.isMySql() && random.nextInt(3) == 0
            ? " ORDER BY " + list(keys, i -> column(i) + " DESC") + " LIMIT 2"
            : "";
    return switch (random.nextInt(8)) {
      case 0 -> "DELETE FROM " + name + where + limit;
      case 1, 2 -> insert();
      // On MySQL, one fails whose keys lead to two rows.
      case 3 ->
          flavor == Flavor.MYSQL && unique
              ? insert()
              : flavor.upsert(
                  name,
                  list(types.size(), this::column),
                  list(keys, this::column),
                  values(unique ? 1 : 3),
                  column(set));
      case 4 -> "SELECT * FROM " + name + where + " FOR UPDATE";
      default ->
          "UPDATE "
              + name
              + " SET "
              + column(set)
              + " = "
              + (random.nextBoolean()
                  ? value(set)
                  : "COALESCE(NULLIF("
                      + column(set)
                      + ", "
                      + types.get(set).values[0]
                      + "), "
                      + value(set)
                      + ")")
              + where
              + limit;
    };
  }
}
