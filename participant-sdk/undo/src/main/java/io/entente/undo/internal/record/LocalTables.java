package io.entente.undo.internal.record;

import io.entente.undo.internal.schema.Catalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What names mean to one local transaction, and the descriptions that it holds for its writes. */
final class LocalTables {
  private final Catalog catalog;
  private final Supplier<Connection> connection;
  private final Map<String, Catalog.Found> found = new HashMap<>();
  private final Map<String, Catalog.Held> held = new HashMap<>();

  /** The tables that may have got a child while it wrote them. */
  private final List<Catalog.Found> unchecked = new ArrayList<>(0);

  /** Asks for the connection only when it has to read. */
  LocalTables(Catalog catalog, Supplier<Connection> connection) {
    this.catalog = catalog;
    this.connection = connection;
  }

  /** This must come before the database lets go of the tables. */
  void forget() {
    found.clear();
    held.values().forEach(table -> table.release().run());
    held.clear();
  }

  void checkAtCommit(Catalog.Found table) {
    if (!unchecked.contains(table)) {
      unchecked.add(table);
    }
  }

  /** Throws if a foreign key that it did not know of may have changed rows that have no images. */
  void checkBeforeCommit() throws SQLException {
    for (Catalog.Found table : unchecked) {
      if (!catalog.isUnchanged(connection.get(), table)) {
        throw new Contention(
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
  Catalog.Found find(String name) throws SQLException {
    Catalog.Found table = found.get(name);
    if (table == null) {
      table = catalog.find(connection.get(), name);
      found.put(name, table);
    }
    return table;
  }

  /** Finds a table to write. */
  Catalog.Found hold(String name) throws SQLException {
    Catalog.Held table = held.get(name);
    return table != null ? table.found() : keep(name, ask(name));
  }

  /** The same for a table that it has used as if the guess were right. */
  Catalog.Found hold(String name, Catalog.Guess guess) throws SQLException {
    return keep(name, guess.joinOrAsk(() -> ask(name)));
  }

  private Catalog.Held ask(String name) throws SQLException {
    return catalog.hold(connection.get(), name, find(name).seen());
  }

  Catalog.Found keep(String name, Catalog.Held table) {
    Catalog.Held earlier = held.put(name, table);
    if (earlier != null) {
      earlier.release().run();
    }
    found.put(name, table.found());
    return table.found();
  }
}
