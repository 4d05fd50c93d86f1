package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.Shape;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What an application's mappings say of its tables, and the database does not. Tables go by their
 * names with no schema, in any case. Safe for many threads.
 */
public final class Mappings {
  private final Set<String> ignored = ConcurrentHashMap.newKeySet();
  private final Map<String, String> versions = new ConcurrentHashMap<>();

  /** Lets the statements on a table run as they are. */
  public void ignore(String table) {
    ignored.add(table.toLowerCase(Locale.ROOT));
  }

  /** Names the column of a table that counts for optimistic locking. */
  public void addVersion(String table, String column) {
    versions.put(table.toLowerCase(Locale.ROOT), column);
  }

  public void addAll(Mappings others) {
    ignored.addAll(others.ignored);
    versions.putAll(others.versions);
  }

  boolean ignores(Shape.Target target) {
    return ignored.contains(target.table());
  }

  /** A version that is a time needs no care, since the next write takes a new one. */
  public @Nullable String version(Table table) {
    String name = versions.get(table.name().table().toLowerCase(Locale.ROOT));
    Column column = name == null ? null : table.column(name);
    return column != null
            && (column.isInteger() || column.type().matches("(?i)(numeric|decimal).*"))
        ? column.name()
        : null;
  }
}
