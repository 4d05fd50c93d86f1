package io.entente.undo.internal.schema;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.Binding;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** MariaDB, and MySQL, which has no RETURNING. */
final class MySql implements Dialect {
  private static final String WHERE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
  private static final Pattern BYTES =
      Pattern.compile(".*(binary|blob|point|linestring|polygon|geom|vector).*");
  private static final Pattern NUMBER = Pattern.compile("(tiny|small|medium|big)?int|decimal");
  private static final Pattern STRING = Pattern.compile(".*(char|text)|enum|set|json");
  private static final int OUT_OF_RANGE = 1690;
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  private static final int RECORD_CHANGED = 1020;

  private final Syntax syntax;
  private final boolean returning;

  MySql(Connection connection) throws SQLException {
    String mode = Sql.of("SELECT @@sql_mode").query(connection, row -> row.getString(1)).get(0);
    syntax =
        new Syntax(
            Syntax.Family.MYSQL,
            !mode.contains("NO_BACKSLASH_ESCAPES"),
            mode.contains("ANSI_QUOTES"));
    DatabaseMetaData server = connection.getMetaData();
    returning =
        server.getDatabaseProductName().equals("MariaDB")
            && 100 * server.getDatabaseMajorVersion() + server.getDatabaseMinorVersion() >= 1005;
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public Sighting find(Connection connection, String written) throws SQLException {
    return Dialect.describe(connection, written);
  }

  @Override
  public List<Column> columns(Connection connection, Table.Name table) throws SQLException {
    List<String> kind =
        Sql.of(
                "SELECT CONCAT_WS(' ', TABLE_TYPE, ENGINE) FROM information_schema.TABLES" + WHERE,
                table.schema(),
                table.table())
            .query(connection, row -> row.getString(1));
    if (!kind.equals(List.of("BASE TABLE InnoDB"))) {
      throw Refusal.because(table + " is not a plain, lasting InnoDB table");
    }
    return Sql.of(
            "SELECT COLUMN_NAME, COLUMN_TYPE, DATA_TYPE, LOWER(EXTRA), COLLATION_NAME FROM information_schema.COLUMNS"
                + WHERE
                + " ORDER BY ORDINAL_POSITION",
            table.schema(),
            table.table())
        .query(connection, this::column);
  }

  /** Large values are read as they are, since a function's result past the packet limit is NULL. */
  private Column column(ResultSet row) throws SQLException {
    String type = row.getString(3);
    String extra = row.getString(4);
    Form form = Form.TEXT;
    String read = "CAST(%s AS CHAR)";
    String write = "?";
    if (BYTES.matcher(type).matches()) {
      form = Form.BYTES;
      read = "%s";
    } else if (STRING.matcher(type).matches()) {
      read = "%s";
    } else if (NUMBER.matcher(type).matches()) {
      form = Form.NUMBER;
    } else if (type.equals("bit")) {
      form = Form.NUMBER;
      read = "CAST(CAST(%s AS UNSIGNED) AS CHAR)";
    } else if (type.equals("float") || type.equals("double")) {
      read = "CAST(%s + 0e0 AS CHAR)"; // A FLOAT's own text has only six digits.
      write = "(? + 0e0)";
    } else if (type.equals("timestamp")) {
      form = Form.NUMBER;
      read = "CAST(UNIX_TIMESTAMP(%s) AS CHAR)";
      write = "REPLACE(FROM_UNIXTIME(?), '1970-01-01 00:00:00', '0000-00-00 00:00:00')";
    }
    return new Column(
        row.getString(1),
        quote(row.getString(1)),
        row.getString(2),
        form,
        read,
        write,
        Column.traits(
            Map.of(
                Column.Trait.COMPUTED,
                extra.matches(".*(virtual|stored|persistent).*"),
                Column.Trait.ON_UPDATE,
                extra.contains("on update"),
                Column.Trait.SERIAL,
                extra.contains("auto_increment"),
                Column.Trait.CASELESS,
                String.valueOf(row.getString(5)).endsWith("_ci"),
                Column.Trait.INVISIBLE,
                extra.contains("invisible"))));
  }

  @Override
  public List<Routine> triggers(Connection connection, Table.Name table) throws SQLException {
    return Sql.of(
            "SELECT TRIGGER_NAME, ACTION_STATEMENT FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?",
            table.schema(),
            table.table())
        .query(connection, row -> new Routine(row.getString(1), row.getString(2)));
  }

  @Override
  public List<Routine> functions(Connection connection) throws SQLException {
    return Sql.of(
            "SELECT ROUTINE_NAME, ROUTINE_DEFINITION FROM information_schema.ROUTINES WHERE ROUTINE_TYPE = 'FUNCTION' AND ROUTINE_SCHEMA <> 'sys'")
        .query(connection, row -> new Routine(row.getString(1), row.getString(2)));
  }

  @Override
  public boolean returnsRows(Shape write) {
    return returning && !(write instanceof Shape.Modify modify && !modify.deletes());
  }

  @Override
  public String generatedKeys(Table table) {
    return table.columns().stream()
        .filter(column -> column.is(Column.Trait.SERIAL))
        .map(column -> column.quoted() + " AS insert_id")
        .collect(Collectors.joining());
  }

  @Override
  public Sql guard(
      Sql head,
      Shape.Upsert upsert,
      List<? extends @Nullable Binding> values,
      String anyKey,
      Sql imaged)
      throws SQLException {
    return head.add(anyKey + " = IF(")
        .add(imaged)
        .add(" OR EXP(1000 + LENGTH(" + anyKey + ")) > 0, " + anyKey + ", " + anyKey + "),")
        .add(upsert.action(), values);
  }

  @Override
  public boolean isGuard(SQLException error) {
    return error.getErrorCode() == OUT_OF_RANGE
        && Text.cause(error).replace("((", "(").contains("exp(1000");
  }

  @Override
  public String overriding() {
    return "";
  }

  /** In a zone with summer time, one hour a year has no way back from its text. */
  @Override
  public Reset prepareUndo(Connection connection, Table table, List<String> settings)
      throws SQLException {
    List<String> before =
        Sql.of("SELECT @@sql_mode, @@time_zone")
            .query(connection, row -> List.of(row.getString(1), row.getString(2)))
            .get(0);
    boolean zoned =
        table.columns().stream().anyMatch(column -> column.type().startsWith("timestamp"));
    String set = "SET sql_mode = ?, time_zone = ?";
    Sql.of(set, before.get(0) + ",NO_AUTO_VALUE_ON_ZERO", zoned ? "+00:00" : before.get(1))
        .update(connection);
    return () -> Sql.of(set, before.get(0), before.get(1)).update(connection);
  }

  @Override
  public boolean hasRolledBack(SQLException error) {
    return Dialect.super.hasRolledBack(error)
        || error.getErrorCode() == LOCK_WAIT_TIMEOUT
        || error.getErrorCode() == RECORD_CHANGED;
  }
}
