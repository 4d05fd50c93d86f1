package io.entente.sharding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Where Java compares or counts otherwise than PostgreSQL, an answer is exact or is refused. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ExactAnswersTest {
  private static final String REFUSED = "refused: ";
  private static final String FAILED = "failed: ";
  private static final String TYPES =
      """
      CREATE EXTENSION citext;
      CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
      CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
      CREATE AGGREGATE total (INT) (sfunc = int4pl, stype = INT)
      """;

  /** Each column's name, its type, and the values that its rows draw from. */
  private static final List<List<String>> COLUMNS =
      """
      k|INT|0|1|2
      v|INT|1|2|4|7|-3
      big|INT|2000000000|2000000001
      word|TEXT|a|B|b|Z|é|_x|A
      raw|TEXT COLLATE "C"|a|B|b|Z|é|😀|ﬁ|A
      loose|TEXT COLLATE blind|a|A|b|B
      ci|CITEXT|a|A|b|B|c
      pad|CHAR(3) COLLATE "C"|a|a!|B|a\t
      feel|mood|sad|ok|happy
      uid|UUID|00000000-0000-0000-0000-000000000001|80000000-0000-0000-0000-000000000000|00000000-0000-0000-f000-000000000000
      num|NUMERIC|1.0|1.00|2.5|0.00001|123456.789
      price|NUMERIC(8, 2)|1.10|2.25|-7.00
      odd|NUMERIC|NaN|1|2
      fl|FLOAT8|0.1|0.2|0|-0|1e16
      nan|FLOAT8|NaN|1|Infinity
      span|INTERVAL|1 day|24 hours|2 hours
      arr|INT[]|{1,2}|{10}|{2}
      bin|BYTEA|\\x01|\\xff|\\x0100
      doc|JSONB|1.0|1.00|2
      tm|TIME|10:00:00.000001|10:00:00.000002|09:00
      born|DATE|2026-01-01|1999-12-31|2026-03-01
      seen|TIMESTAMP|2026-01-01 10:00:00.000001|2026-01-01 10:00:00.000002|2020-01-01
      flag|BOOLEAN|true|false
      """
          .lines()
          .map(line -> List.of(line.split("\\|")))
          .toList();

  /** Each is asked of every column. None shows which of two equal values stands for both. */
  private static final String SHAPES =
      """
      SELECT id FROM t ORDER BY @, id
      SELECT id FROM t ORDER BY @ DESC NULLS LAST, id LIMIT 7
      SELECT id FROM t ORDER BY @ NULLS FIRST, id
      SELECT COUNT(*) FROM t GROUP BY @
      SELECT SUM(v) FROM t GROUP BY @ ORDER BY @ DESC LIMIT 2
      SELECT COUNT(DISTINCT @) FROM t
      SELECT k, COUNT(DISTINCT @) FROM t GROUP BY k ORDER BY k LIMIT 2
      SELECT COUNT(*) FROM t GROUP BY @ HAVING COUNT(*) > 1
      SELECT COUNT(*) FROM (SELECT DISTINCT @ FROM t) x
      SELECT COUNT(*) FROM t x JOIN t y ON x.@ = y.@
      SELECT id FROM t WHERE k IN (SELECT k FROM t) ORDER BY @, id
      SELECT id FROM t WHERE k IN (SELECT k FROM t) ORDER BY @ DESC, id
      SELECT id, @ FROM t WHERE k IN (SELECT k FROM t)
      """;

  private static final String ANSWERED =
      """
      SELECT id FROM t ORDER BY raw, id
      SELECT raw AS r, id FROM t ORDER BY r DESC, id
      SELECT t.raw, id FROM t ORDER BY 1, 2
      SELECT * FROM w WHERE word = 'a' ORDER BY word
      SELECT MIN(raw), MAX(raw) FROM t
      SELECT k, MAX(raw) AS m FROM t GROUP BY k ORDER BY m, k
      SELECT id FROM t ORDER BY word COLLATE "C", id
      SELECT MAX(word COLLATE "C") FROM t
      SELECT word, COUNT(*) FROM t GROUP BY word
      SELECT feel, COUNT(*) FROM t GROUP BY feel
      SELECT DISTINCT word FROM t
      SELECT DISTINCT word, feel FROM t
      SELECT COUNT(DISTINCT word) FROM t
      SELECT COUNT(DISTINCT num) FROM t
      SELECT id FROM t ORDER BY uid, id
      SELECT id FROM t ORDER BY born, seen, flag, price, fl, id
      SELECT id FROM t ORDER BY LENGTH(word), id
      SELECT id, LOWER(word), span, ci FROM t ORDER BY id
      SELECT word FROM t WHERE id IN (1, 5, 9, 13, 17) ORDER BY word
      SELECT MIN(word), total(v), AVG(fl) FROM t WHERE id IN (1, 5, 9)
      SELECT AVG(v), AVG(big), AVG(price), AVG(num), AVG(id) FROM t
      SELECT k, AVG(v) FROM t GROUP BY k
      SELECT AVG(v) FROM t WHERE v > 100
      SELECT AVG(v) FROM t WHERE v = 1
      SELECT SUM(big), SUM(num), SUM(price) FROM t
      SELECT COUNT(*), COUNT(v), MIN(v), MIN(id), MAX(v), MAX(id) FROM t
      SELECT SUM(big) FROM t HAVING COUNT(*) > 1
      SELECT k, SUM(big) FROM t GROUP BY k HAVING SUM(big) > 0
      SELECT SUM(x.big) FROM t x JOIN t y ON x.v = y.id
      SELECT BIT_XOR(v) FROM t
      SELECT SUM(CAST(fl AS NUMERIC)) FROM t
      SELECT x.id, y.word FROM t x JOIN t y ON x.v = y.id ORDER BY x.id
      SELECT word, COUNT(*) FROM t GROUP BY word HAVING COUNT(word) > 1
      SELECT word FROM t UNION SELECT word FROM w
      SELECT word FROM w WHERE word >= 'a' AND word < 'c'
      SELECT word FROM w WHERE word IN ('a', 'B') AND (word < 'b') IS TRUE
      """;

  private static final String ANSWERED_OR_REFUSED =
      """
      SELECT MIN(word), MAX(word) FROM t
      SELECT MIN(feel) FROM t
      SELECT MAX(span) FROM t
      SELECT MAX(arr) FROM t
      SELECT MAX(tm) FROM t
      SELECT MAX(nan) FROM t
      SELECT MAX(odd) FROM t
      SELECT SUM(fl) FROM t WHERE fl < 1
      SELECT AVG(fl) FROM t
      SELECT SUM(span) FROM t
      SELECT SUM(odd) FROM t
      SELECT AVG(DISTINCT v) FROM t
      SELECT SUM(DISTINCT v) FROM t
      SELECT AVG(v) FILTER (WHERE k = 1) FROM t
      SELECT SUM(v) FILTER (WHERE k = 1) FROM t
      SELECT COUNT(DISTINCT v) FILTER (WHERE k = 1) FROM t
      SELECT COUNT(DISTINCT (k, v)) FROM t
      SELECT COUNT(DISTINCT v), MAX(id) FROM t
      SELECT COUNT(DISTINCT v), AVG(v) FROM t
      SELECT k, AVG(num) AS a FROM t WHERE num < 1 GROUP BY k ORDER BY a, k
      SELECT total(v) FROM t
      SELECT public."total" /* all */ (v) FROM t
      SELECT k, total(v) + 1 FROM t GROUP BY k
      SELECT k FROM t GROUP BY k ORDER BY total(v), k
      SELECT k FROM t GROUP BY k HAVING total(v) > 9
      SELECT id, SUM(v) /* running */ OVER (ORDER BY id) FROM t
      SELECT RANK(3) WITHIN GROUP (ORDER BY v) FROM t
      SELECT k, SUM(v) FROM t GROUP BY CUBE (k)
      SELECT k, SUM(v) FROM t GROUP BY GROUPING SETS ((k), ())
      SELECT id FROM t ORDER BY id USING >
      SELECT id FROM t ORDER BY LOWER(word), id
      SELECT id FROM t ORDER BY raw COLLATE "en-US-x-icu", id
      SELECT id FROM t ORDER BY feel::TEXT, id
      SELECT id FROM t ORDER BY id::TEXT
      SELECT word AS raw, id FROM t ORDER BY raw, id
      SELECT DISTINCT word FROM t ORDER BY word
      SELECT DISTINCT k, v FROM t ORDER BY v DESC, k
      SELECT AVG(v) FROM t HAVING COUNT(*) > 1
      SELECT COUNT(DISTINCT (LOWER(word), v)) FROM t
      SELECT COUNT(DISTINCT COALESCE(v, 0)), COUNT(DISTINCT v + k) FROM t
      SELECT COUNT(DISTINCT CASE WHEN k = 1 THEN v END) FROM t
      SELECT COUNT(DISTINCT LOWER(word)) FROM t
      SELECT y.id, x.v FROM t x JOIN t y ON x.id = y.id ORDER BY x.v, x.id
      SELECT x.id, x.k, y.v, y.id FROM t x JOIN t y ON x.id = y.id ORDER BY y.v, y.id
      SELECT v AS k, id FROM t ORDER BY t.k, id
      SELECT id, v AS k, t.k AS j FROM t ORDER BY k, id
      SELECT ABS(v), ABS(k), id FROM t ORDER BY ABS(k), id
      SELECT DISTINCT v FROM t ORDER BY v DESC LIMIT 2
      SELECT k, SUM(v), SUM(id) FROM t GROUP BY k ORDER BY 3, 1
      SELECT SUM(v), SUM(v) FROM t
      SELECT id, v - k + 1 FROM t WHERE k IN (SELECT k FROM t)
      SELECT id, v - (k + 1), (v * 2) + 1, v - k - 1 FROM t WHERE k IN (SELECT k FROM t)
      SELECT id, price * v FROM t WHERE k IN (SELECT v FROM t) AND word LIKE 'a%'
      SELECT id FROM t WHERE id = (SELECT MAX(v) FROM t)
      SELECT id FROM t x WHERE EXISTS (SELECT 1 FROM t y WHERE y.v = x.id)
      SELECT id FROM t UNION SELECT v FROM t
      SELECT id FROM t EXCEPT SELECT v FROM t
      SELECT k, SUM(CASE WHEN v > 1 THEN big ELSE 0 END) FROM t GROUP BY k HAVING COUNT(*) > 1
      SELECT SUM(v - k) FROM t HAVING COUNT(*) > 1
      SELECT COUNT(*), COUNT(v), MIN(v), MIN(id), MAX(v), MAX(id) FROM t WHERE v > 100
      SELECT id, word FROM t WHERE id IN (SELECT v FROM t) AND word LIKE 'a%'
      SELECT SUM(price) FROM t HAVING COUNT(*) > 1
      SELECT id, price * v FROM t WHERE id IN (SELECT v FROM t)
      SELECT k FROM t GROUP BY k HAVING SUM(price) > -20.5
      SELECT SUM(DISTINCT big), COUNT(*) FROM t
      SELECT SUM(price), SUM(num) FROM t HAVING COUNT(*) > 1
      SELECT SUM(fl) FROM t HAVING COUNT(*) > 1
      SELECT SUM(price) / COUNT(*) FROM t HAVING COUNT(*) > 1
      SELECT MAX(word) FROM t HAVING COUNT(*) > 1
      SELECT MAX(raw) FROM t HAVING COUNT(*) > 1
      SELECT k FROM t GROUP BY k HAVING STDDEV_POP(v) > 2.5
      SELECT word FROM t GROUP BY word HAVING word < 'b'
      SELECT COUNT(*) FROM t x JOIN t y ON x.k = y.k AND (x.word) < y.word
      SELECT word AS z FROM t UNION SELECT word FROM w ORDER BY z
      SELECT word FROM t UNION SELECT word FROM w ORDER BY 1
      SELECT id FROM t WHERE v NOT IN (SELECT k FROM t)
      SELECT word FROM w WHERE word > 'a' AND word < 'Z'
      SELECT word FROM w WHERE word BETWEEN 'a' AND 'Z'
      SELECT word FROM w WHERE word IN ('a', 'B', 'Z') AND word > 'a'
      SELECT word FROM w WHERE word = 'B' AND word >= 'a'::TEXT
      SELECT id FROM t WHERE id > '9' AND id < '12'
      """;

  private ShardedSetUp setUp;
  private Sharding sharding;
  private DataSource copy;

  @BeforeAll
  void start() throws Exception {
    setUp = new ShardedSetUp(() -> DatabaseKind.POSTGRESQL.create(DatabaseKind.ENGLISH));
    copy = setUp.pools.get("d");
    for (DataSource pool : List.of(setUp.pools.get("a"), setUp.pools.get("b"), copy)) {
      ShardedSetUp.update(pool, TYPES);
    }
    StringBuilder columns = new StringBuilder("id BIGINT PRIMARY KEY");
    COLUMNS.forEach(column -> columns.append(", " + column.get(0) + " " + column.get(1)));
    for (int shard = 0; shard < 4; shard++) {
      ShardedSetUp.update(pool(shard), "CREATE TABLE t_" + shard + " (" + columns + ")");
      ShardedSetUp.update(pool(shard), "CREATE TABLE w_" + shard + " (word TEXT PRIMARY KEY)");
    }
    ShardedSetUp.update(
        copy, "CREATE TABLE t (" + columns + "); CREATE TABLE w (word TEXT PRIMARY KEY)");
    Random random = new Random(1);
    for (int id = 0; id < 41; id++) {
      StringBuilder row = new StringBuilder(" VALUES (" + id);
      for (List<String> column : COLUMNS) {
        int pick = 1 + random.nextInt(column.size() - 1);
        row.append(pick == 1 ? ", NULL" : ", '" + column.get(pick) + "'");
      }
      ShardedSetUp.update(copy, "INSERT INTO t" + row + ")");
      ShardedSetUp.update(pool(id % 4), "INSERT INTO t_" + id % 4 + row + ")");
    }
    sharding = setUp.builder(setUp.entente, setUp.newName()).open();
    sharding.save(
        ShardingRule.parse(
            Map.of("databases", "a, b", "table.t", "modulo(id, 4)", "table.w", "hash(word, 4)")),
        0);
    String words = "INSERT INTO w (word) VALUES ('a'), ('A'), ('b'), ('B'), ('c'), ('D'), ('Z')";
    ShardedSetUp.update(copy, words);
    setUp.entente.inTransaction("words", tx -> ShardedSetUp.update(sharding.dataSource(), words));
  }

  private DataSource pool(int shard) {
    return setUp.pools.get(ShardedSetUp.TWO.get(shard % 2));
  }

  @AfterAll
  void stop() {
    if (sharding != null) {
      sharding.close();
    }
    if (setUp != null) {
      setUp.close();
    }
  }

  @Test
  void whatCanBeMergedExactlyIsAnswered() {
    assertSoftly(
        softly ->
            ANSWERED
                .lines()
                .forEach(
                    sql ->
                        softly
                            .assertThat(answer(sharding.dataSource(), sql))
                            .as(sql)
                            .startsWith("[")
                            .isEqualTo(answer(copy, sql))));
  }

  @Test
  void noQueryGetsAnotherAnswerThanTheCopys() {
    List<String> queries = new ArrayList<>(ANSWERED_OR_REFUSED.lines().toList());
    for (List<String> column : COLUMNS) {
      SHAPES.lines().forEach(shape -> queries.add(shape.replace("@", column.get(0))));
    }
    List<String> wrong = new ArrayList<>();
    for (String sql : queries) {
      String expected = answer(copy, sql);
      assertThat(expected).as(sql).startsWith("[");
      String found = answer(sharding.dataSource(), sql);
      if (found.startsWith("[") && !found.equals(expected)) {
        wrong.add(sql);
      }
    }
    assertThat(wrong).isEmpty();
  }

  @Test
  void aRefusalNamesTheCauseAndAWayOut() {
    assertThat(answer(sharding.dataSource(), "SELECT id FROM t ORDER BY word"))
        .startsWith(REFUSED)
        .contains("word", "collation", "COLLATE \"C\"");
  }

  @Test
  void anAggregateThatIsMadeLaterIsRefusedAndSuchAFunctionIsNot() throws Exception {
    for (DataSource pool : List.of(pool(0), pool(1))) {
      ShardedSetUp.update(pool, "CREATE AGGREGATE later (INT) (sfunc = int4pl, stype = INT)");
      ShardedSetUp.update(pool, "CREATE FUNCTION twice (n INT) RETURNS INT RETURN 2 * n");
    }
    assertThat(answer(sharding.dataSource(), "SELECT later(v) FROM t"))
        .startsWith(REFUSED)
        .contains("later");
    assertThat(answer(sharding.dataSource(), "SELECT twice(v) FROM t"))
        .isEqualTo(answer(copy, "SELECT 2 * v FROM t"));
  }

  @Test
  void eachRunOfAPreparedQueryIsJudgedByItsParameters() throws Exception {
    try (Connection connection = sharding.dataSource().getConnection();
        PreparedStatement query =
            connection.prepareStatement("SELECT id FROM t WHERE id IN (?, ?) ORDER BY word")) {
      query.setLong(1, 1);
      query.setLong(2, 5);
      assertThat(query.executeQuery().next()).isTrue();
      query.setLong(1, 1);
      query.setLong(2, 2);
      assertThatThrownBy(query::executeQuery).isInstanceOf(SQLFeatureNotSupportedException.class);
    }
  }

  @Test
  void aWriteThatWouldMissRowsIsRefused() {
    assertThatThrownBy(
            () ->
                setUp.entente.inTransaction(
                    "delete",
                    tx -> {
                      try (Connection connection = sharding.dataSource().getConnection();
                          PreparedStatement delete =
                              connection.prepareStatement(
                                  "DELETE FROM w WHERE word IN ('b', 'D') AND word > ?")) {
                        delete.setString(1, "a");
                        delete.addBatch();
                        delete.executeBatch();
                        throw new IllegalStateException("it has run");
                      }
                    }))
        .hasCauseInstanceOf(SQLFeatureNotSupportedException.class);
  }

  private static String answer(DataSource source, String sql) {
    try (Connection connection = source.getConnection();
        PreparedStatement query = connection.prepareStatement(sql);
        ResultSet rows = query.executeQuery()) {
      List<String> all = new ArrayList<>();
      while (rows.next()) {
        StringBuilder row = new StringBuilder();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          Object value = rows.getObject(i);
          row.append(' ').append(value instanceof byte[] b ? Arrays.toString(b) : value);
        }
        all.add(row.toString());
      }
      return (sql.contains("ORDER BY") ? all : all.stream().sorted().toList()).toString();
    } catch (SQLException e) {
      return (e instanceof SQLFeatureNotSupportedException ? REFUSED : FAILED) + e.getMessage();
    }
  }
}
