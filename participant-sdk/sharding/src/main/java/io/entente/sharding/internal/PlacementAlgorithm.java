package io.entente.sharding.internal;

import com.google.common.collect.Range;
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
 */
public final class PlacementAlgorithm
    implements StandardShardingAlgorithm<Comparable<?>>,
        ComplexKeysShardingAlgorithm<Comparable<?>>,
        HintShardingAlgorithm<Comparable<?>> {
  public static final String TYPE = "ENTENTE";

  private final List<Key> keys;
  private final Map<String, ToLongFunction<String>> custom;

  /** The one that ShardingSphere makes. It can be given only text, so it is then replaced. */
  public PlacementAlgorithm() {
    this(List.of(), Map.of());
  }

  public PlacementAlgorithm(List<Key> keys, Map<String, ToLongFunction<String>> custom) {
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
    return choose(tables, List.of(within(keys.get(0), values.getValueRange())));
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
    Map<String, Range<Comparable<?>>> ranges = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(given.getColumnNameAndShardingValuesMap());
    ranges.putAll(given.getColumnNameAndRangeValuesMap());
    List<IntPredicate> groups = new ArrayList<>();
    for (Key key : keys) {
      Collection<Comparable<?>> listed = values.get(key.column());
      groups.add(listed != null ? among(key, listed) : within(key, ranges.get(key.column())));
    }
    return choose(tables, groups);
  }

  private IntPredicate among(Key key, Collection<Comparable<?>> values) {
    Set<Integer> groups = new HashSet<>();
    values.forEach(value -> groups.add(key.groupOf(value, custom)));
    return groups::contains;
  }

  private IntPredicate within(Key key, @Nullable Range<Comparable<?>> range) {
    if (range == null || !key.ordered()) {
      return group -> true;
    }
    int first = range.hasLowerBound() ? key.groupOf(range.lowerEndpoint(), custom) : 0;
    int last = range.hasUpperBound() ? key.groupOf(range.upperEndpoint(), custom) : key.groups();
    return group -> first <= group && group <= last;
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
