package io.entente.sharding;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A growth from one list of databases to a longer one, as the input of its job's tasks. Shards move
 * only from the old databases to the new ones, so none ever comes back to where it has been.
 */
record Move(List<String> from, List<String> to) {

  /** A shard that moves. */
  record Part(String table, String from, String to) {
    Mover mover(Map<String, Database> databases) throws SQLException {
      return new Mover(Database.named(databases, from), Database.named(databases, to), table);
    }

    /** Copies it while it is in use, up to the moment when a switch pauses the new database. */
    Mover.Count copy(Map<String, Database> databases, Runnable heartbeat) throws SQLException {
      return mover(databases)
          .reconcile(
              fence -> fence.phase() == Fence.Phase.OPEN && !fence.layout().contains(to),
              heartbeat);
    }
  }

  Move {
    from = RuleDefinition.databases(String.join(",", from));
    to = RuleDefinition.databases(String.join(",", to));
    if (to.size() <= from.size()
        || to.size() % from.size() != 0
        || !to.subList(0, from.size()).equals(from)) {
      throw new IllegalArgumentException(
          to + " must begin with " + from + ", and have two or more times as many databases");
    }
  }

  List<Part> parts(Map<String, Database> databases) throws SQLException {
    List<Part> parts = new ArrayList<>();
    Register.tables(Database.named(databases, from.get(0)))
        .forEach(
            (table, placement) -> {
              for (RuleDefinition.ShardLocation shard :
                  RuleDefinition.shards(table, placement, to)) {
                String old = from.get(to.indexOf(shard.database()) % from.size());
                if (!old.equals(shard.database())) {
                  parts.add(new Part(shard.table(), old, shard.database()));
                }
              }
            });
    return parts;
  }

  /** Fences the new databases. That fails if one of them is an old one under another name. */
  void prepare(Map<String, Database> databases) throws SQLException {
    for (String name : to.subList(from.size(), to.size())) {
      new Fence(Database.named(databases, name)).erect(from);
    }
  }
}
