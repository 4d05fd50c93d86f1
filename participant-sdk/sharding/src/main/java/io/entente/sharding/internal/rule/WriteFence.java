package io.entente.sharding.internal.rule;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A database's own word on who may write its shards. Its state is repeated in many rows. A writer
 * locks any one of them just before its local commit, and a change updates them all. So writers
 * seldom wait for each other, and once a change has returned, nobody commits under the state before
 * it.
 */
public final class WriteFence {
  public static final String TABLE = "entente_shard_fence";
  private static final int SLOTS = 64;
  private static final String READ =
      "SELECT layout, phase, attempt, database_name FROM "
          + TABLE
          + " WHERE rule_name = ? AND slot = ?";

  private final ShardDatabase database;

  /** Whether a database takes writes, while a table grows. */
  public enum Phase {
    OPEN,
    PAUSED,
    /** The first database's record that a switch is decided, and has yet to be carried out. */
    SWITCHED
  }

  /**
   * What a fence says.
   *
   * @param layout the databases that the shards are spread over
   * @param attempt the number of the latest attempt at a switch that has come by
   */
  public record State(List<String> layout, Phase phase, long attempt) {}

  public WriteFence(ShardDatabase database) {
    this.database = database;
  }

  public static void createTable(ShardDatabase database) throws SQLException {
    database.create(
        "CREATE TABLE IF NOT EXISTS "
            + TABLE
            + " (rule_name VARCHAR(255) NOT NULL, slot INT NOT NULL, database_name VARCHAR(40) NOT"
            + " NULL, layout VARCHAR(4000) NOT NULL, phase VARCHAR(8) NOT NULL, attempt BIGINT NOT"
            + " NULL, PRIMARY KEY (rule_name, slot))");
  }

  /** Empty until it is erected. */
  Optional<State> find() throws SQLException {
    return database.transact(connection -> read(connection, READ, 0));
  }

  public State state() throws SQLException {
    return find().orElseThrow(this::missing);
  }

  /** Makes an open fence, unless there is one, and returns what it then says. */
  public State erect(List<String> layout) throws SQLException {
    try {
      if (find().isEmpty()) {
        database.update(
            "INSERT INTO "
                + TABLE
                + " (rule_name, slot, database_name, layout, phase, attempt)"
                + " SELECT ?, n, ?, ?, 'OPEN', 0 FROM GENERATE_SERIES(0, "
                + (SLOTS - 1)
                + ") AS slots (n)",
            database.rule(),
            database.name(),
            String.join(",", layout));
      }
    } catch (SQLException e) {
      if (!ShardDatabase.isDuplicate(e)) {
        throw e;
      }
    }
    return state();
  }

  /** Reads the state, and keeps it so until the connection's local transaction ends. */
  public State hold(Connection connection) throws SQLException {
    return read(connection, READ + " FOR UPDATE", ThreadLocalRandom.current().nextInt(SLOTS))
        .orElseThrow(this::missing);
  }

  /** Returns false, and changes nothing, if the state is not the expected one. */
  public boolean change(State expected, State next) throws SQLException {
    return database.transact(
        connection -> {
          // Changes queue at the first row, so that two cannot each take a part of the rows.
          if (!read(connection, READ + " FOR UPDATE", 0).equals(Optional.of(expected))) {
            return false;
          }
          ShardDatabase.update(
              connection,
              "UPDATE " + TABLE + " SET layout = ?, phase = ?, attempt = ? WHERE rule_name = ?",
              String.join(",", next.layout),
              next.phase.name(),
              next.attempt,
              database.rule());
          return true;
        });
  }

  private Optional<State> read(Connection connection, String sql, int slot) throws SQLException {
    List<List<String>> rows = ShardDatabase.query(connection, sql, database.rule(), slot);
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    List<String> row = rows.get(0);
    if (!row.get(3).equals(database.name())) {
      throw new IllegalArgumentException(
          "the pool of database " + database.name() + " leads to database " + row.get(3));
    }
    return Optional.of(
        new State(
            RuleDefinition.databases(row.get(0)),
            Phase.valueOf(row.get(1)),
            Long.parseLong(row.get(2))));
  }

  private SQLException missing() {
    return new SQLException(
        "database " + database.name() + " has no fence for " + database.rule() + "; save a rule");
  }
}
