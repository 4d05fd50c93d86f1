package io.entente.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.support.StoredFixtures;
import io.entente.testkit.TestCoordinator;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Images, locks and a parked undo as format 1 has stored them. */
class UndoFormatTest extends UndoRig {
  @TempDir Path data;

  private void prepare(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9), b "
            + chosen.pick("VARBINARY", "BYTEA", "VARBINARY(9)")
            + ", at "
            + chosen.pick("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ", "TIMESTAMP(6) NULL")
            + ", list "
            + chosen.pick("INT ARRAY", "INT[]", "BIT(3)")
            + ")",
        "INSERT INTO t VALUES (1, 'a''b', '1', "
            + chosen.pick(
                "'2026-01-01 00:00:00.5+01'",
                "'2026-01-01 00:00:00.5+01'",
                "FROM_UNIXTIME(1767222000.5)")
            + ", "
            + chosen.pick("ARRAY[1, NULL]", "ARRAY[1, NULL]", "5")
            + "), (2, 'c', NULL, NULL, NULL)");
  }

  private static void write(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    run(
        connection,
        "DELETE FROM t WHERE id = 1",
        "UPDATE t SET s = 'd'",
        "INSERT INTO t (id) VALUES (3)");
    connection.commit();
  }

  static Stream<Arguments> images() {
    return Stream.of(UndoDatabaseKind.values())
        .flatMap(
            kind ->
                Stream.of(
                    Arguments.of(kind, "undo.json", kind.pick("H2", "POSTGRESQL", "MARIADB")),
                    Arguments.of(kind, "undo-images-2.json", kind.name())));
  }

  @ParameterizedTest
  @MethodSource("images")
  void aParkedUndoKeepsItsLocksAndRestoresItsImages(
      UndoDatabaseKind chosen, String file, String member) throws Exception {
    prepare(chosen);
    List<String> before = dump("t");
    try (Connection connection = plain.getConnection()) {
      write(connection);
    }
    JsonNode stored = StoredFixtures.json("undo.json");
    String schema =
        query(chosen.pick("SELECT SCHEMA()", "SELECT current_schema", "SELECT DATABASE()")).get(0);
    try (Connection connection = plain.getConnection();
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO entente_barrier VALUES (?, 'x', 'sql:1', 'TRIED', ?)")) {
      insert.setLong(1, stored.get("began").asLong());
      insert.setBytes(
          2,
          StoredFixtures.json(file)
              .get(member)
              .toString()
              .replace("PUBLIC", schema)
              .getBytes(UTF_8));
      insert.executeUpdate();
      run(
          connection,
          "UPDATE entente_barrier_store SET store_id = '" + stored.get("store").asText() + "'");
    }
    StoredFixtures.unzip("undo.zip", data);

    try (TestCoordinator old =
        TestCoordinator.start(Map.of("data", data.toString(), "retention", "36500d"))) {
      ApiTestClient api = new ApiTestClient(old.httpAddress());
      assertThat(api.get("/v1/locks").json(200).findValuesAsText("row"))
          .containsExactlyInAnyOrder("PUBLIC.T(1)", "PUBLIC.T(2)", "PUBLIC.T(3)");
      assertThat(api.get("/v1/transactions/x").at(200, "/branches/0/conflict/rows/0/current/S"))
          .isEqualTo("outside");
      old.connect("shop").dataSource("db", JdbcUndoLog.of(plain));
      api.post("/v1/transactions/x/branches/sql:1/keep", "{'note': 'it has been put right'}")
          .json(200);
      assertThat(api.get("/v1/transactions/x?wait=1m").at(200, "/status")).isEqualTo("ROLLED_BACK");
    }
    assertThat(dump("t")).isEqualTo(before);
  }

  @Test
  void aStoredRollbackKeepsItsUndoBehindTheCancelInItsDatabase() throws Exception {
    StoredFixtures.unzip("undo-and-tcc.zip", data);
    try (TestCoordinator old =
        TestCoordinator.start(Map.of("data", data.toString(), "retention", "36500d"))) {
      ApiTestClient api = new ApiTestClient(old.httpAddress());
      for (Map.Entry<String, List<String>> turn :
          List.of(Map.entry("take", List.of("0", "1")), Map.entry("sql:1", List.of("1", "0")))) {
        assertThat(api.get("/v1/participants").json(200).findValuesAsText("waiting"))
            .as("the calls that wait for db, and for take")
            .isEqualTo(turn.getValue());
        api.post("/v1/transactions/x/branches/" + turn.getKey() + "/park", "{}").json(200);
        api.post("/v1/transactions/x/branches/" + turn.getKey() + "/resolve", "{'note': 'done'}")
            .json(200);
      }
      assertThat(api.get("/v1/transactions/x?wait=1m").at(200, "/status")).isEqualTo("ROLLED_BACK");
    }
  }
}
