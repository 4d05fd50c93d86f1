package io.entente.undo.internal.schema;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** H2, which gives the rows that a statement has written as a table. */
final class H2Dialect implements UndoDialect {
  private static final String COLUMNS =
      """
      SELECT COLUMN_NAME, DATA_TYPE_SQL(TABLE_SCHEMA, TABLE_NAME, 'TABLE', DTD_IDENTIFIER), IS_GENERATED = 'ALWAYS',
        COLUMN_ON_UPDATE IS NOT NULL, IS_IDENTITY = 'YES', IS_VISIBLE, IS_NULLABLE = 'YES'
      FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION\
      """;

  private static final String UNIQUE_KEYS =
      """
      SELECT i.INDEX_NAME, INDEX_TYPE_NAME = 'PRIMARY KEY', FALSE, COLUMN_NAME, NULL, 0
      FROM INFORMATION_SCHEMA.INDEXES i JOIN INFORMATION_SCHEMA.INDEX_COLUMNS c
        ON c.INDEX_SCHEMA = i.INDEX_SCHEMA AND c.INDEX_NAME = i.INDEX_NAME AND c.TABLE_SCHEMA = ? AND c.TABLE_NAME = ?
      WHERE i.TABLE_SCHEMA = ? AND i.TABLE_NAME = ? AND IS_UNIQUE ORDER BY 1, ORDINAL_POSITION\
      """;
  private static final String FOREIGN_KEYS =
      """
      SELECT r.CONSTRAINT_NAME, c.TABLE_SCHEMA, c.TABLE_NAME, c.COLUMN_NAME, p.COLUMN_NAME, DELETE_RULE, UPDATE_RULE, FALSE
      FROM INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS r
      JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE p ON p.CONSTRAINT_SCHEMA = r.UNIQUE_CONSTRAINT_SCHEMA AND p.CONSTRAINT_NAME = r.UNIQUE_CONSTRAINT_NAME
      JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE c ON c.CONSTRAINT_SCHEMA = r.CONSTRAINT_SCHEMA AND c.CONSTRAINT_NAME = r.CONSTRAINT_NAME
        AND c.POSITION_IN_UNIQUE_CONSTRAINT = p.ORDINAL_POSITION
      WHERE p.TABLE_SCHEMA = ? AND p.TABLE_NAME = ? ORDER BY 1, c.ORDINAL_POSITION\
      """;
  private static final Pattern BYTES =
      Pattern.compile("(BINARY|JAVA_OBJECT|JSON|GEOMETRY).*", Pattern.DOTALL);
  private static final Pattern ARRAY = Pattern.compile("(.*) ARRAY(\\[\\d+])?", Pattern.DOTALL);

  @Override
  public SqlSyntax syntax() {
    return new SqlSyntax(SqlSyntax.Family.H2, false, true, false, true);
  }

  @Override
  public TableLookup find(Connection connection, String written) throws SQLException {
    return UndoDialect.describe(connection, written);
  }

  @Override
  public String dependents(Connection connection, Table.Name table) throws SQLException {
    return triggers(connection, table)
        + " "
        + SqlBuilder.of(
                "SELECT CONCAT(CONSTRAINT_NAME, DELETE_RULE, UPDATE_RULE) FROM"
                    + " INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS WHERE UNIQUE_CONSTRAINT_SCHEMA ="
                    + " ?",
                table.schema())
            .query(connection, row -> row.getString(1));
  }

  private static String kind(Connection connection, Table.Name table) throws SQLException {
    return String.join(
        "",
        SqlBuilder.of(
                "SELECT TABLE_TYPE FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ? AND"
                    + " TABLE_NAME = ?",
                table.schema(),
                table.table())
            .query(connection, row -> row.getString(1)));
  }

  @Override
  public boolean isTemporary(Connection connection, Table.Name table) throws SQLException {
    return kind(connection, table).equals("LOCAL TEMPORARY");
  }

  @Override
  public void requireRestorable(Connection connection, Table.Name table) throws SQLException {
    if (!kind(connection, table).equals("BASE TABLE")) {
      throw SqlRefusals.because(table + " is not a plain, lasting table");
    }
  }

  @Override
  public SqlBuilder uniqueKeys(Table.Name table) {
    return SqlBuilder.of(UNIQUE_KEYS, table.schema(), table.table(), table.schema(), table.table());
  }

  @Override
  public SqlBuilder foreignKeys(Table.Name table) {
    return SqlBuilder.of(FOREIGN_KEYS, table.schema(), table.table());
  }

  @Override
  public List<Routine> callers(Connection connection) throws SQLException {
    return UndoDialect.routines(
        connection,
        SqlBuilder.of(
            "SELECT TABLE_NAME, VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA <>"
                + " 'INFORMATION_SCHEMA'"));
  }

  @Override
  public List<Routine> expressions(Connection connection, Table.Name table) throws SQLException {
    return UndoDialect.routines(
        connection,
        SqlBuilder.of(
            """
            SELECT COLUMN_NAME, COLUMN_DEFAULT FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND COLUMN_DEFAULT IS NOT NULL
            UNION ALL SELECT '', CONCAT(COLUMN_ON_UPDATE, ' ', GENERATION_EXPRESSION) FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?\
            """,
            table.schema(),
            table.table(),
            table.schema(),
            table.table()));
  }

  @Override
  public List<Column> columns(Connection connection, Table.Name table) throws SQLException {
    return SqlBuilder.of(COLUMNS, table.schema(), table.table())
        .query(connection, row -> column(table, row));
  }

  private Column column(Table.Name table, ResultSet row) throws SQLException {
    String type = row.getString(2);
    Matcher array = ARRAY.matcher(type);
    String element = array.matches() ? array.group(1) : type;
    boolean bytes = BYTES.matcher(element).matches();
    if (element.startsWith("ROW")
        || (array.matches() && (bytes || ARRAY.matcher(element).matches()))) {
      throw SqlRefusals.because(
          "column " + Text.quote(row.getString(1)) + " of " + table + " has the type " + type);
    }
    ValueFormat form =
        array.matches() ? ValueFormat.LIST : bytes ? ValueFormat.BYTES : ValueFormat.TEXT;
    return new Column(
        row.getString(1),
        quote(row.getString(1)),
        type,
        new Column.Conversion(
            form,
            form == ValueFormat.LIST
                ? "CAST(%s AS VARCHAR ARRAY)"
                : bytes ? "CAST(%s AS VARBINARY)" : "CAST(%s AS VARCHAR)",
            "CAST(? AS " + type + ")",
            "CAST(%s AS " + type + ")",
            form != ValueFormat.LIST
                    && type.matches("(CHARACTER|BINARY) (LARGE OBJECT.*|VARYING(\\(\\d{5,}\\))?)")
                ? "OCTET_LENGTH(%s)"
                : null),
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
                !row.getBoolean(6),
                Column.Trait.NULLABLE,
                row.getBoolean(7))),
        null);
  }

  /** Its triggers and functions are Java, which cannot be read. */
  @Override
  public List<Routine> triggers(Connection connection, Table.Name table) throws SQLException {
    return SqlBuilder.of(
            "SELECT TRIGGER_NAME FROM INFORMATION_SCHEMA.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND"
                + " EVENT_OBJECT_TABLE = ?",
            table.schema(),
            table.table())
        .query(connection, row -> new Routine(row.getString(1), null));
  }

  @Override
  public List<Routine> functions(Connection connection) throws SQLException {
    return SqlBuilder.of("SELECT ROUTINE_NAME FROM INFORMATION_SCHEMA.ROUTINES")
        .query(connection, row -> new Routine(row.getString(1), null));
  }

  @Override
  public boolean returnsRows(StatementShape write) {
    return write instanceof StatementShape.Insert insert
        ? insert.upsert() == null
        : !(write instanceof StatementShape.Modify modify && modify.deletes());
  }

  @Override
  public SqlBuilder returning(SqlBuilder write, SqlBuilder list) {
    return SqlBuilder.of("SELECT ").add(list).add(" FROM FINAL TABLE (").add(write).add(")");
  }

  @Override
  public String generatedKeys(Table table) {
    return table.columns().stream()
        .filter(
            column ->
                column.is(Column.Trait.SERIAL)
                    || (!table.keyless() && table.key().contains(column)))
        .map(Column::quoted)
        .collect(Collectors.joining(", "));
  }

  @Override
  public String hex(Column column, String value) {
    return "RAWTOHEX("
        + (column.form() == ValueFormat.BYTES ? value : "STRINGTOUTF8(" + value + ")")
        + ")";
  }

  @Override
  public String sha256(String text) {
    return "RAWTOHEX(HASH('SHA-256', STRINGTOUTF8(" + text + ")))";
  }

  @Override
  public UndoSession undoSession(Connection connection) {
    return (table, settings) -> {};
  }
}
