package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * What an application's mappings say of its tables, and the database does not. Names may be in any
 * case. Safe for many threads.
 */
public final class OrmMappings {
  private static final Pattern QUOTES = Pattern.compile("[`\"]");

  private final Set<String> ignored = ConcurrentHashMap.newKeySet();
  private final Set<String> ignoredAsWritten = ConcurrentHashMap.newKeySet();
  private final Map<String, String> versions = new ConcurrentHashMap<>();
  private volatile @Nullable OrmMappings more;

  /** Null if it has no undo log and no survey, or is a router that cannot choose a target now. */
  public static @Nullable OrmMappings of(DataSource source) {
    try {
      return source.unwrap(OrmMappings.class);
    } catch (SQLException | RuntimeException e) {
      return null;
    }
  }

  /** Lets the statements on a table of this name, in any schema, run as they are. */
  public void ignore(String table) {
    ignored.add(table.toLowerCase(Locale.ROOT));
  }

  /** The same for the statements that name a table in this way, and not for its namesakes. */
  public void ignoreAsWritten(String name) {
    ignoredAsWritten.add(plain(name));
  }

  /** Names the column that counts for optimistic locking. The table may have its schema. */
  public void addVersion(String table, String column) {
    String name = plain(table);
    int afterCatalog = name.lastIndexOf('.', name.lastIndexOf('.') - 1) + 1;
    versions.put(name.substring(afterCatalog), QUOTES.matcher(column).replaceAll(""));
  }

  public void addAll(OrmMappings others) {
    ignored.addAll(others.ignored);
    ignoredAsWritten.addAll(others.ignoredAsWritten);
    versions.putAll(others.versions);
  }

  /** Also goes by these, with whatever is added to them later. */
  public void follow(OrmMappings others) {
    more = others;
  }

  private static String plain(String name) {
    return QUOTES.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }

  boolean ignores(StatementShape.Target target) {
    OrmMappings others = more;
    return ignored.contains(target.table())
        || (!ignoredAsWritten.isEmpty() && ignoredAsWritten.contains(plain(target.name())))
        || (others != null && others.ignores(target));
  }

  /** A version that is a time needs no care, since the next write takes a new one. */
  public @Nullable String version(Table table) {
    String name = versionName(table.name());
    Column column = name == null ? null : table.column(name);
    return column != null
            && (column.isInteger() || column.type().matches("(?i)(numeric|decimal).*"))
        ? column.name()
        : null;
  }

  private @Nullable String versionName(Table.Name table) {
    String name =
        versions.isEmpty()
            ? null
            : versions.getOrDefault(
                (table.schema() + "." + table.table()).toLowerCase(Locale.ROOT),
                versions.get(table.table().toLowerCase(Locale.ROOT)));
    OrmMappings others = more;
    return name != null || others == null ? name : others.versionName(table);
  }
}
