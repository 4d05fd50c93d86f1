package io.entente.sharding.internal.growth;

import io.entente.sharding.internal.rule.PlacementRegister;
import io.entente.sharding.internal.rule.RuleDefinition;
import io.entente.sharding.internal.rule.ShardDatabase;
import io.entente.sharding.internal.rule.WriteFence;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A growth from one list of databases to a longer one, as the input of its job's tasks. Shards move
 * only from the old databases to the new ones, so none ever comes back to where it has been.
 */
public record GrowthPlan(List<String> from, List<String> to) {

  /** A shard that moves. */
  public record Part(String table, String from, String to) {
    ShardCopier mover(Map<String, ShardDatabase> databases) throws SQLException {
      return new ShardCopier(
          ShardDatabase.named(databases, from), ShardDatabase.named(databases, to), table);
    }

    /** Copies it while it is in use, up to the moment when a switch pauses the new database. */
    public ShardCopier.Count copy(Map<String, ShardDatabase> databases, Runnable heartbeat)
        throws SQLException {
      return mover(databases)
          .reconcile(
              fence -> fence.phase() == WriteFence.Phase.OPEN && !fence.layout().contains(to),
              heartbeat);
    }
  }

  public GrowthPlan {
    from = RuleDefinition.databases(String.join(",", from));
    to = RuleDefinition.databases(String.join(",", to));
    if (to.size() <= from.size()
        || to.size() % from.size() != 0
        || !to.subList(0, from.size()).equals(from)) {
      throw new IllegalArgumentException(
          to + " must begin with " + from + ", and have two or more times as many databases");
    }
  }

  public List<Part> parts(Map<String, ShardDatabase> databases) throws SQLException {
    List<Part> parts = new ArrayList<>();
    PlacementRegister.tables(ShardDatabase.named(databases, from.get(0)))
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
  public void prepare(Map<String, ShardDatabase> databases) throws SQLException {
    for (String name : to.subList(from.size(), to.size())) {
      new WriteFence(ShardDatabase.named(databases, name)).erect(from);
    }
  }
}
