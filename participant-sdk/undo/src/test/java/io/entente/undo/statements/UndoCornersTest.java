package io.entente.undo.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The rare meetings of schemas and statements that random scripts have brought to light. */
class UndoCornersTest extends UndoRig {
  private static final String PARENT =
      "CREATE TABLE parent (id VARCHAR(4) PRIMARY KEY, code INT UNIQUE, n INT)";
  private static final String PARENTS = "INSERT INTO parent VALUES ('a', 1, 0), ('b', 2, 0)";
  private static final String CHILD =
      "CREATE TABLE child (id INT PRIMARY KEY, up VARCHAR(4),"
          + " FOREIGN KEY (up) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE)";
  private static final String LOOSE = "CREATE TABLE loose (code INT UNIQUE, n INT)";

  private void assertUndone(String statement, String... tables) throws SQLException {
    assertUndone(connection -> run(connection, statement), tables);
  }

  private void assertRefused(String statement, String reason) {
    rollBack(
        connection ->
            assertThatThrownBy(() -> run(connection, statement))
                .hasMessageContainingAll("has not run it", reason));
  }

  @Test
  void aKeylessTableGivesNoGeneratedKeys() throws SQLException {
    open(UndoDatabaseKind.H2, LOOSE);
    rollBack(
        connection -> {
          try (Statement insert = connection.createStatement()) {
            insert.execute("INSERT INTO loose VALUES (1, 1)", Statement.RETURN_GENERATED_KEYS);
            assertThat(rows(insert.getGeneratedKeys())).isEmpty();
          }
        });
  }

  @Test
  void aDeleteThatFindsNothingReturnsNoRows() throws SQLException {
    open(UndoDatabaseKind.MARIADB, PARENT, PARENTS);
    rollBack(
        connection ->
            assertThat(query(connection, "DELETE FROM parent WHERE n = 9 RETURNING id")).isEmpty());
  }

  @Test
  void aReplaceMayReturnKeylessRowsThatEqualOthers() throws SQLException {
    open(UndoDatabaseKind.MARIADB, "CREATE TABLE tag (n INT)", "INSERT INTO tag VALUES (1)");
    assertUndone("REPLACE INTO tag VALUES (1) RETURNING n", "tag");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aKeyMayChangeItsLetterCase(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, PARENT, "INSERT INTO parent VALUES ('b', NULL, 0)");
    assertUndone("UPDATE parent SET id = 'B'", "parent");
    assertUndone("REPLACE INTO parent VALUES ('B', NULL, 1)", "parent");
    assertUndone(
        "INSERT INTO parent VALUES ('B', NULL, 1) ON DUPLICATE KEY UPDATE id = VALUES(id)",
        "parent");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anUpsertMayIgnoreAnOrphan(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, PARENT, PARENTS, CHILD);
    assertUndone(
        "INSERT IGNORE INTO child VALUES (1, 'none'), (2, 'a') ON DUPLICATE KEY UPDATE up = 'b'",
        "child");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aKeylessRowMayHaveNullInItsUniqueKey(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, LOOSE, "INSERT INTO loose VALUES (1, 0), (NULL, 0)");
    String update = " ON DUPLICATE KEY UPDATE n = VALUES(n)";
    assertUndone("INSERT INTO loose VALUES (NULL, 1), (1, 1)" + update, "loose");
    assertUndone("INSERT INTO loose SELECT NULL, 1" + update, "loose");
    assertUndone("INSERT INTO loose SELECT 1, 1 UNION ALL SELECT 1, 2" + update, "loose");
    assertUndone("REPLACE INTO loose (n) VALUES (1)", "loose");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anUpsertMayMoveAKeyThatAnotherOfItsRowsProposes(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, PARENT, PARENTS, CHILD, "INSERT INTO child VALUES (1, 'b')");
    assertUndone(
        "INSERT INTO parent VALUES ('b', 2, 0), ('c', 2, 0) ON DUPLICATE KEY UPDATE id ="
            + " VALUES(id)",
        "parent",
        "child");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anUpsertMayMoveARowOfItsOwn(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, PARENT);
    assertUndone(
        "INSERT INTO parent VALUES ('x', 7, 0), ('y', 7, 0) ON DUPLICATE KEY UPDATE id ="
            + " VALUES(id)",
        "parent");
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void aMergeMayChangeAKey(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, PARENT, PARENTS, CHILD, "INSERT INTO child VALUES (1, 'b')");
    assertUndone(
        "MERGE INTO parent p USING (VALUES ('c', 2)) s (id, code) ON p.code = s.code"
            + " WHEN MATCHED THEN UPDATE SET id = s.id",
        "parent",
        "child");
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void aMergeMayAddARowThatItsSourceDoesNotLeadTo(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, PARENT, PARENTS);
    assertUndone(
        connection ->
            run(
                connection,
                "INSERT INTO parent VALUES ('c', NULL, 0)",
                "MERGE INTO parent p USING (VALUES ('d', NULL), ('e', 2)) s (id, code)"
                    + " ON p.code = s.code WHEN MATCHED THEN UPDATE SET n = 1"
                    + " WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.code, 0)"),
        "parent");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aReplaceWithOneIdTwiceLeavesTheLaterRowsAlone(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE item (id INT AUTO_INCREMENT PRIMARY KEY, n INT)",
        "INSERT INTO item VALUES (9, 0)");
    assertUndone("REPLACE INTO item SELECT 2, 1 UNION ALL SELECT 2, 1", "item");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aReplaceMayGiveEachOfItsRowsANewNumber(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE item (id INT AUTO_INCREMENT PRIMARY KEY, code INT UNIQUE)",
        "INSERT INTO item (code) VALUES (1), (2)");
    assertUndone("REPLACE INTO item (code) VALUES (1), (2)", "item");
    assertUndone("REPLACE INTO item VALUES (NULL, 1), (70, 2)", "item");
  }

  @Test
  void aCascadeMayComeBackToItsOwnRow() throws SQLException {
    open(
        UndoDatabaseKind.POSTGRESQL,
        "CREATE TABLE node (id INT PRIMARY KEY, code INT UNIQUE,"
            + " up INT REFERENCES node (code) ON UPDATE CASCADE)",
        "INSERT INTO node VALUES (1, 1, 1)");
    assertUndone("UPDATE node SET code = 2", "node");
    assertUndone("INSERT INTO node VALUES (1) ON CONFLICT (id) DO UPDATE SET code = 2", "node");
  }

  @Test
  void aBinaryDefaultMayBeZeros() throws SQLException {
    open(UndoDatabaseKind.MYSQL, "CREATE TABLE flag (n INT, bits BINARY(3) DEFAULT X'00')");
    assertUndone("INSERT INTO flag (n) VALUES (1)", "flag");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void anUpsertOfAKeylessParentIsRefused(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        LOOSE,
        "CREATE TABLE child (up INT, FOREIGN KEY (up) REFERENCES loose (code))",
        "INSERT INTO loose VALUES (1, 0)",
        "INSERT INTO child VALUES (1)");
    assertRefused(kind.upsert("loose", "code, n", "code", "(1, 1)", "n"), "no key to update");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aReplaceIsUndoneWhetherOrNotItCascades(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, PARENT, PARENTS, CHILD, "INSERT INTO child VALUES (1, 'b')");
    assertUndone("REPLACE INTO parent VALUES ('b', NULL, 1)", "parent", "child");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aNewRowMayBeItsOwnParent(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE node (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES node (id))");
    assertUndone("INSERT INTO node VALUES (1, 1), (2, 1)", "node");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aKeylessChildWithAUniqueKeyMayBeSetNull(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        PARENT,
        PARENTS,
        "CREATE TABLE child (code INT UNIQUE, up VARCHAR(4),"
            + " FOREIGN KEY (up) REFERENCES parent (id) ON DELETE SET NULL)",
        "INSERT INTO child VALUES (1, 'a')");
    assertUndone("DELETE FROM parent", "parent", "child");
  }

  @Test
  void aWriteMayChangeOnlyATypeInsideJson() throws SQLException {
    open(
        UndoDatabaseKind.MYSQL,
        "CREATE TABLE note (id INT PRIMARY KEY, body JSON)",
        "INSERT INTO note VALUES (1, JSON_ARRAY('2020-01-02'))");
    rollBack(connection -> run(connection, "UPDATE note SET body = JSON_ARRAY(DATE '2020-01-02')"));
    assertThat(query("SELECT JSON_TYPE(body->'$[0]') FROM note")).containsExactly("STRING");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aJoinReachesAKeylessRowThatIsAllNull(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, PARENT, PARENTS, LOOSE, "INSERT INTO loose VALUES (NULL, NULL)");
    assertUndone(
        "UPDATE loose l LEFT JOIN parent p ON p.code = l.code SET l.n = 1 WHERE p.id IS NULL",
        "loose");
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aChildKeepsItsOwnSpellingOfAKey(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, PARENT, PARENTS, CHILD, "INSERT INTO child VALUES (1, 'B'), (2, 'b')");
    assertUndone("UPDATE parent SET id = 'c' WHERE id = 'b'", "parent", "child");
    if (chosen == UndoDatabaseKind.MARIADB) { // MySQL 9.6 itself leaves such a parent as it is.
      assertUndone("UPDATE parent SET id = 'B' WHERE id = 'b'", "parent", "child");
    }
  }
}
