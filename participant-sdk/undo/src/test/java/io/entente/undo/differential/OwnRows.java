package io.entente.undo.differential;

import static java.util.stream.Collectors.joining;

import io.entente.undo.UndoDatabaseKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Transactions that write only rows of their own, and cannot deadlock on the bare database. In
 * each, $a and $b are the keys of two rows that exist, and $x and $y the free keys after those.
 */
record OwnRows(UndoDatabaseKind flavor) {
  static final List<String> QUERIES =
      List.of(
          "SELECT * FROM item",
          "SELECT * FROM parent",
          "SELECT * FROM child",
          "SELECT * FROM grandchild",
          "SELECT * FROM friend",
          "SELECT * FROM tag",
          "SELECT * FROM named",
          "SELECT owner FROM event");

  /** The tables, with rows under the even keys from 0 to the last. */
  List<String> setUp(int last) {
    IntFunction<String> pair = key -> "(%1$d, %1$d)".formatted(key);
    return List.of(
        "CREATE TABLE item (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE price (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE parent (id INT PRIMARY KEY, n INT)",
        dependent("child", "parent", "CASCADE"),
        dependent("grandchild", "child", "CASCADE"),
        dependent("friend", "parent", "SET NULL"),
        "CREATE TABLE tag (owner INT, n INT)",
        "CREATE INDEX tag_owner ON tag (owner)",
        "CREATE TABLE named (id INT PRIMARY KEY, name INT UNIQUE, n INT)",
        "CREATE TABLE event (id " + flavor.serial() + " PRIMARY KEY, owner INT)",
        fill("item", last, pair),
        fill("price", last, pair),
        fill("parent", last, pair),
        fill("child", last, pair),
        fill("grandchild", last, pair),
        fill("friend", last, pair),
        fill("tag", last, key -> pair.apply(key) + ", " + pair.apply(key)),
        fill("named", last, key -> "(%1$d, %1$d, 0)".formatted(key)));
  }

  private static String dependent(String table, String parent, String action) {
    return "CREATE TABLE %s (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES %s (id) ON DELETE %s)"
        .formatted(table, parent, action);
  }

  private static String fill(String table, int last, IntFunction<String> row) {
    return IntStream.rangeClosed(0, last / 2)
        .mapToObj(half -> row.apply(2 * half))
        .collect(joining(", ", "INSERT INTO " + table + " VALUES ", ""));
  }

  /** Each is a few statements, with semicolons between them. */
  List<String> transactions() {
    List<String> all =
        new ArrayList<>(
            List.of(
                "INSERT INTO item VALUES ($x, 1); UPDATE item SET n = 2 WHERE id = $x;"
                    + " INSERT INTO item VALUES ($y + 0, 1)",
                "DELETE FROM item WHERE id = $a; INSERT INTO item VALUES ($x, 1), ($y, 2)",
                "UPDATE item SET id = $x WHERE id = $a; UPDATE item SET id = id + 1 WHERE id = $b",
                "INSERT INTO item SELECT id + 1, n FROM price WHERE id IN ($a, $b)",
                "INSERT INTO event (owner) VALUES ($a), ($b);"
                    + " INSERT INTO event (owner) SELECT n FROM price WHERE id = $a",
                "DELETE FROM parent WHERE id = $a; DELETE FROM parent WHERE id = $b",
                "INSERT INTO parent VALUES ($x, 1); INSERT INTO child VALUES ($x, $x), ($y, $a)",
                "INSERT INTO tag VALUES ($x, 1), ($x, 1); INSERT INTO tag VALUES ($a, $a)",
                "DELETE FROM tag WHERE owner = $a; UPDATE tag SET n = 1 WHERE owner = $b",
                "INSERT INTO named VALUES ($x, $x, 1); DELETE FROM named WHERE id = $a;"
                    + " UPDATE named SET name = $y WHERE id = $b",
                flavor.upsert("item", "id, n", "id", "($x, 1)", "n")
                    + "; "
                    + flavor.upsert("item", "id, n", "id", "($a, 1), ($y, 2)", "n")));
    all.addAll(flavor.isMySql() ? onMySql() : onOthers());
    return all;
  }

  /** An upsert through a secondary key is left out, since its gap locks deadlock on their own. */
  private static List<String> onMySql() {
    return List.of(
        "INSERT IGNORE INTO item VALUES ($a, 1), ($x, 1); INSERT item SET id = $y, n = 1",
        "REPLACE INTO item VALUES ($x, 1); REPLACE INTO item VALUES ($a, 1), ($y, 1)",
        "UPDATE item i JOIN price p ON p.id = i.id SET i.n = p.n + 1 WHERE i.id = $a;"
            + " DELETE i FROM item i JOIN price p ON p.id = i.id WHERE i.id = $b;"
            + " INSERT INTO item VALUES ($x, 1), ($y, 1)",
        "UPDATE IGNORE item SET n = 1 WHERE id IN ($a, $b) ORDER BY id LIMIT 1;"
            + " DELETE FROM item WHERE id IN ($a, $b) ORDER BY id DESC LIMIT 1;"
            + " INSERT INTO item VALUES ($x, 1), ($y, 1)");
  }

  private List<String> onOthers() {
    String merge =
        "MERGE INTO item i USING (VALUES ($a), ($x)) s (id) ON i.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 2)";
    String byName = flavor.upsert("named", "id, name, n", "name", "($a, $a, 1), ($x, $x, 1)", "n");
    return flavor == UndoDatabaseKind.H2
        ? List.of(merge, byName)
        : List.of(
            merge,
            byName,
            "INSERT INTO item VALUES ($a, 1), ($x, 1) ON CONFLICT DO NOTHING",
            "UPDATE item i SET n = p.n + 1 FROM price p WHERE p.id = i.id AND i.id = $a;"
                + " DELETE FROM item i USING price p WHERE p.id = i.id AND i.id = $b",
            "WITH w AS (SELECT $a AS id UNION SELECT $b)"
                + " DELETE FROM item WHERE id IN (SELECT id FROM w)");
  }
}
