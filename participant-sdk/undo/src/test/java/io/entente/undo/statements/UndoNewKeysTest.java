package io.entente.undo.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Updates whose new keys differ each time. */
class UndoNewKeysTest extends UndoRig {
  private String prepare(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE pass (id VARCHAR(36) PRIMARY KEY, owner INT)",
        "CREATE TABLE visit (id INT PRIMARY KEY, pass VARCHAR(36), FOREIGN KEY (pass) REFERENCES"
            + " pass (id) ON UPDATE CASCADE)",
        "INSERT INTO pass VALUES ('a', 1), ('b', 2), ('c', 3), ('d', 3)",
        "INSERT INTO visit VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')");
    return "UPDATE pass SET id = " + chosen.pick("RANDOM_UUID()", "gen_random_uuid()", "UUID()");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void eachRowGetsItsOwnKeyAndChildrenBack(UndoDatabaseKind chosen) throws SQLException {
    String update = prepare(chosen);
    assertUndone(
        connection -> {
          assertThat(run(connection, update + " WHERE id <> 'd'")).isEqualTo(3);
          assertThat(query("SELECT id FROM visit WHERE LENGTH(pass) = 36")).hasSize(3);
        },
        "pass",
        "visit");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void rowsWhoseChildrenCouldBeMixedUpAreRefused(UndoDatabaseKind chosen) throws SQLException {
    String update = prepare(chosen);
    List<String> before = dump("pass", "visit");
    rollBack(
        connection -> {
          assertThatThrownBy(() -> run(connection, update + " WHERE owner = 3"))
              .isInstanceOf(SQLFeatureNotSupportedException.class)
              .hasMessageContaining("nothing else tells those rows apart");
          assertThat(dump("pass", "visit")).isEqualTo(before);
        });
  }
}
