package io.entente.undo.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.Binding;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** H2, which gives the rows that a statement has written as a table. */
final class H2 implements Dialect {
  private static final String COLUMNS =
      """
      SELECT COLUMN_NAME, DATA_TYPE_SQL(TABLE_SCHEMA, TABLE_NAME, 'TABLE', DTD_IDENTIFIER), IS_GENERATED = 'ALWAYS',
        COLUMN_ON_UPDATE IS NOT NULL, IS_IDENTITY = 'YES', IS_VISIBLE
      FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION""";

  private static final Pattern BYTES =
      Pattern.compile("(BINARY|JAVA_OBJECT|JSON|GEOMETRY).*", Pattern.DOTALL);
  private static final Pattern ARRAY = Pattern.compile("(.*) ARRAY(\\[\\d+])?", Pattern.DOTALL);

  @Override
  public Syntax syntax() {
    return new Syntax(Syntax.Family.H2, false, true);
  }

  @Override
  public Sighting find(Connection connection, String written) throws SQLException {
    return Dialect.describe(connection, written);
  }

  @Override
  public List<Column> columns(Connection connection, Table.Name table) throws SQLException {
    List<String> kind =
        Sql.of(
                "SELECT TABLE_TYPE FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                table.schema(),
                table.table())
            .query(connection, row -> row.getString(1));
    if (!kind.equals(List.of("BASE TABLE"))) {
      throw Refusal.because(table + " is not a plain, lasting table");
    }
    return Sql.of(COLUMNS, table.schema(), table.table())
        .query(connection, row -> column(table, row));
  }

  private Column column(Table.Name table, ResultSet row) throws SQLException {
    String type = row.getString(2);
    Matcher array = ARRAY.matcher(type);
    String element = array.matches() ? array.group(1) : type;
    boolean bytes = BYTES.matcher(element).matches();
    if (element.startsWith("ROW")
        || (array.matches() && (bytes || ARRAY.matcher(element).matches()))) {
      throw Refusal.because(
          "column " + Text.quote(row.getString(1)) + " of " + table + " has the type " + type);
    }
    Form form = array.matches() ? Form.LIST : bytes ? Form.BYTES : Form.TEXT;
    return new Column(
        row.getString(1),
        quote(row.getString(1)),
        type,
        form,
        form == Form.LIST
            ? "CAST(%s AS VARCHAR ARRAY)"
            : bytes ? "CAST(%s AS VARBINARY)" : "CAST(%s AS VARCHAR)",
        "CAST(? AS " + type + ")",
        Column.traits(
            Map.of(
                Column.Trait.COMPUTED,
                row.getBoolean(3),
                Column.Trait.ON_UPDATE,
                row.getBoolean(4),
                Column.Trait.SERIAL,
                row.getBoolean(5),
                Column.Trait.CASELESS,
                type.contains("IGNORECASE"),
                Column.Trait.INVISIBLE,
                !row.getBoolean(6))));
  }

  /** Its triggers and functions are Java, which cannot be read. */
  @Override
  public List<Routine> triggers(Connection connection, Table.Name table) throws SQLException {
    return Sql.of(
            "SELECT TRIGGER_NAME FROM INFORMATION_SCHEMA.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?",
            table.schema(),
            table.table())
        .query(connection, row -> new Routine(row.getString(1), null));
  }

  @Override
  public List<Routine> functions(Connection connection) throws SQLException {
    return Sql.of("SELECT ROUTINE_NAME FROM INFORMATION_SCHEMA.ROUTINES")
        .query(connection, row -> new Routine(row.getString(1), null));
  }

  @Override
  public boolean returnsRows(Shape write) {
    return write instanceof Shape.Insert insert
        ? insert.upsert() == null
        : !((Shape.Modify) write).deletes();
  }

  @Override
  public Sql returning(Sql write, Sql list) {
    return Sql.of("SELECT ").add(list).add(" FROM FINAL TABLE (").add(write).add(")");
  }

  @Override
  public String generatedKeys(Table table) {
    return table.columns().stream()
        .filter(column -> column.is(Column.Trait.SERIAL) || table.key().contains(column))
        .map(Column::quoted)
        .collect(Collectors.joining(", "));
  }

  /** A MERGE has no place for a condition, so this is a query that fails once it has run. */
  @Override
  public Sql guard(
      Sql head,
      Shape.Upsert upsert,
      List<? extends @Nullable Binding> values,
      String anyKey,
      Sql imaged) {
    return Sql.of("SELECT MAX(CASE WHEN ")
        .add(imaged)
        .add(" THEN 0 ELSE 1 / (0 * LENGTH(CAST(" + anyKey + " AS VARCHAR))) END) FROM OLD TABLE (")
        .add(head)
        .add(")");
  }

  @Override
  public boolean isGuard(SQLException error) {
    return "22012".equals(error.getSQLState());
  }

  @Override
  public Reset prepareUndo(Connection connection, Table table, List<String> settings) {
    return () -> {};
  }

  @Override
  public Object exact(String text) {
    return text.getBytes(UTF_8);
  }
}
