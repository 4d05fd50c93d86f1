package io.entente.examples.sharded.demo;

import io.entente.examples.sharded.PlainJdbc;
import io.entente.examples.sharded.ShardedShop;
import java.sql.SQLException;
import java.util.List;

/** Asks the shards and the unsharded copy the same questions. */
final class QueryComparison {
  private static final List<String> ALL =
      """
      join, shard by shard: SELECT p.id, c.email FROM purchase p JOIN customer c ON p.customer_id = c.id ORDER BY p.id
      join across shards: SELECT p.id, t.title FROM purchase p JOIN product t ON p.product_id = t.id ORDER BY p.id
      join on other columns: SELECT p.id, c.email FROM purchase p JOIN customer c ON p.amount = c.id ORDER BY p.id
      outer join: SELECT c.id, v.id AS visit_id FROM customer c LEFT JOIN visit v ON v.customer_id = c.id ORDER BY c.id, v.id
      aggregates: SELECT COUNT(*), SUM(amount), MIN(amount), MAX(amount) FROM purchase
      average: SELECT AVG(amount) FROM purchase
      distinct count: SELECT COUNT(DISTINCT product_id) FROM purchase
      range, turned round: SELECT id FROM product WHERE 150 > id ORDER BY id
      outside a range: SELECT id FROM product WHERE id NOT BETWEEN 1 AND 2 ORDER BY id
      ordering: SELECT id, amount FROM purchase ORDER BY amount DESC, id
      grouping: SELECT product_id, COUNT(*), SUM(amount) FROM purchase GROUP BY product_id ORDER BY product_id
      having: SELECT amount, COUNT(*) AS n FROM purchase GROUP BY amount HAVING COUNT(*) > 2 ORDER BY amount
      paging: SELECT id, amount FROM purchase ORDER BY amount, id LIMIT 5 OFFSET 7
      union: SELECT customer_id FROM purchase UNION SELECT customer_id FROM visit
      union all: SELECT customer_id FROM purchase UNION ALL SELECT customer_id FROM visit
      subquery: SELECT id FROM customer WHERE id IN (SELECT customer_id FROM visit) ORDER BY id
      """
          .lines()
          .toList();

  private QueryComparison() {}

  static void compare(MirroredShop mirrored) throws SQLException {
    for (String line : ALL) {
      int colon = line.indexOf(':');
      String sql = line.substring(colon + 2);
      List<String> expected = ask(mirrored.copy, sql);
      List<String> found;
      try {
        found = ask(mirrored.sharded, sql);
      } catch (SQLException e) {
        found = List.of(e.toString());
      }
      boolean same = found.equals(expected);
      mirrored.check(
          same && !found.isEmpty(),
          "%-22s %s"
              .formatted(
                  line.substring(0, colon),
                  same ? found.size() + " row(s), the same" : found + ", and not " + expected));
    }
  }

  private static List<String> ask(ShardedShop shop, String sql) throws SQLException {
    List<String> rows = PlainJdbc.query(shop.tables(), sql);
    return sql.contains("ORDER BY") ? rows : rows.stream().sorted().toList();
  }
}
