package io.entente.sharding;

import io.entente.sharding.internal.rule.RuleDefinition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which databases there are, and how each table is cut into shards. Shard {@code n} of {@code
 * orders} is the table {@code orders_n}, in the database whose position is {@code n} modulo their
 * count.
 *
 * <pre>{@code
 * ShardingRule.parse(Map.of("databases", "a, b", "table.orders", "modulo(customer, 8)"));
 * }</pre>
 */
public final class ShardingRule {
  final RuleDefinition definition;

  /**
   * One physical table.
   *
   * @param database the name of its database
   * @param table its name there
   */
  public record Shard(String database, String table) {}

  ShardingRule(RuleDefinition definition) {
    this.definition = definition;
  }

  /**
   * Reads a configuration's values, without touching a database.
   *
   * @throws IllegalArgumentException with the key that is wrong, and why
   */
  public static ShardingRule parse(Map<String, String> values) {
    return new ShardingRule(RuleDefinition.parse(values));
  }

  /** The databases, in order. */
  public List<String> databases() {
    return definition.databases();
  }

  /**
   * The physical tables that a table needs, in order.
   *
   * @throws IllegalArgumentException if the rule has no such table
   */
  public List<Shard> shards(String table) {
    return definition.shards(table).stream()
        .map(shard -> new Shard(shard.database(), shard.table()))
        .toList();
  }

  /** The configuration's values for this rule. */
  public Map<String, String> values() {
    return definition.values();
  }

  /** The results of {@link Sharding#rule} are equal until the instance takes up another version. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ShardingRule rule && definition.equals(rule.definition);
  }

  @Override
  public int hashCode() {
    return definition.hashCode();
  }

  @Override
  public String toString() {
    return values().toString();
  }
}
