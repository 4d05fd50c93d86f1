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
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, 14 or later. Every type has a text that gives the same value back. */
final class PostgreSqlDialect implements UndoDialect {
  /**
   * The rows of its catalog change with every change to its columns, keys and triggers. It ends in
   * a mark if the table has a column that the transaction's snapshot does not show.
   */
  private static final String VERSION =
      """
      ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0
        UNION ALL SELECT xmin FROM pg_trigger WHERE tgrelid = c.oid UNION ALL SELECT c.xmin)::text || c.oid
      || CASE WHEN has_column_privilege(c.oid, (c.relnatts + 1)::int2, 'SELECT') IS NULL THEN '' ELSE '!' END\
      """;

  static final List<String> SETTINGS = List.of("TimeZone", "IntervalStyle", "bytea_output");
  private static final List<String> CURRENT =
      SETTINGS.stream().map(name -> "current_setting('" + name + "')").toList();

  /** A partition stands for its whole table, so that its rows have one name. */
  private static final String FIND =
      "SELECT (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace), c.relname, c.relkind ="
          + " 'p', "
          + VERSION
          + ", "
          + String.join(", ", CURRENT)
          + ", "
          + stampOf("c.oid")
          + " FROM pg_class c WHERE c.oid = coalesce(pg_partition_root(to_regclass(?)),"
          + " to_regclass(?))";

  /** Begins a query in which "tree" is a table and its partitions. */
  private static final String TREE =
      "WITH tree AS (SELECT to_regclass(?)::oid AS id UNION SELECT relid FROM"
          + " pg_partition_tree(to_regclass(?))) ";

  private static final String KIND =
      """
      SELECT CASE WHEN relkind NOT IN ('r', 'p') THEN 'is a view or a foreign table'
        WHEN relpersistence = 't' THEN 'is temporary'
        WHEN EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid) THEN 'has rules'
        WHEN relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) THEN 'is inherited from'
        ELSE '' END FROM pg_class c WHERE oid = to_regclass(?)\
      """;
  private static final String COLUMNS =
      """
      SELECT attname, format_type(atttypid, atttypmod), attgenerated <> '', atttypid = 'timestamptz'::regtype, NOT attnotnull,
        attlen = -1 AND attstorage <> 'm' AND atttypmod NOT BETWEEN 0 AND 2000
      FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum\
      """;
  private static final String UNIQUE_KEYS =
      """
      SELECT indexrelid::regclass::text, indisprimary, indpred IS NOT NULL OR NOT indisvalid, attname, NULL, 0
      FROM pg_index CROSS JOIN unnest(indkey::int2[]) WITH ORDINALITY k (number, place)
      LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = number
      WHERE indrelid = to_regclass(?) AND indisunique AND place <= indnkeyatts ORDER BY indexrelid, place\
      """;
  private static final String FOREIGN_KEYS =
      """
      SELECT f.oid, nspname, relname, c.attname, p.attname, confdeltype, confupdtype, t.relrowsecurity
      FROM pg_constraint f JOIN tree ON confrelid = id CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY k (own, other, place)
      JOIN pg_attribute c ON c.attrelid = conrelid AND c.attnum = own
      JOIN pg_attribute p ON p.attrelid = confrelid AND p.attnum = other
      JOIN pg_class t ON t.oid = coalesce(pg_partition_root(conrelid), conrelid) JOIN pg_namespace n ON n.oid = relnamespace
      WHERE contype = 'f' AND conparentid = 0 ORDER BY f.oid, place\
      """;
  private static final String EXPRESSIONS =
      """
      SELECT attname::text, pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN tree ON adrelid = id JOIN pg_attribute ON attrelid = id AND attnum = adnum
      UNION ALL SELECT '', pg_get_constraintdef(oid) FROM pg_constraint JOIN tree ON conrelid = id WHERE contype = 'c'
      UNION ALL SELECT '', substring(pg_get_triggerdef(oid) FROM ' WHEN (.*) EXECUTE ') FROM pg_trigger JOIN tree ON tgrelid = id WHERE tgqual IS NOT NULL
      UNION ALL SELECT '', atttypid::regtype::text FROM pg_attribute JOIN tree ON attrelid = id WHERE attnum > 0 AND atttypid >= 16384\
      """;
  private static final String POLICY =
      "concat(pg_get_expr(polqual, polrelid), ' ', pg_get_expr(polwithcheck, polrelid))";

  /** What users have made has an oid from 16384 up. */
  private static final String CALLERS =
      """
      SELECT relname::text, pg_get_viewdef(oid) FROM pg_class WHERE relkind = 'v' AND oid >= 16384
      UNION ALL SELECT relname, %s FROM pg_policy JOIN pg_class c ON c.oid = polrelid
      UNION ALL SELECT typname, concat(typdefault, ' ', pg_get_constraintdef(c.oid), ' ', typbasetype::regtype)
        FROM pg_type t LEFT JOIN pg_constraint c ON contypid = t.oid WHERE typtype = 'd' AND t.oid >= 16384
      UNION ALL SELECT oprname, oprcode || '(' FROM pg_operator WHERE oid >= 16384
      UNION ALL SELECT casttarget::regtype::text, castfunc::regproc || '(' FROM pg_cast WHERE oid >= 16384
      UNION ALL SELECT proname, concat(aggtransfn, '( ', aggfinalfn, '(') FROM pg_aggregate JOIN pg_proc p ON p.oid = aggfnoid WHERE p.oid >= 16384
      UNION ALL SELECT proname, quote_ident(proname) || '(' FROM pg_proc p JOIN pg_type t ON t.oid = proargtypes[0]
        WHERE p.oid >= 16384 AND typtype = 'c' AND pronargs - pronargdefaults <= 1\
      """
          .formatted(POLICY);

  private static final String BODY =
      """
      CASE WHEN lanname IN ('sql', 'plpgsql') THEN coalesce(pg_get_function_sqlbody(p.oid), prosrc)
        WHEN lanname IN ('c', 'internal') OR provolatile = 'i' THEN '' END
      FROM pg_proc p JOIN pg_language l ON l.oid = prolang\
      """;

  private final SqlSyntax syntax;

  PostgreSqlDialect(Connection connection) throws SQLException {
    boolean standard =
        SqlBuilder.of("SHOW standard_conforming_strings")
            .query(connection, row -> row.getString(1))
            .contains("on");
    syntax = new SqlSyntax(SqlSyntax.Family.POSTGRESQL, !standard, true, false, true);
  }

  @Override
  public SqlSyntax syntax() {
    return syntax;
  }

  private SqlBuilder onTree(Table.Name table, String query) {
    return SqlBuilder.of(TREE + query, quote(table), quote(table));
  }

  private record Seen(TableLookup lookup, boolean partitioned) {}

  @Override
  public TableLookup find(Connection connection, String written) throws SQLException {
    Seen seen =
        SqlBuilder.of(FIND, written, written)
            .query(
                connection,
                row ->
                    new Seen(
                        new TableLookup(
                            new Table.Name(row.getString(1), row.getString(2)),
                            row.getString(4),
                            List.of(row.getString(5), row.getString(6), row.getString(7)),
                            List.of(),
                            row.getString(8)),
                        row.getBoolean(3)))
            .stream()
            .findAny()
            .orElseThrow(
                () ->
                    new SQLException(
                        "relation " + Text.printable(written) + " does not exist", "42P01"));
    TableLookup table = seen.lookup;
    if (table.version().endsWith("!")) {
      throw TableCache.changed(table.name());
    } else if (!seen.partitioned) {
      return table;
    }
    // Its rows have the stamps of their partitions, so it is always looked up.
    List<String> triggers =
        onTree(
                table.name(),
                "SELECT t.xmin FROM pg_trigger t JOIN tree ON tgrelid = id ORDER BY t.oid")
            .query(connection, row -> row.getString(1));
    return new TableLookup(
        table.name(), table.version() + triggers, table.settings(), List.of(), null);
  }

  @Override
  public String stamp(String qualifier) {
    return stampOf(qualifier + "tableoid");
  }

  private static String stampOf(String oid) {
    return "concat_ws('|', " + oid + ", " + String.join(", ", CURRENT) + ")";
  }

  @Override
  public SqlBuilder version(String written) {
    return SqlBuilder.of(
        "(SELECT " + VERSION + " FROM pg_class c WHERE c.oid = to_regclass(?))", written);
  }

  @Override
  public boolean isTemporary(Connection connection, Table.Name table) {
    return table.schema().startsWith("pg_temp_");
  }

  @Override
  public void requireRestorable(Connection connection, Table.Name table) throws SQLException {
    String flaw =
        SqlBuilder.of(KIND, quote(table)).query(connection, row -> row.getString(1)).get(0);
    if (!flaw.isEmpty()) {
      throw SqlRefusals.because(table + " " + flaw);
    }
  }

  @Override
  public List<Column> columns(Connection connection, Table.Name table) throws SQLException {
    return SqlBuilder.of(COLUMNS, quote(table)).query(connection, this::column);
  }

  private Column column(ResultSet row) throws SQLException {
    String type = row.getString(2);
    boolean zoned = row.getBoolean(4); // As a key, it must read the same in every session.
    return new Column(
        row.getString(1),
        quote(row.getString(1)),
        type,
        new Column.Conversion(
            ValueFormat.TEXT,
            zoned
                ? "(%s AT TIME ZONE 'UTC')::text"
                : type.equals("bpchar") ? "textin(bpcharout(%s))" : "%s::text",
            zoned ? "(CAST(? AS timestamp) AT TIME ZONE 'UTC')" : "CAST(? AS " + type + ")",
            "CAST(%s AS " + type + ")",
            !row.getBoolean(6)
                ? null
                : type.matches("text|bytea|character varying.*")
                    ? "octet_length(%s)"
                    : "pg_column_size(%s)"),
        Column.traits(
            Map.of(
                Column.Trait.COMPUTED, row.getBoolean(3),
                Column.Trait.CASELESS, type.endsWith("citext"),
                Column.Trait.NULLABLE, row.getBoolean(5))),
        null);
  }

  @Override
  public SqlBuilder uniqueKeys(Table.Name table) {
    return SqlBuilder.of(UNIQUE_KEYS, quote(table));
  }

  @Override
  public SqlBuilder foreignKeys(Table.Name table) {
    return onTree(table, FOREIGN_KEYS);
  }

  /** A trigger's arguments may name columns, as those of the built-in ones do. */
  @Override
  public List<Routine> triggers(Connection connection, Table.Name table) throws SQLException {
    return UndoDialect.routines(
        connection,
        onTree(
            table,
            "SELECT tgname, replace(encode(tgargs, 'escape'), chr(92) || '000', '_argument ') || "
                + BODY
                + " JOIN pg_trigger ON tgfoid = p.oid JOIN tree ON tgrelid = id WHERE NOT"
                + " tgisinternal AND tgenabled <> 'D'"));
  }

  @Override
  public List<Routine> functions(Connection connection) throws SQLException {
    return UndoDialect.routines(
        connection,
        SqlBuilder.of(
            "SELECT proname, "
                + BODY
                + " WHERE p.oid >= 16384 AND prorettype <> 'trigger'::regtype"));
  }

  @Override
  public List<Routine> callers(Connection connection) throws SQLException {
    return UndoDialect.routines(connection, SqlBuilder.of(CALLERS));
  }

  @Override
  public List<Routine> expressions(Connection connection, Table.Name table) throws SQLException {
    return UndoDialect.routines(connection, onTree(table, EXPRESSIONS));
  }

  @Override
  public @Nullable String policies(Connection connection, Table.Name table) throws SQLException {
    List<String> found =
        SqlBuilder.of(
                "SELECT "
                    + POLICY
                    + " FROM pg_class c LEFT JOIN pg_policy ON polrelid = c.oid WHERE"
                    + " relrowsecurity AND c.oid = to_regclass(?)",
                quote(table))
            .query(connection, row -> row.getString(1));
    return found.isEmpty() ? null : String.join(" ", found);
  }

  @Override
  public long rowsChanged(Connection connection, Table.Name table) throws SQLException {
    return onTree(
            table,
            "SELECT sum(pg_stat_get_xact_tuples_updated(id) + pg_stat_get_xact_tuples_deleted(id))"
                + " FROM tree")
        .query(connection, row -> row.getLong(1))
        .get(0);
  }

  @Override
  public List<String> settings(Connection connection, List<String> names) throws SQLException {
    return SqlBuilder.join(
            " UNION ALL ",
            names.stream()
                .map(
                    name ->
                        SqlBuilder.of(
                            "SELECT ?, coalesce(current_setting(?, true), '')", name, name))
                .toList())
        .query(connection, row -> List.of(row.getString(1), row.getString(2)))
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  /**
   * A long list of tuples would have too many parameters, and as a condition overflow the server's
   * stack.
   */
  @Override
  public SqlBuilder values(List<Column> columns, List<Row> rows) {
    List<String> typed =
        IntStream.range(0, columns.size())
            .mapToObj(i -> columns.get(i).conversion().write().replaceFirst("\\?", "entente_" + i))
            .toList();
    List<SqlBuilder> arrays =
        columns.stream()
            .map(
                column ->
                    new SqlBuilder()
                        .add(
                            "CAST(? AS text[])",
                            (statement, index) ->
                                statement.setObject(
                                    index,
                                    rows.stream()
                                        .map(row -> row.get(column))
                                        .toArray(String[]::new))))
            .toList();
    return SqlBuilder.of("SELECT " + String.join(", ", typed) + " FROM unnest(")
        .add(SqlBuilder.join(", ", arrays))
        .add(
            IntStream.range(0, columns.size())
                .mapToObj(i -> "entente_" + i)
                .collect(Collectors.joining(", ", ") entente_rows(", ")")));
  }

  @Override
  public String hex(Column column, String value) {
    return "encode(convert_to(" + value + ", 'UTF8'), 'hex')";
  }

  @Override
  public String sha256(String text) {
    return "encode(sha256(convert_to(" + text + ", 'UTF8')), 'hex')";
  }

  @Override
  public SqlBuilder deleteSome(Table table, SqlBuilder condition, int count) {
    return SqlBuilder.of(
            "DELETE FROM %1$s WHERE (tableoid, ctid) IN (SELECT tableoid, ctid FROM %1$s WHERE "
                .formatted(table.sql()))
        .add(condition)
        .add(" LIMIT " + count + ")");
  }

  @Override
  public Object exact(String text) {
    return text;
  }

  @Override
  public String updateLock() {
    return " FOR NO KEY UPDATE";
  }

  @Override
  public boolean returnsRows(StatementShape write) {
    return !(write instanceof StatementShape.Merge);
  }

  @Override
  public String generatedKeys(Table table) {
    return "*";
  }

  @Override
  public UndoSession undoSession(Connection connection) {
    return new PostgreSqlUndoSession(this, connection);
  }
}
