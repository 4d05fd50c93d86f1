package io.entente.undo.internal.record.local;

import io.entente.undo.internal.schema.TableCache;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What names mean to one local transaction, and the descriptions that it holds for its writes. */
public final class ResolvedTables {
  private final TableCache catalog;
  private final Supplier<Connection> connection;
  private final Map<String, TableCache.Found> found = new HashMap<>();
  private final Map<String, TableCache.Held> held = new HashMap<>();

  /** The tables that may have got a child while it wrote them. */
  private final List<TableCache.Found> unchecked = new ArrayList<>(0);

  /** Asks for the connection only when it has to read. */
  ResolvedTables(TableCache catalog, Supplier<Connection> connection) {
    this.catalog = catalog;
    this.connection = connection;
  }

  /** This must come before the database lets go of the tables. */
  public void forget() {
    found.clear();
    held.values().forEach(table -> table.release().run());
    held.clear();
  }

  public void checkAtCommit(TableCache.Found table) {
    if (!unchecked.contains(table)) {
      unchecked.add(table);
    }
  }

  /** Throws if a foreign key that it did not know of may have changed rows that have no images. */
  void checkBeforeCommit() throws SQLException {
    for (TableCache.Found table : unchecked) {
      if (!catalog.isUnchanged(connection.get(), table)) {
        throw new ContentionException(
            "the foreign keys to " + table.table().name() + " have changed while it was written",
            List.of());
      }
    }
  }

  /** Starts afresh, once the local transaction has ended. */
  void reset() {
    forget();
    unchecked.clear();
  }

  /** Finds a table to read or to lock. */
  public TableCache.Found find(String name) throws SQLException {
    TableCache.Found table = found.get(name);
    if (table == null) {
      table = catalog.find(connection.get(), name);
      found.put(name, table);
    }
    return table;
  }

  /** Finds a table to write. */
  public TableCache.Found hold(String name) throws SQLException {
    TableCache.Held table = held.get(name);
    return table != null ? table.found() : keep(name, ask(name));
  }

  /** The same for a table that it has used as if the guess were right. */
  public TableCache.Found hold(String name, TableCache.Guess guess) throws SQLException {
    return keep(name, guess.joinOrAsk(() -> ask(name)));
  }

  private TableCache.Held ask(String name) throws SQLException {
    return catalog.hold(connection.get(), name, find(name).seen());
  }

  public TableCache.Found keep(String name, TableCache.Held table) {
    TableCache.Held earlier = held.put(name, table);
    if (earlier != null) {
      earlier.release().run();
    }
    found.put(name, table.found());
    return table.found();
  }
}
