package io.entente.undo.internal.schema;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.Binding;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, 14 or later. Every type has a text that gives the same value back. */
final class PostgreSql implements Dialect {
  /**
   * The rows of its catalog change with every change to its columns, keys and triggers. It ends in
   * a mark if the table has a column that the transaction's snapshot does not show.
   */
  private static final String VERSION =
      """
      ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0
        UNION ALL SELECT xmin FROM pg_trigger WHERE tgrelid = c.oid UNION ALL SELECT c.xmin)::text || c.oid
        || CASE WHEN has_column_privilege(c.oid, (c.relnatts + 1)::int2, 'SELECT') IS NULL THEN '' ELSE '!' END""";

  private static final List<String> SETTINGS =
      List.of(
          "current_setting('TimeZone')",
          "current_setting('IntervalStyle')",
          "current_setting('bytea_output')");
  private static final String NAMED = " FROM pg_class c WHERE c.oid = to_regclass(?)";
  private static final String FIND =
      "SELECT (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace), c.relname, "
          + VERSION
          + ", "
          + String.join(", ", SETTINGS)
          + NAMED;
  private static final String STAMP =
      "(SELECT " + VERSION + " || " + String.join(" || '|' || ", SETTINGS) + NAMED + ")";

  private static final String KIND =
      """
      SELECT CASE WHEN relkind NOT IN ('r', 'p') THEN 'is a view or a foreign table'
        WHEN relpersistence = 't' THEN 'is temporary'
        WHEN EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid) THEN 'has rules'
        WHEN relispartition THEN 'is a partition; write through its parent'
        WHEN relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) THEN 'is inherited from'
        ELSE '' END
      FROM pg_class c WHERE oid = to_regclass(?)""";

  private static final String COLUMNS =
      """
      SELECT attname, format_type(atttypid, atttypmod), attgenerated <> '', atttypid = 'timestamptz'::regtype
      FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";

  private static final String BODY =
      "CASE WHEN lanname IN ('c', 'internal') THEN '' WHEN lanname IN ('sql', 'plpgsql') THEN nullif(prosrc, '') END";
  private static final String ROUTINES = " FROM pg_proc p JOIN pg_language l ON l.oid = prolang ";
  private static final String DIVISION_BY_ZERO = "22012";

  private final Syntax syntax;

  PostgreSql(Connection connection) throws SQLException {
    boolean standard =
        Sql.of("SHOW standard_conforming_strings")
            .query(connection, row -> row.getString(1))
            .contains("on");
    syntax = new Syntax(Syntax.Family.POSTGRESQL, !standard, true);
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Sighting find(Connection connection, String written) throws SQLException {
    Sighting seen =
        Sql.of(FIND, written)
            .query(
                connection,
                row ->
                    new Sighting(
                        new Table.Name(row.getString(1), row.getString(2)),
                        row.getString(3),
                        List.of(row.getString(4), row.getString(5), row.getString(6))))
            .stream()
            .findAny()
            .orElseThrow(
                () ->
                    new SQLException(
                        "relation " + Text.printable(written) + " does not exist", "42P01"));
    if (seen.version().endsWith("!")) {
      throw new SQLTransactionRollbackException(
          seen.name() + " has got a column since this local transaction began", "40001");
    }
    return seen;
  }

  @Override
  public Sql stamp(String written) {
    return Sql.of(STAMP, written);
  }

  @Override
  public List<Column> columns(Connection connection, Table.Name table) throws SQLException {
    String flaw = Sql.of(KIND, quote(table)).query(connection, row -> row.getString(1)).get(0);
    if (!flaw.isEmpty()) {
      throw Refusal.because(table + " " + flaw);
    }
    return Sql.of(COLUMNS, quote(table))
        .query(
            connection,
            row -> {
              String type = row.getString(2);
              boolean zoned =
                  row.getBoolean(4); // As a key, it must read the same in every session.
              return new Column(
                  row.getString(1),
                  quote(row.getString(1)),
                  type,
                  Form.TEXT,
                  zoned
                      ? "(%s AT TIME ZONE 'UTC')::text"
                      : type.equals("bpchar") ? "textin(bpcharout(%s))" : "%s::text",
                  zoned ? "(CAST(? AS timestamp) AT TIME ZONE 'UTC')" : "CAST(? AS " + type + ")",
                  Column.traits(
                      Map.of(
                          Column.Trait.COMPUTED,
                          row.getBoolean(3),
                          Column.Trait.CASELESS,
                          type.endsWith("citext"))));
            });
  }

  @Override
  public List<Routine> triggers(Connection connection, Table.Name table) throws SQLException {
    return routines(
        connection,
        Sql.of(
            "SELECT tgname, "
                + BODY
                + ROUTINES
                + "JOIN pg_trigger ON tgfoid = p.oid WHERE NOT tgisinternal AND tgenabled <> 'D' AND tgrelid IN (SELECT to_regclass(?) UNION SELECT relid FROM pg_partition_tree(to_regclass(?)))",
            quote(table),
            quote(table)));
  }

  @Override
  public List<Routine> functions(Connection connection) throws SQLException {
    return routines(
        connection,
        Sql.of(
            "SELECT proname, "
                + BODY
                + ROUTINES
                + "WHERE pronamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace) AND provolatile <> 'i'"));
  }

  private static List<Routine> routines(Connection connection, Sql query) throws SQLException {
    return query.query(connection, row -> new Routine(row.getString(1), row.getString(2)));
  }

  /**
   * A long list of tuples would have too many parameters, and as a condition overflow the server's
   * stack.
   */
  @Override
  public Sql values(List<Column> columns, List<Row> rows) {
    List<String> typed =
        IntStream.range(0, columns.size())
            .mapToObj(i -> columns.get(i).write().replaceFirst("\\?", "entente_" + i))
            .toList();
    List<Sql> arrays =
        columns.stream()
            .map(
                column ->
                    new Sql()
                        .add(
                            "CAST(? AS text[])",
                            (statement, index) ->
                                statement.setObject(
                                    index,
                                    rows.stream()
                                        .map(row -> row.get(column))
                                        .toArray(String[]::new))))
            .toList();
    return Sql.of("SELECT " + String.join(", ", typed) + " FROM unnest(")
        .add(Sql.join(", ", arrays))
        .add(
            IntStream.range(0, columns.size())
                .mapToObj(i -> "entente_" + i)
                .collect(Collectors.joining(", ", ") entente_rows(", ")")));
  }

  @Override
  public Sql comparable(Column column, Sql value) {
    return Sql.of("CAST(").add(value).add(" AS " + column.type() + ")");
  }

  @Override
  public String updateLock() {
    return " FOR NO KEY UPDATE";
  }

  @Override
  public boolean returnsRows(Shape write) {
    return true;
  }

  @Override
  public String generatedKeys(Table table) {
    return table.columns().stream().map(Column::quoted).collect(Collectors.joining(", "));
  }

  @Override
  public Sql guard(
      Sql head,
      Shape.Upsert upsert,
      List<? extends @Nullable Binding> values,
      String anyKey,
      Sql imaged)
      throws SQLException {
    head.add(upsert.action(), values).add("WHERE CASE WHEN ").add(imaged).add(" THEN ");
    return (upsert.condition().isEmpty() ? head.add("true") : head.add(upsert.condition(), values))
        .add(" ELSE 1 / (0 * length(" + anyKey + "::text)) = 0 END");
  }

  @Override
  public boolean isGuard(SQLException error) {
    return DIVISION_BY_ZERO.equals(error.getSQLState());
  }

  @Override
  public Reset prepareUndo(Connection connection, Table table, List<String> settings)
      throws SQLException {

    Sql.of(
            "SELECT set_config('TimeZone', ?, true), set_config('IntervalStyle', ?, true), set_config('bytea_output', ?, true)",
            settings.toArray(String[]::new))
        .query(connection, row -> true);
    return () -> {}; // They end with the transaction.
  }
}
