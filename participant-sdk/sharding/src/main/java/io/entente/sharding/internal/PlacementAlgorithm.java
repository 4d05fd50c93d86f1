package io.entente.sharding.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.ToLongFunction;
import org.apache.shardingsphere.sharding.api.sharding.complex.ComplexKeysShardingAlgorithm;
import org.apache.shardingsphere.sharding.api.sharding.complex.ComplexKeysShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.hint.HintShardingAlgorithm;
import org.apache.shardingsphere.sharding.api.sharding.hint.HintShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.PreciseShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.RangeShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.StandardShardingAlgorithm;
import org.jspecify.annotations.Nullable;

/**
 * Tells ShardingSphere which shards hold some values. It asks once for each database, with the
 * tables that are there.
 *
 * <p>A range of values is looked for in every shard, since ShardingSphere gives the opposite range
 * for {@code 5 > id} and for {@code NOT BETWEEN}.
 */
public final class PlacementAlgorithm
    implements StandardShardingAlgorithm<Comparable<?>>,
        ComplexKeysShardingAlgorithm<Comparable<?>>,
        HintShardingAlgorithm<Comparable<?>> {
  public static final String TYPE = "ENTENTE";

  private final List<ShardKey> keys;
  private final Map<String, ToLongFunction<String>> custom;

  /** The one that ShardingSphere makes. It can be given only text, so it is then replaced. */
  public PlacementAlgorithm() {
    this(List.of(), Map.of());
  }

  public PlacementAlgorithm(List<ShardKey> keys, Map<String, ToLongFunction<String>> custom) {
    this.keys = keys;
    this.custom = custom;
  }

  @Override
  public String getType() {
    return TYPE;
  }

  @Override
  public @Nullable String doSharding(
      Collection<String> tables, PreciseShardingValue<Comparable<?>> value) {
    IntPredicate group = among(keys.get(0), Collections.singleton(value.getValue()));
    return choose(tables, List.of(group)).stream().findFirst().orElse(null);
  }

  @Override
  public Collection<String> doSharding(
      Collection<String> tables, RangeShardingValue<Comparable<?>> values) {
    return tables;
  }

  @Override
  public Collection<String> doSharding(
      Collection<String> tables, HintShardingValue<Comparable<?>> hint) {
    return choose(tables, List.of(among(keys.get(0), hint.getValues())));
  }

  @Override
  public Collection<String> doSharding(
      Collection<String> tables, ComplexKeysShardingValue<Comparable<?>> given) {
    Map<String, Collection<Comparable<?>>> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(given.getColumnNameAndShardingValuesMap());
    List<IntPredicate> groups = new ArrayList<>();
    for (ShardKey key : keys) {
      Collection<Comparable<?>> listed = values.get(key.column());
      groups.add(listed != null ? among(key, listed) : group -> true);
    }
    return choose(tables, groups);
  }

  private IntPredicate among(ShardKey key, Collection<Comparable<?>> values) {
    Set<Integer> groups = new HashSet<>();
    values.forEach(value -> groups.add(key.groupOf(value, custom)));
    return groups::contains;
  }

  private List<String> choose(Collection<String> tables, List<IntPredicate> groups) {
    return tables.stream().filter(table -> matches(table, groups)).toList();
  }

  private boolean matches(String table, List<IntPredicate> groups) {
    int digits = Integer.parseInt(table.substring(table.lastIndexOf('_') + 1));
    for (int i = 0; i < groups.size(); i++) {
      if (!groups.get(i).test(digits % keys.get(i).groups())) {
        return false;
      }
      digits /= keys.get(i).groups();
    }
    return true;
  }
}
