package io.entente.undo.internal.image;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Dialect;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One Cancel: restores a branch's rows, last change first, in the barrier's local transaction. */
public final class Undo {
  private final Connection connection;
  private final Dialect dialect;
  private final Catalog catalog;
  private final Shelf shelf;
  private final Invocation call;
  private final Map<Table.Name, Table> tables = new HashMap<>();
  private final Drift drift = new Drift();

  /** The rows that stay as they are. */
  private final Conflicts left = new Conflicts();

  /** The changes from outside that it has written over, on an operator's word. */
  private final Conflicts overwritten = new Conflicts();

  public Undo(
      Connection connection, Dialect dialect, Catalog catalog, Shelf shelf, Invocation call) {
    this.connection = connection;
    this.dialect = dialect;
    this.catalog = catalog;
    this.shelf = shelf;
    this.call = call;
  }

  /**
   * Any answer but "done" must roll the local transaction back. Constraints that can be deferred
   * are, since the writes may have needed that. If one then fails, a second pass shows at which
   * row.
   */
  public Answer run(Json images) throws SQLException, IOException {
    if (dialect.syntax().family() != Syntax.Family.POSTGRESQL) {
      return restore(images);
    }
    Savepoint start = connection.setSavepoint();
    Sql.of("SET CONSTRAINTS ALL DEFERRED").update(connection);
    Answer answer = restore(images);
    Sql check = Sql.of("SET CONSTRAINTS ALL IMMEDIATE");
    try {
      check.update(connection);
      return answer;
    } catch (SQLException e) {
      connection.rollback(start);
      check.update(connection);
      return new Undo(connection, dialect, catalog, shelf, call).restore(images);
    }
  }

  private Answer restore(Json images) throws SQLException, IOException {
    Invocation.Ruling ruling = call.ruling();
    boolean overwrites = ruling != null && ruling.restore();
    List<Change> changes = shelf.read(images);
    for (int i = changes.size() - 1; i >= 0; i--) {
      Change change = changes.get(i);
      Table table = table(change.layout().name());
      try (Dialect.Reset reset =
          dialect.prepareUndo(connection, table, change.layout().settings())) {
        new Restoration(
                new Access(connection, dialect, table, 0), drift.applyTo(change), drift, left)
            .run(overwrites ? overwritten : null);
      }
    }
    if (ruling != null && !overwritten.isEmpty() && !overwritten.areAsShown(ruling.conflict())) {
      return overwritten.answer();
    } else if (!left.isEmpty() && (ruling == null || overwrites)) {
      return left.answer();
    }
    if (!drift.isEmpty()) {
      shelf.amendOthers(
          connection, new Shelf.Place(call.began(), call.xid(), call.branch()), drift::applyTo);
    }
    return Answer.done(Json.NULL); // It takes the place of the images.
  }

  private Table table(Table.Name name) throws SQLException {
    Table table = tables.get(name);
    if (table == null) {
      table = catalog.find(connection, dialect.quote(name), false).table();
      tables.put(name, table);
    }
    return table;
  }
}
