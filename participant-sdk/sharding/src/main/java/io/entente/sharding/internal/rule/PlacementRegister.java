package io.entente.sharding.internal.rule;

import io.entente.sharding.internal.Placement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What the databases have been filled by, which a rule must agree with. It is kept in them, since a
 * configuration can be overwritten or rolled back while the rows stay where they are.
 */
public final class PlacementRegister {
  private static final String TABLE = "entente_shard_table";

  private final Map<String, ShardDatabase> databases;
  private final Set<String> functions;

  public PlacementRegister(Map<String, ShardDatabase> databases, Set<String> functions) {
    this.databases = databases;
    this.functions = functions;
  }

  public static void createTable(ShardDatabase database) throws SQLException {
    database.create(
        "CREATE TABLE IF NOT EXISTS "
            + TABLE
            + " (rule_name VARCHAR(255) NOT NULL, table_name VARCHAR(40) NOT NULL,"
            + " placement VARCHAR(8000) NOT NULL, PRIMARY KEY (rule_name, table_name))");
  }

  /** Every table that a rule in use has ever had. They are listed in the first database. */
  public static SortedMap<String, Placement> tables(ShardDatabase first) throws SQLException {
    SortedMap<String, Placement> tables = new TreeMap<>();
    String sql = "SELECT table_name, placement FROM " + TABLE + " WHERE rule_name = ?";
    for (List<String> row : first.transact(c -> ShardDatabase.query(c, sql, first.rule()))) {
      tables.put(Placement.name("table", row.get(0)), Placement.parse(row.get(1)));
    }
    return tables;
  }

  /** Throws an {@link IllegalArgumentException} with the reason if the rule cannot be used. */
  public void check(RuleDefinition rule) throws SQLException {
    rule.databases().forEach(name -> ShardDatabase.named(databases, name));
    checkHistory(rule);
    Optional<WriteFence.State> fence = new WriteFence(first(rule)).find();
    if (fence.isPresent() && !tables(first(rule)).keySet().containsAll(rule.placements.keySet())) {
      requireSettled(fence.get(), rule);
      if (fence.get().attempt() > 0) {
        checkLeftBehind(rule);
      }
    }
    for (Map.Entry<String, Placement> entry : rule.placements.entrySet()) {
      String table = entry.getKey();
      Placement placement = entry.getValue();
      if (!functions.containsAll(placement.functions())) {
        throw wrong(
            table,
            "it needs the functions " + placement.functions() + ", and there are " + functions);
      }
      for (RuleDefinition.ShardLocation shard : rule.shards(table)) {
        checkShard(table, shard, placement);
      }
    }
  }

  /** Checks a rule, and holds every later one to it. */
  public void enter(RuleDefinition rule) throws SQLException {
    check(rule);
    for (String name : rule.databases()) {
      new WriteFence(ShardDatabase.named(databases, name)).erect(rule.databases());
    }
    ShardDatabase first = first(rule);
    Set<String> known = tables(first).keySet();
    for (Map.Entry<String, Placement> entry : rule.placements.entrySet()) {
      try {
        if (!known.contains(entry.getKey())) {
          first.transact(
              connection -> {
                requireSettled(new WriteFence(first).hold(connection), rule);
                return ShardDatabase.update(
                    connection,
                    "INSERT INTO " + TABLE + " (rule_name, table_name, placement) VALUES (?, ?, ?)",
                    first.rule(),
                    entry.getKey(),
                    entry.getValue().text());
              });
        }
      } catch (SQLException e) {
        if (!ShardDatabase.isDuplicate(e)) {
          throw e;
        }
      }
    }
    checkHistory(rule); // Another instance may have entered another rule meanwhile.
  }

  /**
   * A switch would rename a table that came after it had listed them, and leave its rows behind.
   */
  private static void requireSettled(WriteFence.State fence, RuleDefinition rule) {
    if (fence.phase() != WriteFence.Phase.OPEN || !fence.layout().equals(rule.databases())) {
      throw new IllegalArgumentException("no table can be added during a switch; try again");
    }
  }

  /** A growth moves only the tables that are listed here, so a new one may have missed it. */
  private void checkLeftBehind(RuleDefinition rule) throws SQLException {
    Set<String> added = new TreeSet<>(rule.placements.keySet());
    added.removeAll(tables(first(rule)).keySet());
    List<String> layout = rule.databases();
    for (String table : added) {
      for (RuleDefinition.ShardLocation shard : rule.shards(table)) {
        int now = layout.indexOf(shard.database());
        for (int count = 1; count <= now; count++) {
          ShardDatabase old = ShardDatabase.named(databases, layout.get(now % count));
          if (layout.size() % count == 0 && hasRows(old, shard.table())) {
            throw wrong(
                table,
                "%s.%s has rows that a growth has left behind; move them to database %s"
                    .formatted(old.name(), shard.table(), shard.database()));
          }
        }
      }
    }
  }

  private static boolean hasRows(ShardDatabase database, String table) throws SQLException {
    return TableLayout.exists(database, table)
        && !database
            .transact(c -> ShardDatabase.query(c, "SELECT 1 FROM " + table + " LIMIT 1"))
            .isEmpty();
  }

  private void checkHistory(RuleDefinition rule) throws SQLException {
    checkLayout(rule);
    tables(first(rule))
        .forEach(
            (table, before) -> {
              if (!rule.placements.getOrDefault(table, before).text().equals(before.text())) {
                throw wrong(table, "it is placed by " + before.text() + ", which cannot change");
              }
            });
  }

  /** All of the instance's databases are asked, or a rule could start afresh on the unused ones. */
  private void checkLayout(RuleDefinition rule) throws SQLException {
    for (ShardDatabase database : databases.values()) {
      Optional<WriteFence.State> state = new WriteFence(database).find();
      if (state.isEmpty()) {
        continue;
      }
      List<String> layout = state.get().layout();
      if (layout.get(0).equals(database.name()) && !layout.equals(rule.databases())) {
        throw new IllegalArgumentException(
            "databases: the shards are in " + layout + ", and only a growth moves them");
      }
    }
  }

  private void checkShard(String table, RuleDefinition.ShardLocation shard, Placement placement)
      throws SQLException {
    TableLayout shape =
        TableLayout.of(ShardDatabase.named(databases, shard.database()), shard.table());
    for (String column : placement.isHinted() ? List.<String>of() : placement.columns()) {
      if (shape.columns().stream().noneMatch(each -> each.name().equalsIgnoreCase(column))) {
        throw wrong(table, shard.database() + "." + shard.table() + " has no column " + column);
      }
    }
  }

  private ShardDatabase first(RuleDefinition rule) {
    return ShardDatabase.named(databases, rule.databases().get(0));
  }

  private static IllegalArgumentException wrong(String table, String why) {
    return new IllegalArgumentException("table." + table + ": " + why);
  }
}
