package io.entente.sharding.internal;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Which shard of a table a row belongs in. The keys' groups are the digits of the shard's number,
 * with the first key's as the lowest.
 *
 * @param functions the names of the custom functions that it needs
 */
public record Placement(List<ShardKey> keys, Set<String> functions) {
  static final int MAX_SHARDS = 1024;

  /** Reads terms joined by "and", or throws an {@link IllegalArgumentException} with the reason. */
  public static Placement parse(String text) {
    ShardKeyParser.check(text.length() <= 4000, "it is longer than 4,000 characters");
    List<ShardKey> keys = new ArrayList<>();
    Set<String> functions = new HashSet<>();
    long shards = 1;
    for (String term : text.strip().split("(?<=\\))\\s+and\\s+", -1)) {
      ShardKey key = ShardKeyParser.parse(term, functions);
      keys.add(key);
      shards *= key.groups();
      ShardKeyParser.check(shards <= MAX_SHARDS, "it has more than " + MAX_SHARDS + " shards");
    }
    Placement placement = new Placement(List.copyOf(keys), Set.copyOf(functions));
    List<String> columns = placement.columns();
    ShardKeyParser.check(keys.size() == 1 || !columns.contains(""), "a hint must stand alone");
    ShardKeyParser.check(Set.copyOf(columns).size() == columns.size(), "it names a column twice");
    return placement;
  }

  /** Returns a name that is safe in SQL and in ShardingSphere's expressions. */
  public static String name(String what, String name) {
    ShardKeyParser.check(
        name.matches("[a-z][a-z0-9_]{0,39}"),
        "the " + what + " \"" + name + "\" must be a letter and up to 39 more of a-z, 0-9 and _");
    return name;
  }

  public int shards() {
    return keys.stream().mapToInt(ShardKey::groups).reduce(1, Math::multiplyExact);
  }

  public List<String> columns() {
    return keys.stream().map(ShardKey::column).toList();
  }

  public boolean isHinted() {
    return keys.get(0).column().isEmpty();
  }

  public String text() {
    return keys.stream().map(ShardKey::text).collect(joining(" and "));
  }
}
