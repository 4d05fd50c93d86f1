package io.entente.sharding.internal.query;

import io.entente.sharding.internal.rule.RuleDefinition;
import io.entente.sharding.internal.rule.ShardDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the databases say of a rule's columns, and of their functions. */
public final class ColumnCatalog {
  /** A collation's kind, given the expressions for its provider and its locale. */
  private static final String ORDER =
      "CASE WHEN pg_catalog.getdatabaseencoding() IN ('UTF8', 'SQL_ASCII', 'LATIN1') AND (%1$s ="
          + " 'b' OR %1$s = 'c' AND lower(%2$s) IN ('c', 'posix', 'c.utf8', 'c.utf-8')) THEN"
          + " 'CODE_POINTS' ELSE 'LINGUISTIC' END";

  private static final String DEFAULT =
      "SELECT "
          + ORDER.formatted("COALESCE(to_jsonb(d) ->> 'datlocprovider', 'c')", "datcollate")
          + " FROM pg_database d WHERE datname = current_database()";
  private static final String COLUMNS =
      "SELECT DISTINCT regexp_replace(relname, '_[0-9]+$', ''), lower(attname),"
          + " COALESCE(b.typname, t.typname), atttypmod,"
          + " CASE WHEN o.oid IS NULL OR collprovider = 'd' THEN ''"
          + " WHEN NOT collisdeterministic THEN 'LOOSE' ELSE "
          + ORDER.formatted("collprovider", "collcollate")
          + " END FROM pg_class c JOIN pg_attribute ON attrelid = c.oid"
          + " JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_type b ON b.oid = t.typbasetype"
          + " LEFT JOIN pg_collation o ON o.oid = attcollation"
          + " WHERE attnum > 0 AND pg_table_is_visible(c.oid) AND relname ~ ?";
  private static final String FUNCTIONS =
      "SELECT DISTINCT lower(proname) AS name, (prokind IN ('a', 'w'))::text FROM pg_proc UNION"
          + " SELECT word, 'false' FROM pg_get_keywords() WHERE catcode <> 'U' OR word IN ('by',"
          + " 'filter')";

  private static final String H2_DEFAULT =
      "SELECT CASE WHEN COUNT(*) = 0 THEN 'JAVA' ELSE 'LOOSE' END FROM INFORMATION_SCHEMA.SETTINGS"
          + " WHERE SETTING_NAME = 'COLLATION' AND SETTING_VALUE <> 'OFF'";
  private static final String H2_COLUMNS =
      "SELECT DISTINCT REGEXP_REPLACE(LOWER(TABLE_NAME), '_[0-9]+$', ''), LOWER(COLUMN_NAME),"
          + " DATA_TYPE, COALESCE(DATETIME_PRECISION, 0), '' FROM INFORMATION_SCHEMA.COLUMNS"
          + " WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND REGEXP_LIKE(LOWER(TABLE_NAME), ?)";
  private static final String H2_FUNCTIONS =
      "SELECT LOWER(ROUTINE_NAME) AS name, CASE WHEN ROUTINE_TYPE = 'AGGREGATE' THEN 'true'"
          + " ELSE 'false' END AS aggregates FROM INFORMATION_SCHEMA.ROUTINES";

  final boolean postgresql;
  private final List<ShardDatabase> databases = new ArrayList<>();
  private final List<Column> columns = new ArrayList<>();
  private final Set<String> enums = new HashSet<>();
  private final Map<String, Boolean> aggregates = new ConcurrentHashMap<>();
  private Collation standard = Collation.JAVA;

  /** How text is compared. Java can do less with each than with the one before it. */
  enum Collation {
    JAVA,
    CODE_POINTS,
    /** Only the same characters are equal, in an order that Java does not know. */
    LINGUISTIC,
    /** Different characters may be equal. */
    LOOSE;

    Collation worse(Collation other) {
      return compareTo(other) < 0 ? other : this;
    }
  }

  record Column(
      String table,
      String name,
      String type,
      ColumnKind kind,
      Collation collation,
      boolean fixedScale) {}

  public ColumnCatalog(RuleDefinition rule, Map<String, ShardDatabase> all) throws SQLException {
    rule.databases().forEach(name -> databases.add(ShardDatabase.named(all, name)));
    postgresql = databases.get(0).postgresql();
    String shards = "^(" + String.join("|", rule.placements.keySet()) + ")_[0-9]+$";
    for (ShardDatabase database : databases) {
      try (Connection connection = database.source().getConnection()) {
        read(connection, shards);
      }
    }
  }

  private void read(Connection connection, String shards) throws SQLException {
    Collation own =
        Collation.valueOf(
            ShardDatabase.query(connection, postgresql ? DEFAULT : H2_DEFAULT).get(0).get(0));
    standard = standard.worse(own);
    if (postgresql) {
      ShardDatabase.query(connection, "SELECT typname FROM pg_type WHERE typtype = 'e'")
          .forEach(row -> enums.add(row.get(0)));
    } else {
      List.of("histogram", "envelope").forEach(builtIn -> aggregates.put(builtIn, true));
    }
    for (List<String> row :
        ShardDatabase.query(connection, postgresql ? COLUMNS : H2_COLUMNS, shards)) {
      int modifier = Integer.parseInt(row.get(3));
      ColumnKind kind = kindOf(row.get(2), modifier < 0 ? Integer.MAX_VALUE : modifier);
      Collation collation = row.get(4).isEmpty() ? own : Collation.valueOf(row.get(4));
      columns.add(new Column(row.get(0), row.get(1), row.get(2), kind, collation, modifier >= 0));
    }
    learn(ShardDatabase.query(connection, postgresql ? FUNCTIONS : H2_FUNCTIONS));
  }

  private void learn(List<List<String>> functions) {
    functions.forEach(
        row -> aggregates.merge(row.get(0), row.get(1).equals("true"), Boolean::logicalOr));
  }

  /** Window functions count too. A name that is new is looked up, since it may be made later. */
  boolean isAggregate(String function) throws SQLException {
    if (postgresql && !aggregates.containsKey(function)) {
      try (Connection connection = databases.get(0).source().getConnection()) {
        learn(
            ShardDatabase.query(
                connection,
                "SELECT lower(proname), (prokind IN ('a', 'w'))::text FROM pg_proc"
                    + " WHERE lower(proname) = ? ORDER BY 2 DESC",
                function));
      }
    }
    return aggregates.getOrDefault(function, false);
  }

  ColumnKind kindOf(String type, int decimals) {
    return enums.contains(type) ? ColumnKind.LABEL : ColumnKind.of(type, decimals);
  }

  /** That of a string which no column has a part in. */
  Collation standard() {
    return standard;
  }

  /** A column is listed again where its shards differ. */
  List<Column> columnsOf(Collection<String> tables) {
    List<String> names = tables.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    return columns.stream().filter(column -> names.contains(column.table)).toList();
  }

  /** The collation of an expression whose value is text, or a worse one. */
  Collation collationOf(String expression, Collection<String> tables) {
    SqlWords tokens = new SqlWords(expression);
    List<String> words = tokens.all();
    int collate = words.indexOf("collate");
    if (collate >= 0) {
      boolean onlyC =
          collate == words.size() - 2
              && Set.of("c", "posix", "ucs_basic").contains(tokens.at(collate + 1));
      return onlyC ? Collation.CODE_POINTS : Collation.LOOSE;
    }
    Collation named =
        columnsOf(tables).stream()
            .filter(column -> words.contains(column.name))
            .map(Column::collation)
            .max(Comparator.naturalOrder())
            .orElse(standard);
    boolean bare = words.size() == 1 || (words.size() == 3 && tokens.at(1).equals("."));
    return bare ? named : named.worse(standard);
  }
}
