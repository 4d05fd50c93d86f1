package io.entente.sharding.internal.rule;

import io.entente.sharding.internal.Placement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A parsed sharding rule: its databases and each table's placement. {@code ShardingRule} is its
 * public face.
 */
public final class RuleDefinition {
  public static final String DATABASES = "databases";
  public static final String TABLE = "table.";

  private final List<String> databases;
  public final SortedMap<String, Placement> placements;

  /** One physical table, and the name of its database. */
  public record ShardLocation(String database, String table) {}

  private RuleDefinition(List<String> databases, SortedMap<String, Placement> placements) {
    this.databases = databases;
    this.placements = placements;
  }

  public static RuleDefinition parse(Map<String, String> values) {
    List<String> databases = List.of();
    SortedMap<String, Placement> placements = new TreeMap<>();
    for (Map.Entry<String, String> entry : new TreeMap<>(values).entrySet()) {
      String key = entry.getKey();
      try {
        if (key.equals(DATABASES)) {
          databases = databases(entry.getValue());
        } else if (key.startsWith(TABLE)) {
          placements.put(
              Placement.name("table", key.substring(TABLE.length())),
              Placement.parse(entry.getValue()));
        } else {
          throw new IllegalArgumentException("a key must be \"databases\" or \"table.NAME\"");
        }
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(key + ": " + e.getMessage(), e);
      }
    }
    if (databases.isEmpty() || placements.isEmpty()) {
      throw new IllegalArgumentException("a rule needs \"databases\" and a \"table.NAME\"");
    }
    return new RuleDefinition(databases, placements);
  }

  public static List<String> databases(String text) {
    List<String> names =
        Stream.of(text.split(",", -1))
            .map(name -> Placement.name("database", name.strip()))
            .toList();
    if (Set.copyOf(names).size() < names.size()) {
      throw new IllegalArgumentException("a database is named twice");
    }
    return names;
  }

  public List<String> databases() {
    return databases;
  }

  public List<ShardLocation> shards(String table) {
    Placement placement = placements.get(table);
    if (placement == null) {
      throw new IllegalArgumentException("the rule has no table \"" + table + "\"");
    }
    return shards(table, placement, databases);
  }

  public static List<ShardLocation> shards(
      String table, Placement placement, List<String> databases) {
    return IntStream.range(0, placement.shards())
        .mapToObj(n -> new ShardLocation(databases.get(n % databases.size()), table + "_" + n))
        .toList();
  }

  public Map<String, String> values() {
    Map<String, String> values = new TreeMap<>();
    values.put(DATABASES, String.join(", ", databases));
    placements.forEach((table, placement) -> values.put(TABLE + table, placement.text()));
    return Collections.unmodifiableMap(values);
  }
}
