package io.entente.sharding.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import org.apache.shardingsphere.mode.repository.standalone.StandalonePersistRepository;
import org.jspecify.annotations.Nullable;

/**
 * Where one ShardingSphere data source keeps its metadata. Its own choice would need H2 and
 * HikariCP, and is one table that every data source in the JVM empties as it starts.
 */
public final class MemoryRepository implements StandalonePersistRepository {
  public static final String TYPE = "ENTENTE";

  private final NavigableMap<String, String> values = new ConcurrentSkipListMap<>();

  @Override
  public String getType() {
    return TYPE;
  }

  @Override
  public String query(String key) {
    return values.getOrDefault(key, "");
  }

  @Override
  public List<String> getChildrenKeys(String key) {
    return below(key).descendingKeySet().stream()
        .map(path -> path.substring(key.length() + 1).split("/", 2)[0])
        .distinct()
        .collect(Collectors.toCollection(ArrayList::new));
  }

  @Override
  public boolean isExisted(String key) {
    return values.containsKey(key) || !below(key).isEmpty();
  }

  @Override
  public void persist(String key, @Nullable String value) {
    values.put(key, value == null ? "" : value);
  }

  @Override
  public void update(String key, String value) {
    persist(key, value);
  }

  @Override
  public void delete(String key) {
    values.remove(key);
    below(key).clear();
  }

  @Override
  public void close() {
    values.clear();
  }

  private NavigableMap<String, String> below(String key) {
    return values.subMap(key + "/", true, key + "/" + Character.MAX_VALUE, true);
  }
}
