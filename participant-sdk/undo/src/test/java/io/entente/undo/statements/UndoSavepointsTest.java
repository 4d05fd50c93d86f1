package io.entente.undo.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Savepoints that are written as SQL. */
class UndoSavepointsTest extends UndoRig {
  private static final String COUNTS = "SELECT n FROM stock ORDER BY id";

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void theImagesGoBackWithTheRows(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          run(
              connection,
              "UPDATE stock SET n = 1 WHERE id = 1",
              "SAVEPOINT Early",
              "UPDATE stock SET n = 2",
              "SAVEPOINT late",
              "DELETE FROM stock WHERE id = 3");
          assertThatThrownBy(() -> run(connection, "INSERT INTO stock VALUES (1, 'twice', 0)"))
              .isInstanceOf(SQLException.class);
          run(connection, "ROLLBACK TO SAVEPOINT early", "UPDATE stock SET n = 3 WHERE id = 2");
          connection.commit();
          assertThat(query(COUNTS)).containsExactly("1", "3", "30");
        },
        "stock");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void oneThatItDoesNotKnowTakesNoRowBack(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          // PostgreSQL would go back to the first of the two, which the release has uncovered.
          run(
              connection,
              "SAVEPOINT twice",
              "UPDATE stock SET n = 1 WHERE id = 1",
              "SAVEPOINT between_them",
              "SAVEPOINT twice",
              "RELEASE SAVEPOINT between_them");
          assertThatThrownBy(() -> run(connection, "ROLLBACK TO twice"))
              .hasMessageContaining("not one of this local transaction");
          connection.commit();
          assertThat(query(COUNTS)).containsExactly("1", "20", "30");
        },
        "stock");
  }
}
