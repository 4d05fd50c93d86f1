package io.entente.sharding;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A query gets the answer of an unsharded copy, or an error, and never another answer. */
class AnswersTest {
  private static final String ERROR = "an error";
  private static final String COLUMNS = " (id BIGINT PRIMARY KEY, k INT, v INT)";

  /** Each parameter is a long 2. */
  private static final String ANSWERED =
      """
      SELECT id FROM t WHERE id = ?
      SELECT id FROM t WHERE id NOT IN (1, 2)
      SELECT id FROM t WHERE NOT id = 1
      SELECT id FROM t WHERE NOT (id IN (1, 2))
      SELECT id FROM t WHERE NOT id IN (1, 2)
      SELECT id FROM t WHERE NOT (id = 1 AND k = 1)
      SELECT id FROM t WHERE id <> 1
      SELECT id FROM t WHERE id = -3
      SELECT id FROM t WHERE id = - ?
      SELECT id FROM t WHERE id = 1 + 1
      SELECT id FROM t WHERE id = ? + 1
      SELECT id FROM t WHERE id = 1 OR k = 2
      SELECT id FROM t WHERE id = 1 OR id = 1 + 1
      SELECT id FROM t WHERE id = 1 OR id = k
      SELECT id FROM t WHERE id = 1 OR id <> 2
      SELECT id FROM t WHERE id = 1 OR TRUE
      SELECT id FROM t WHERE k = 2 OR id = 1
      SELECT id FROM t WHERE (id = 1) IS NOT TRUE
      SELECT id FROM t WHERE (id = 1) = FALSE
      SELECT id FROM t WHERE id = ? AND id > 1
      SELECT id FROM t WHERE id = 2 AND id IS NOT NULL
      SELECT id FROM t WHERE id IS NOT NULL
      SELECT id FROM t WHERE (id, k) IN ((1, 1), (2, 2))
      SELECT id FROM t WHERE CASE WHEN id = 1 THEN 0 ELSE 1 END = 1
      SELECT COUNT(DISTINCT k), COUNT(*) FROM t
      SELECT COUNT(DISTINCT k), SUM(v) FROM t
      SELECT COUNT(DISTINCT v) FROM t
      SELECT COUNT(DISTINCT k), COUNT(DISTINCT v) FROM t
      SELECT SUM(DISTINCT k) FROM t
      SELECT k, COUNT(DISTINCT v) FROM t GROUP BY k
      SELECT (SUM(v)) FROM t
      SELECT u.*, t.v FROM t JOIN u ON t.id = u.id ORDER BY t.v, t.id
      SELECT AVG(v), AVG(id) FROM t WHERE id > 0
      SELECT k, AVG(v) FROM t GROUP BY k
      SELECT DISTINCT k FROM t
      SELECT DISTINCT k FROM t ORDER BY k LIMIT 2 OFFSET 1
      SELECT DISTINCT * FROM t
      SELECT k FROM t GROUP BY k
      SELECT k, SUM(v) AS s FROM t GROUP BY k ORDER BY s DESC LIMIT 1
      SELECT k, SUM(v) FROM t GROUP BY k HAVING SUM(v) > 12
      SELECT SUM(v) FROM t HAVING SUM(v) > 30
      SELECT id FROM t ORDER BY v, id
      SELECT id FROM t ORDER BY v DESC, id
      SELECT id FROM t ORDER BY 0 - id LIMIT 3
      SELECT id FROM t ORDER BY id LIMIT ? OFFSET ?
      SELECT id FROM t ORDER BY id LIMIT 0
      SELECT COUNT(*) FROM t LIMIT 1 OFFSET 1
      SELECT COUNT(*) FROM (SELECT DISTINCT k FROM t) x
      SELECT id FROM t WHERE v = (SELECT MAX(v) FROM t)
      SELECT id, (SELECT COUNT(*) FROM u) FROM t WHERE id = 1
      SELECT id FROM t WHERE id = 1 AND k IN (SELECT k FROM u WHERE id = 2)
      SELECT id FROM t WHERE id = 1 AND EXISTS (SELECT 1 FROM u WHERE v = 4)
      SELECT t.id, u.id FROM t JOIN u ON t.id = u.id
      SELECT t.id, u.id FROM t JOIN u ON t.k = u.k
      SELECT t.id, u.id FROM t JOIN u ON t.k = u.k WHERE t.id = 1
      SELECT t.id, u.id FROM t, u WHERE t.id = 1 AND u.id = 2
      SELECT t.id, u.id FROM t JOIN u ON t.id = u.id + 1
      SELECT x.id, y.id FROM t x JOIN t y ON x.k = y.k
      SELECT x.id, y.id FROM t x JOIN t y ON x.k = y.k WHERE x.id = 1
      SELECT x.id, y.id FROM t x, t y WHERE x.id = 1 AND y.id = 2
      SELECT k FROM t WHERE id = 1 UNION ALL SELECT k FROM t WHERE id = 2
      SELECT k FROM t EXCEPT SELECT k FROM u WHERE id = 2
      SELECT id FROM t WHERE id >= ? AND id < 7
      SELECT t.id FROM t JOIN u ON t.id = u.id WHERE t.id = ? AND u.id = 2
      """;

  private static final String ANSWERED_OR_REFUSED =
      """
      SELECT id FROM t WHERE id = ? AND id IN (1, 2)
      SELECT id FROM t WHERE id = '2' AND id = 2
      SELECT id FROM t WHERE id = 2 AND 5 > id
      SELECT id FROM t WHERE id IN (1, 6) AND id NOT BETWEEN 0 AND 2
      SELECT id FROM t WHERE id > 5 AND id NOT BETWEEN 0 AND 2
      SELECT id FROM t WHERE id = ANY (ARRAY[1, 2])
      SELECT id FROM t WHERE id = CAST(2.6 AS INT)
      SELECT id FROM t WHERE id = 2.6::INT
      SELECT COUNT(*) FILTER (WHERE k = 1) FROM t
      SELECT CAST(SUM(v) AS INT) FROM t
      SELECT SUM(v)::INT FROM t
      SELECT -SUM(v) FROM t
      SELECT CASE WHEN COUNT(*) > 5 THEN 1 ELSE 0 END FROM t
      SELECT BIT_OR(k) FROM t
      SELECT EVERY(k > 0) FROM t
      SELECT PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY k) FROM t
      SELECT DISTINCT k + 1 FROM t
      SELECT DISTINCT ON (k) k, id FROM t ORDER BY k, id
      SELECT DISTINCT COUNT(*) FROM t GROUP BY k
      SELECT k + 1, SUM(v) FROM t GROUP BY k + 1
      SELECT k, SUM(v) FROM t GROUP BY ROLLUP (k)
      SELECT k, SUM(v) FROM t GROUP BY k ORDER BY SUM(v) DESC LIMIT 1
      SELECT k FROM t GROUP BY k ORDER BY SUM(v) DESC
      SELECT k FROM t GROUP BY k ORDER BY SUM(v) + 1 DESC
      SELECT id FROM t ORDER BY v NULLS FIRST, id
      SELECT id FROM t ORDER BY v NULLS LAST, id
      SELECT id FROM t ORDER BY id OFFSET 3
      SELECT id FROM t ORDER BY id LIMIT 1 + 1
      SELECT t.id, u.id FROM t LEFT JOIN u ON t.id = u.id AND u.id = 1
      SELECT t.id, u.id FROM t LEFT JOIN u ON t.id = u.id AND t.id = 1
      SELECT x.id FROM (SELECT id FROM t WHERE id = 2 AND 5 > id) x
      SELECT id FROM t WHERE id IN (1, 1 + 1) UNION SELECT id FROM u WHERE id = 1
      SELECT id FROM t WHERE id NOT IN (1, 1 + 1)
      SELECT t.id, u.id FROM t LEFT JOIN u ON t.id = u.id AND u.id > 5
      SELECT t.id, u.id FROM t LEFT JOIN u ON t.id = u.id AND u.id IS NULL
      SELECT t.id, u.id FROM t RIGHT JOIN u ON t.id = u.id AND t.id IN (1)
      SELECT t.id FROM t LEFT JOIN u ON t.id = u.id WHERE u.id IS NULL
      SELECT DISTINCT k FROM t GROUP BY k, v
      SELECT k, SUM(v) FROM t GROUP BY 1
      SELECT COUNT(*) FROM t WHERE id = 1 AND id = 2
      SELECT id FROM t WHERE id > 1 AND 5 > id
      SELECT k, COUNT(*) FROM t GROUP BY k, v
      SELECT k, v, COUNT(*) FROM t GROUP BY k, v ORDER BY k, v LIMIT 3
      """;

  @ParameterizedTest
  @EnumSource
  void noQueryGetsAWrongAnswer(DatabaseKind engine) throws Exception {
    try (ShardedSetUp setUp = new ShardedSetUp(engine);
        Sharding sharding = setUp.builder(setUp.entente, setUp.newName()).open()) {
      DataSource copy = setUp.pools.get("d");
      for (String table : List.of("t", "u")) {
        ShardedSetUp.update(copy, "CREATE TABLE " + table + COLUMNS);
        for (int shard = 0; shard < 4; shard++) {
          ShardedSetUp.update(
              setUp.pools.get(ShardedSetUp.TWO.get(shard % 2)),
              "CREATE TABLE " + table + "_" + shard + COLUMNS);
        }
        for (int id = -3; id < 13; id++) {
          int shard = Math.floorMod(id, 4);
          String row =
              " VALUES (%d, %d, %s)"
                  .formatted(id, Math.floorMod(id, 3), id % 5 == 0 ? "NULL" : id * id % 7);
          ShardedSetUp.update(copy, "INSERT INTO " + table + row);
          ShardedSetUp.update(
              setUp.pools.get(ShardedSetUp.TWO.get(shard % 2)),
              "INSERT INTO " + table + "_" + shard + row);
        }
      }
      sharding.save(
          ShardingRule.parse(
              Map.of("databases", "a, b", "table.t", "modulo(id, 4)", "table.u", "modulo(id, 4)")),
          0);
      assertSoftly(
          softly -> {
            DataSource sharded = sharding.dataSource();
            for (String sql : ANSWERED.lines().toList()) {
              softly
                  .assertThat(answer(sharded, sql))
                  .as(sql)
                  .isNotEqualTo(ERROR)
                  .isEqualTo(answer(copy, sql));
            }
            for (String sql : ANSWERED_OR_REFUSED.lines().toList()) {
              softly.assertThat(answer(sharded, sql)).as(sql).isIn(ERROR, answer(copy, sql));
            }
          });
    }
  }

  private static String answer(DataSource source, String sql) {
    try (Connection connection = source.getConnection();
        PreparedStatement query = connection.prepareStatement(sql)) {
      for (int i = 1; i <= sql.chars().filter(c -> c == '?').count(); i++) {
        query.setLong(i, 2);
      }
      List<String> all = new ArrayList<>();
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          StringBuilder row = new StringBuilder();
          for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            row.append(' ').append(rows.getString(i));
          }
          all.add(row.toString());
        }
      }
      return (sql.contains("ORDER BY") ? all : all.stream().sorted().toList()).toString();
    } catch (SQLException e) {
      return ERROR;
    }
  }
}
