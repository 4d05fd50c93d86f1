package io.entente.undo.internal.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.protocol.internal.Json;
import io.entente.undo.internal.schema.UndoDialect;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The images in the barrier's table. They are the answer in their branch's row, so one insert
 * stores them and meets the fence of a Cancel, and the barrier's purge takes any that are left.
 */
public final class ImageTable {
  private static final String KEY = "began = ? AND xid = ? AND branch = ?";

  private final UndoDialect dialect;
  private final String table;
  private final String insert;
  private final boolean postgresql;
  private final ImageCodec images = new ImageCodec();

  /** A branch's row. */
  public record Place(long began, String xid, String branch) {}

  /** Finds the tables once, since a user's connection may move to another schema. */
  public ImageTable(Connection connection, UndoDialect dialect) throws SQLException {
    this.dialect = dialect;
    table = dialect.quote(dialect.find(connection, "entente_barrier").name());
    postgresql = dialect.syntax().family() == SqlSyntax.Family.POSTGRESQL;
    insert =
        "INSERT INTO "
            + table
            + " (began, xid, branch, answer, state) VALUES (?, ?, ?, ?, (SELECT 'TRIED' FROM "
            + dialect.quote(dialect.find(connection, "entente_barrier_store").name())
            + " WHERE id = 1 AND horizon <= ?))"
            + (postgresql ? "; COMMIT" : ""); // It saves a round trip.
  }

  /**
   * Inserts a branch's row, after which its local transaction must commit at once. That fails if a
   * Cancel has come first, and below the purge horizon, where the state would be NULL.
   */
  public void store(Connection connection, Place place, List<TableImages> changes)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(insert)) {
      bind(statement, 0, place);
      byte[] encoded = images.encode(changes);
      if (encoded.length > dialect.maxImageBytes()) {
        throw new SQLException(
            "the images of this local transaction have "
                + encoded.length
                + " bytes, and the database takes "
                + dialect.maxImageBytes()
                + " at once, so it has been rolled back; write less in one local transaction, or on"
                + " MySQL raise max_allowed_packet",
            "54000");
      }
      statement.setBytes(4, encoded);
      statement.setLong(5, place.began);
      statement.execute();
    } catch (IOException e) {
      throw new SQLException(e);
    }
  }

  /** Its name in a statement. */
  public String table() {
    return table;
  }

  List<TableImages> read(Json answer) throws IOException {
    return images.decode(answer.bytes());
  }

  /**
   * Marks branches as confirmed, and drops their images. It must be the first in its local
   * transaction.
   */
  void drop(Connection connection, List<Place> places) throws SQLException {
    String update =
        "UPDATE " + table + " SET state = 'CONFIRMED', answer = NULL WHERE state = 'TRIED' AND ";
    if (postgresql) {
      // By their addresses, since a join could be planned as a scan of the whole table.
      SqlBuilder.of(
              update
                  + "ctid = ANY (ARRAY(SELECT (SELECT ctid FROM "
                  + table
                  + " WHERE began = b AND xid = x AND branch = n) FROM unnest(")
          .add(
              "?, ",
              (statement, index) ->
                  statement.setObject(index, places.stream().mapToLong(Place::began).toArray()))
          .add(
              "?, ",
              (statement, index) ->
                  statement.setObject(
                      index, places.stream().map(Place::xid).toArray(String[]::new)))
          .add(
              "?) p (b, x, n)))",
              (statement, index) ->
                  statement.setObject(
                      index, places.stream().map(Place::branch).toArray(String[]::new)))
          .update(connection);
      return;
    }
    if (dialect.syntax().family() == SqlSyntax.Family.MYSQL) {
      // In a small table it may choose a scan, which would lock the gaps that commits insert into.
      SqlBuilder.of("SET TRANSACTION ISOLATION LEVEL READ COMMITTED").update(connection);
    }
    try (PreparedStatement statement =
        connection.prepareStatement(
            update + "(" + String.join(" OR ", Collections.nCopies(places.size(), KEY)) + ")")) {
      for (int i = 0; i < places.size(); i++) {
        bind(statement, 3 * i, places.get(i));
      }
      statement.executeUpdate();
    }
  }

  /** Rewrites the images of the transaction's other branches that have yet to be undone. */
  void amendOthers(Connection connection, Place own, UnaryOperator<TableImages> amendment)
      throws SQLException, IOException {
    Map<String, byte[]> others = new HashMap<>();
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT branch, answer FROM "
                + table
                + " WHERE began = ? AND xid = ? AND branch <> ? AND state = 'TRIED' FOR UPDATE")) {
      bind(query, 0, own);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          others.put(new String(rows.getBytes(1), UTF_8), rows.getBytes(2));
        }
      }
    }
    others.values().removeIf(answer -> answer == null || !ImageCodec.areIn(answer));
    try (PreparedStatement update =
        connection.prepareStatement("UPDATE " + table + " SET answer = ? WHERE " + KEY)) {
      for (Map.Entry<String, byte[]> other : others.entrySet()) {
        update.setBytes(
            1, images.encode(images.decode(other.getValue()).stream().map(amendment).toList()));
        bind(update, 1, new Place(own.began, own.xid, other.getKey()));
        update.executeUpdate();
      }
    }
  }

  private void bind(PreparedStatement statement, int skipped, Place place) throws SQLException {
    statement.setLong(skipped + 1, place.began);
    statement.setObject(skipped + 2, dialect.exact(place.xid));
    statement.setObject(skipped + 3, dialect.exact(place.branch));
  }
}
