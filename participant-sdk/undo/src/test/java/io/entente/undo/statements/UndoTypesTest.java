package io.entente.undo.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TimeZone;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Every common type comes back exactly, as a value and as a key. Each line is a type and two of its
 * values.
 */
class UndoTypesTest extends UndoRig {
  private static final String EMOJI = "\uD83D\uDE00";
  private static final String COMMON =
      """
      DECIMAL(38,10) | 1234567890123456789012345678.0123456789 | -0.0000000001
      BIGINT | 9223372036854775807 | -9007199254740993
      SMALLINT | -32768 | 0
      BOOLEAN | TRUE | FALSE
      DOUBLE PRECISION | 0.1234567890123456789 | 1.7976931348623157E308
      VARCHAR(30) | 'a,''b'' (%s) ' | ''
      CHAR(5) | 'ab' | ' c'
      DATE | '1582-10-10' | '9999-12-31'
      TIME(6) | '23:59:59.999999' | '00:00:00.000001'
      """
          .formatted(EMOJI);
  private static final String UUID =
      "UUID | '123e4567-e89b-12d3-a456-426614174000' | '00000000-0000-0000-0000-000000000000'\n";
  private static final String MARIADB =
      """
      INET6 | '2001:db8::1' | '::'
      DATETIME | '2026-03-29 02:30:00' | '0000-00-00 00:00:00'
      """;
  private static final String POSTGRESQL =
      """
      TIMESTAMPTZ | '2026-03-29 02:30:00.123456+05:45' | 'infinity'
      TIMESTAMP | '2026-03-29 02:30:00.123456' | '0044-03-15 12:00 BC'
      NUMERIC | 1.500 | 'NaN'
      BYTEA | '\\x00ff5c27' | ''
      BIT(3) | B'101' | B'000'
      mood | 'sad' | 'very, happy'
      INTERVAL | '-1 year 2 days -03:04:05.000006' | '0'
      INET | '192.0.2.1/24' | '2001:db8::1'
      REAL | 1.2345678 | '-0'
      MONEY | 12.34 | -0.01
      TIMETZ | '01:02:03+04' | '24:00:00-11'
      TEXT[] | ARRAY['a,b', NULL, 'NULL', '"'] | '{}'
      INT[] | '[0:1][2:3]={{1,2},{3,NULL}}' | '{7}'
      TIMESTAMPTZ[] | '{"2026-01-01 00:00+01"}' | '{}'
      TSTZRANGE | '[2026-01-01 00:00+01,)' | 'empty'
      -JSON | '{"b": 1.0,  "a": [], "b": 2}' | 'null'
      -JSONB | '{"a": 1.50}' | 'null'
      -POINT | '(0.1,2)' | '(0,0)'
      -XML | '<a b="c">d</a>' | 'text'
      """;
  private static final String MYSQL =
      """
      BIGINT UNSIGNED | 18446744073709551615 | 18446744073709551614
      INT(5) ZEROFILL | 42 | 4294967295
      TINYINT(1) | 7 | -1
      BIT(1) | b'1' | b'0'
      BIT(64) | 0xFFFFFFFFFFFFFFFE | b'1'
      FLOAT | 1.2345678 | 16777215
      TIMESTAMP(6) | '2026-10-25 02:30:00.123456' | '1971-01-01 00:00:00'
      DATETIME(6) | '2026-03-29 02:30:00.123456' | '1000-01-01 00:00:00'
      TIME(3) | '-838:59:59' | '100:00:00.5'
      YEAR | 2026 | 0
      VARBINARY(9) | 0x00FF5C27 | ''
      BINARY(4) | 0x01 | 0xFFFFFFFF
      VARCHAR(9) CHARACTER SET latin1 | 'a\\\\b' | '\u00e9'
      ENUM('2', '1', 'x') | '1' | 'x'
      SET('a', 'b') | 'a,b' | ''
      -JSON | '{"b": 1.0,  "a": []}' | 'null'
      -LONGBLOB | REPEAT(0x00FF, 50000) | ''
      -LONGTEXT | REPEAT('x\\n', 50000) | ' '
      -POINT | POINT(0.1, 2) | POINT(0, 0)
      """;
  private static final String H2 =
      """
      TIMESTAMP(9) WITH TIME ZONE | '2026-03-29 02:30:00.123456789+05:45' | '1970-01-01 00:00:00+00'
      TIMESTAMP | '2026-03-29 02:30:00.123456' | '0001-01-01 00:00:00'
      REAL | 1.2345678 | 'NaN'
      DECFLOAT | 1E+400 | 1.5
      VARBINARY | X'00FF5C27' | X''
      ENUM('b', 'a') | 'a' | 'b'
      INTERVAL DAY TO SECOND | INTERVAL '-1 2:03:04.5' DAY TO SECOND | INTERVAL '0' DAY
      -VARCHAR ARRAY | ARRAY['1:b', NULL, '-', ''] | ARRAY[]
      -INT ARRAY | ARRAY[1, NULL] | ARRAY[2]
      -JSON | JSON '{"b":1.0,"a":["x"]}' | JSON 'null'
      -BLOB | X'00FF' | X''
      -CLOB | REPEAT('x', 50000) | ' '
      -GEOMETRY | 'POINT (0.1 2)' | 'POINT (0 0)'
      """;

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void everyTypeComesBackExactly(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        chosen == UndoDatabaseKind.POSTGRESQL
            ? "CREATE TYPE mood AS ENUM ('sad', 'very, happy')"
            : "SELECT 1");
    int number = 0;
    String more =
        chosen == UndoDatabaseKind.MYSQL
            ? ""
            : chosen == UndoDatabaseKind.MARIADB ? UUID + MARIADB : UUID;
    for (String line : (COMMON + chosen.pick(H2, POSTGRESQL, MYSQL) + more).lines().toList()) {
      String[] parts = line.split(" \\| ");
      String type = parts[0].replaceFirst("^-", "");
      String table = "t" + number++;
      run(
          plain,
          "CREATE TABLE "
              + table
              + " (id INT PRIMARY KEY, v "
              + type
              + " NULL, w "
              + type
              + " NULL)",
          "INSERT INTO %s VALUES (1, %s, %s), (2, %3$s, NULL), (3, NULL, %2$s), (4, %2$s, %3$s), (5, NULL, NULL)"
              .formatted(table, parts[1], parts[2]));
      check(
          line,
          table,
          "UPDATE %s SET v = w, w = NULL WHERE id < 4",
          "DELETE FROM %s WHERE id > 2",
          "INSERT INTO %s VALUES (6, " + parts[1] + ", " + parts[2] + ")");
      if (type.equals(parts[0])) { // A minus marks the types that cannot be keys.
        run(
            plain,
            "CREATE TABLE " + table + "k (id " + type + " PRIMARY KEY, n INT)",
            "INSERT INTO %sk VALUES (%s, 1), (%s, 2)".formatted(table, parts[1], parts[2]));
        check(
            line,
            table + "k",
            "UPDATE %s SET n = 3 WHERE n = 1",
            "UPDATE %s SET n = n + 1",
            "DELETE FROM %s");
      }
    }
  }

  private void check(String line, String table, String... statements) {
    assertThatCode(
            () ->
                assertUndone(
                    connection -> {
                      for (String sql : statements) {
                        assertThat(run(connection, sql.formatted(table))).isPositive();
                      }
                    },
                    table))
        .as(line)
        .doesNotThrowAnyException();
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aSessionInAnotherZoneLocksAndRestoresTheSameRows(UndoDatabaseKind chosen)
      throws SQLException {
    String type = chosen.pick("", "TIMESTAMPTZ", "TIMESTAMP(6)");
    open(
        chosen,
        "CREATE TABLE t (at "
            + type
            + " PRIMARY KEY, n INT, also "
            + chosen.pick("", "TIMESTAMPTZ[]", "TIMESTAMP(6) NULL")
            + ")",
        "INSERT INTO t VALUES ('2026-01-01 10:00:00.000001', 1, "
            + chosen.pick("", "'{2026-01-01}'", "'2026-01-01'")
            + ")");
    Set<String> names = new HashSet<>();
    for (String zone : List.of("+05:45", "-08:00")) {
      try (Connection connection = wrapped.getConnection()) {
        run(connection, chosen.pick("", "SET TIME ZONE '", "SET time_zone = '") + zone + "'");
        assertUndone(
            other -> {
              run(connection, "UPDATE t SET n = 2");
              names.add(locks().get(0).get("row").asText());
            },
            "t");
        run(
            connection,
            chosen.pick(
                "",
                "SET TIME ZONE '" + TimeZone.getDefault().getID() + "'",
                "SET time_zone = DEFAULT"));
      }
    }
    assertThat(names).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void streamsAndValuesThatChangeLaterAreWrittenAsTheyWereSet(UndoDatabaseKind chosen)
      throws SQLException {
    open(
        chosen,
        "CREATE TABLE t (id INT PRIMARY KEY, b "
            + chosen.pick("VARBINARY", "BYTEA", "VARBINARY(9)")
            + ", s VARCHAR(9))");
    assertUndone(
        connection -> {
          try (PreparedStatement insert =
              connection.prepareStatement("INSERT INTO t VALUES (?, ?, ?)")) {
            byte[] reused = {1};
            for (int id = 1; id <= 2; id++, reused[0]++) {
              insert.setInt(1, id);
              insert.setBytes(2, reused);
              insert.setCharacterStream(3, new StringReader("s" + id));
              insert.addBatch();
            }
            insert.executeBatch();
          }
          try (PreparedStatement update =
              connection.prepareStatement("UPDATE t SET b = ? WHERE s = ?")) {
            update.setBinaryStream(1, new ByteArrayInputStream(new byte[] {7, 8, 9}), 2);
            update.setCharacterStream(2, new StringReader("s2"), 2);
            update.executeUpdate();
          }
          assertThat(query("SELECT * FROM t ORDER BY id")).containsExactly("1 01 s1", "2 0708 s2");
        },
        "t");
  }
}
