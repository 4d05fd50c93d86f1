package io.entente.undo.internal.schema;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** MySQL, which has no RETURNING, and MariaDB. */
final class MySqlDialect implements UndoDialect {
  private static final String UNIQUE_KEYS =
      """
      SELECT INDEX_NAME, INDEX_NAME = 'PRIMARY', FALSE, COLUMN_NAME, %s, SUB_PART FROM information_schema.STATISTICS
      WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND NON_UNIQUE = 0 ORDER BY INDEX_NAME, SEQ_IN_INDEX\
      """;
  private static final String FOREIGN_KEYS =
      """
      SELECT k.CONSTRAINT_NAME, k.TABLE_SCHEMA, k.TABLE_NAME, COLUMN_NAME, REFERENCED_COLUMN_NAME, DELETE_RULE, UPDATE_RULE, FALSE
      FROM information_schema.KEY_COLUMN_USAGE k JOIN information_schema.REFERENTIAL_CONSTRAINTS r
        ON r.CONSTRAINT_SCHEMA = k.CONSTRAINT_SCHEMA AND r.CONSTRAINT_NAME = k.CONSTRAINT_NAME AND r.TABLE_NAME = k.TABLE_NAME
      WHERE REFERENCED_TABLE_SCHEMA = ? AND k.REFERENCED_TABLE_NAME = ? ORDER BY 2, 3, 1, ORDINAL_POSITION\
      """;
  private static final String TRIGGERS =
      " FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?";
  private static final String VIEW_USAGE =
      """
      SELECT TABLE_NAME, CONCAT('`', SPECIFIC_NAME, '`(') FROM information_schema.VIEW_ROUTINE_USAGE WHERE TABLE_SCHEMA <> 'sys'
      UNION ALL SELECT VIEW_NAME, TABLE_NAME FROM information_schema.VIEW_TABLE_USAGE WHERE VIEW_SCHEMA <> 'sys'\
      """;
  private static final Pattern GRANT =
      Pattern.compile(
          "(GRANT|REVOKE) (.*\\b(?:ALL PRIVILEGES|TRIGGER)\\b.*?) ON (\\*|[`\"](.*)[`\"])\\.\\*"
              + " .*");
  private static final Pattern STRICT_MODE =
      Pattern.compile("STRICT_.*|NO_ZERO_.*|TRADITIONAL|ERROR_FOR_.*|EMPTY_STRING_IS_NULL|ORACLE");

  private static final int RECORD_CHANGED = 1020;
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  private static final int ROUTINE_DENIED = 1370;

  /**
   * A full disk or table, no memory, a server that stops or only reads, a lock, and a time limit.
   */
  private static final Set<Integer> TRANSIENT =
      Set.of(1021, 1037, 1041, 1053, 1114, 1290, 1317, 1412, 1836, 1927, 1969, 3024, 3572);

  private final SqlSyntax syntax;
  private final boolean mariadb;
  private final long maxPacket;
  private final boolean rewritesBatches;

  private record Server(String mode, String version, long maxPacket) {}

  MySqlDialect(Connection connection) throws SQLException {
    Server server =
        SqlBuilder.of("SELECT @@sql_mode, @@version, @@max_allowed_packet")
            .query(
                connection, row -> new Server(row.getString(1), row.getString(2), row.getLong(3)))
            .get(0);
    mariadb = server.version.contains("MariaDB");
    syntax =
        new SqlSyntax(
            SqlSyntax.Family.MYSQL,
            !server.mode.contains("NO_BACKSLASH_ESCAPES"),
            server.mode.contains("ANSI_QUOTES"),
            !mariadb,
            allowsSeveral(connection));
    maxPacket = server.maxPacket;
    rewritesBatches =
        connection
            .getMetaData()
            .getURL()
            .toLowerCase(Locale.ROOT)
            .contains("rewritebatchedstatements=true");
  }

  /** Running them one by one must not open a way for an injection that the driver keeps shut. */
  private static boolean allowsSeveral(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("DO 0; DO 0");
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  @Override
  public SqlSyntax syntax() {
    return syntax;
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public TableLookup find(Connection connection, String written) throws SQLException {
    return UndoDialect.describe(connection, written);
  }

  @Override
  public String stamp(String qualifier) {
    return "DATABASE()";
  }

  /**
   * MariaDB opens every table of the schemas that it is asked about. MySQL's index begins with the
   * catalog.
   */
  @Override
  public String dependents(Connection connection, Table.Name table) throws SQLException {
    return SqlBuilder.of(
            "SELECT CONCAT(TRIGGER_NAME, CREATED)"
                + TRIGGERS
                + " UNION ALL SELECT CONCAT(CONSTRAINT_NAME, DELETE_RULE, UPDATE_RULE) FROM"
                + " information_schema.REFERENTIAL_CONSTRAINTS WHERE "
                + (mariadb ? "" : "UNIQUE_CONSTRAINT_CATALOG = 'def' AND UNIQUE_")
                + "CONSTRAINT_SCHEMA = ? AND REFERENCED_TABLE_NAME = ?",
            table.schema(),
            table.table(),
            table.schema(),
            table.table())
        .query(connection, row -> row.getString(1))
        .toString();
  }

  /** MariaDB does so when foreign_key_checks is off. */
  @Override
  public boolean addsChildrenWithoutLock() {
    return mariadb;
  }

  @Override
  public boolean isTemporary(Connection connection, Table.Name table) throws SQLException {
    return kind(connection, table).isEmpty()
        && SqlBuilder.of("SHOW CREATE TABLE " + quote(table))
            .query(connection, row -> row.getString(2))
            .get(0)
            .startsWith("CREATE TEMPORARY");
  }

  private static String kind(Connection connection, Table.Name table) throws SQLException {
    return String.join(
        "",
        SqlBuilder.of(
                "SELECT CONCAT_WS(' ', TABLE_TYPE, ENGINE) FROM information_schema.TABLES WHERE"
                    + " TABLE_SCHEMA = ? AND TABLE_NAME = ? AND TABLE_TYPE <> 'TEMPORARY'",
                table.schema(),
                table.table())
            .query(connection, row -> row.getString(1)));
  }

  @Override
  public void requireRestorable(Connection connection, Table.Name table) throws SQLException {
    if (!kind(connection, table).equals("BASE TABLE InnoDB")) {
      throw SqlRefusals.because(table + " is not a plain, lasting InnoDB table");
    }
  }

  /** A grant on the whole schema also shows the foreign keys of its other tables. */
  @Override
  public void requireVisibleTriggers(Connection connection, Table.Name table) throws SQLException {
    Set<String> verbs = new HashSet<>();
    for (String line : SqlBuilder.of("SHOW GRANTS").query(connection, row -> row.getString(1))) {
      Matcher grant = GRANT.matcher(line);
      if (grant.matches()
          && (grant.group(4) == null
              || SqlBuilder.of(
                      "SELECT CAST(? AS BINARY) LIKE CAST(? AS BINARY) ESCAPE '|'",
                      table.schema(),
                      grant.group(4).replace('\\', '|'))
                  .query(connection, row -> row.getBoolean(1))
                  .get(0))) {
        verbs.add(grant.group(1));
      }
    }
    if (!verbs.equals(Set.of("GRANT"))) {
      throw SqlRefusals.because(
          "the account cannot see whether "
              + table
              + " has triggers, whose writes would not be undone; run GRANT TRIGGER ON "
              + Text.printable(quote(table.schema()))
              + ".* for it and reconnect, or if there are none, say so with"
              + " JdbcUndoLog.assumingNoTriggers or entente.undo.assume-no-triggers");
    }
  }

  @Override
  public boolean isHiddenFunction(Connection connection, String name) throws SQLException {
    // The server tells a built-in function by its complaint about the arguments.
    try {
      SqlBuilder.of("SELECT " + name + "() FROM DUAL WHERE FALSE").query(connection, row -> true);
      return false;
    } catch (SQLException e) {
      if (isTransient(e)) {
        throw e;
      }
      return e.getErrorCode() == ROUTINE_DENIED
          && !name.matches("(?i)date(time)?|time(stamp)?|bit|enum|until|text");
    }
  }

  @Override
  public List<Column> columns(Connection connection, Table.Name table) throws SQLException {
    return SqlBuilder.of(MySqlColumns.QUERY, table.schema(), table.table())
        .query(connection, new MySqlColumns(this, mariadb)::read);
  }

  @Override
  public SqlBuilder uniqueKeys(Table.Name table) {
    return SqlBuilder.of(
        UNIQUE_KEYS.formatted(
            mariadb
                ? "NULL"
                : "REPLACE(EXPRESSION, CHAR(92, 39 USING utf8mb4), CHAR(39 USING utf8mb4))"),
        table.schema(),
        table.table());
  }

  @Override
  public SqlBuilder foreignKeys(Table.Name table) {
    return SqlBuilder.of(FOREIGN_KEYS, table.schema(), table.table());
  }

  @Override
  public List<Routine> triggers(Connection connection, Table.Name table) throws SQLException {
    return UndoDialect.routines(
        connection,
        SqlBuilder.of(
            "SELECT TRIGGER_NAME, ACTION_STATEMENT" + TRIGGERS, table.schema(), table.table()));
  }

  @Override
  public List<Routine> functions(Connection connection) throws SQLException {
    return UndoDialect.routines(
        connection,
        SqlBuilder.of(
            "SELECT ROUTINE_NAME, ROUTINE_DEFINITION FROM information_schema.ROUTINES WHERE"
                + " ROUTINE_TYPE = 'FUNCTION' AND ROUTINE_SCHEMA <> 'sys'"));
  }

  @Override
  public List<Routine> callers(Connection connection) throws SQLException {
    return UndoDialect.routines(
        connection,
        SqlBuilder.of(
            mariadb
                ? "SELECT TABLE_NAME, VIEW_DEFINITION FROM information_schema.VIEWS WHERE"
                    + " TABLE_SCHEMA <> 'sys'"
                : VIEW_USAGE));
  }

  @Override
  public String hex(Column column, String value) {
    return "LOWER(HEX(" + value + "))";
  }

  @Override
  public String concat(List<String> parts) {
    return "CONCAT(" + String.join(", ", parts) + ")";
  }

  @Override
  public String sha256(String text) {
    return "SHA2(" + text + ", 256)";
  }

  @Override
  public String joinLock(List<String> written, List<String> read) {
    return mariadb
        ? " FOR UPDATE"
        : " FOR UPDATE OF "
            + String.join(", ", written)
            + (read.isEmpty() ? "" : " FOR SHARE OF " + String.join(", ", read));
  }

  @Override
  public boolean returnsRows(StatementShape write) {
    return mariadb
        && !(write instanceof StatementShape.Modify modify
            && (!modify.deletes() || modify.join() != null));
  }

  @Override
  public String generatedKeys(Table table) {
    return table.columns().stream()
        .filter(column -> column.is(Column.Trait.SERIAL))
        .map(column -> column.quoted() + " AS insert_id")
        .collect(Collectors.joining());
  }

  @Override
  public boolean rewritesBatches() {
    return rewritesBatches;
  }

  @Override
  public String overriding() {
    return "";
  }

  /**
   * Old values may be ones that today's mode refuses, and each row is read back in any case. In a
   * zone with summer time, one hour a year has no way back from its text. A time limit that is
   * meant for requests would fail a large undo each time.
   */
  @Override
  public UndoSession undoSession(Connection connection) throws SQLException {
    String limit = mariadb ? "max_statement_time" : "max_execution_time";
    List<String> before =
        SqlBuilder.of("SELECT @@sql_mode, @@time_zone, @@" + limit)
            .query(
                connection,
                row ->
                    List.of(
                        row.getString(1), row.getString(2), row.getBigDecimal(3).toPlainString()))
            .get(0);
    String lenient =
        Stream.concat(
                Stream.of(before.get(0).split(",", -1))
                    .filter(mode -> !mode.isEmpty() && !STRICT_MODE.matcher(mode).matches()),
                Stream.of("NO_AUTO_VALUE_ON_ZERO", "ALLOW_INVALID_DATES"))
            .collect(Collectors.joining(","));
    return new UndoSession() {
      private List<String> current = before;

      @Override
      public void prepare(Table table, List<String> settings) throws SQLException {
        boolean zoned =
            table.columns().stream().anyMatch(column -> column.type().startsWith("timestamp"));
        set(List.of(lenient, zoned ? "+00:00" : before.get(1), "0"));
      }

      @Override
      public void close() throws SQLException {
        set(before);
      }

      private void set(List<String> wanted) throws SQLException {
        if (!wanted.equals(current)) {
          SqlBuilder.of(
                  "SET sql_mode = ?, time_zone = ?, " + limit + " = " + wanted.get(2),
                  wanted.get(0),
                  wanted.get(1))
              .update(connection);
          current = wanted;
        }
      }
    };
  }

  @Override
  public boolean hasRolledBack(SQLException error) {
    return UndoDialect.super.hasRolledBack(error)
        || error.getErrorCode() == LOCK_WAIT_TIMEOUT
        || error.getErrorCode() == RECORD_CHANGED;
  }

  /** Many errors in the data have the general state HY000. Those of the driver have no number. */
  @Override
  public boolean hasRefused(SQLException error) {
    return UndoDialect.super.hasRefused(error)
        || (error.getErrorCode() >= 1000 && !isTransient(error));
  }

  @Override
  public boolean isTransient(SQLException error) {
    // MariaDB's driver calls every HY000 transient.
    return TRANSIENT.contains(error.getErrorCode())
        || hasRolledBack(error)
        || (!("HY000".equals(error.getSQLState()) && error.getErrorCode() >= 1000)
            && UndoDialect.super.isTransient(error));
  }

  /** A driver may send each byte as two digits. */
  @Override
  public long maxImageBytes() {
    return maxPacket / 2 - 4096;
  }
}
