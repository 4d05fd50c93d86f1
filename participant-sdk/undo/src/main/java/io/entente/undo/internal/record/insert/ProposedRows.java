package io.entente.undo.internal.record.insert;

import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.ParameterBinding;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows that an INSERT proposes, as far as they can be known before it runs. */
final class ProposedRows implements AutoCloseable {
  private static final String STAGED = "entente_rows";

  final StatementContext context;
  final StatementShape.Insert shape;
  final Table table;

  /** The columns that it gives values for. */
  final List<Column> listed = new ArrayList<>();

  /** For each column that has been worked out beforehand, its cell in each row. */
  private final Map<String, List<@Nullable Cell>> settled = new HashMap<>();

  /** The columns whose defaults have been worked out, and must now be listed. */
  private final List<Column> added = new ArrayList<>();

  private int size;
  private boolean rewritten;
  private boolean staged;

  /** Whether its values are only for choosing locks, where the time of day is near enough. */
  private boolean ahead;

  /**
   * A value that is not NULL.
   *
   * @param constant its text, if that is plain
   * @param known whether the value may be worked out here too, and gives the same
   */
  record Cell(SqlBuilder value, @Nullable String constant, boolean known) {}

  /** Which rows take their numbers from MySQL's AUTO_INCREMENT. */
  enum Numbering {
    NONE,
    SOME,
    ALL
  }

  ProposedRows(StatementContext context, StatementShape.Insert shape, Table table)
      throws SQLException {
    this.context = context;
    this.shape = shape;
    this.table = table;
    size = shape.rows().size();
    if (size > RowReader.MAX_ROWS) {
      throw RowReader.tooMany();
    }
    listed.addAll(table.require(shape.columns()));
    if (listed.isEmpty()) {
      table.columns().stream()
          .filter(column -> !column.is(Column.Trait.INVISIBLE))
          .limit(hasQuery() ? Long.MAX_VALUE : shape.rows().get(0).size())
          .forEach(listed::add);
    }
    for (String name : table.sideEffects().writingDefaults()) {
      Column column = table.require(name);
      if (hasQuery()
          ? !shape.columns().contains(name)
          : IntStream.range(0, size).anyMatch(row -> given(row, column) == null)) {
        StatementContext.requireHarmlessDefault(table, column);
      }
    }
  }

  ProposedRows ahead() {
    ahead = true;
    return this;
  }

  boolean hasQuery() {
    return shape.rows().isEmpty();
  }

  /** For a query, this is known once its columns have been settled. */
  int size() {
    return size;
  }

  /** Null if the row takes the column's default. */
  private StatementShape.@Nullable Value given(int row, Column column) {
    int index = listed.indexOf(column);
    List<StatementShape.Value> values = shape.rows().get(row);
    return index < 0 || index >= values.size() || values.get(index).is("DEFAULT")
        ? null
        : values.get(index);
  }

  /** Null for NULL, and for a number that the database will give. */
  @Nullable Cell cell(int row, Column column) throws SQLException {
    List<@Nullable Cell> cells = settled.get(column.name());
    if (cells != null) {
      return cells.get(row);
    } else if (!canKnow(column) || (hasQuery() && listed.contains(column))) {
      return new Cell(new SqlBuilder(), null, false);
    }
    StatementShape.Value value = hasQuery() ? null : given(row, column);
    if (value == null) {
      return column.fallback() == null
          ? null
          : new Cell(
              SqlBuilder.of(column.fallback()), null, !column.is(Column.Trait.VOLATILE_DEFAULT));
    }
    ParameterBinding bound = value.text().bound(context.request().values());
    return value.is("NULL") || (bound != null && bound.isNull())
        ? null
        : new Cell(
            context.sql(value.text()),
            context.constant(value),
            (ahead ? context.isSteady(value) : context.isRepeatable(value))
                && !value.names().contains("select"));
  }

  /**
   * Whether what it gives a column is likely to be what the row will have. A trigger usually fills
   * only a blank.
   */
  boolean canKnow(Column column) {
    return isSure(column)
        || (!column.is(Column.Trait.COMPUTED)
            && listed.contains(column)
            && !column.is(Column.Trait.SERIAL));
  }

  /** Whether that is certain. */
  boolean isSure(Column column) {
    return !column.is(Column.Trait.COMPUTED)
        && !table.sideEffects().assigned().contains(column.name());
  }

  /** Whether a column's values can be worked out here as well as in the statement. */
  boolean isRepeatable(Column column) throws SQLException {
    if (!canKnow(column)) {
      return false;
    } else if (hasQuery()) {
      StatementShape.Select select = shape.select();
      int index = listed.indexOf(column);
      return index < 0
          ? !column.is(Column.Trait.VOLATILE_DEFAULT)
          : select.repeatable()
              && (index < select.columns().size()
                  ? context.isRepeatable(select.columns().get(index))
                  : !context.local().database.writers().hasFunctionAmong(context.parsed().calls()));
    }
    for (int row = 0; row < size; row++) {
      Cell cell = cell(row, column);
      if (cell != null && !cell.known) {
        return false;
      }
    }
    return true;
  }

  @Nullable Column serial() {
    return table.columns().stream()
        .filter(
            column ->
                column.is(Column.Trait.SERIAL)
                    && canKnow(column)
                    && context.isOn(SqlSyntax.Family.MYSQL))
        .findAny()
        .orElse(null);
  }

  /** A zero usually asks for a number too. */
  Numbering numbering() throws SQLException {
    Column serial = serial();
    if (serial == null || hasQuery()) {
      return serial == null
          ? Numbering.NONE
          : listed.contains(serial) ? Numbering.SOME : Numbering.ALL;
    }
    int absent = 0;
    int given = 0;
    for (int row = 0; row < size; row++) {
      Cell cell = cell(row, serial);
      absent += cell == null ? 1 : 0;
      given += cell != null && cell.constant != null && cell.constant.matches("[1-9]\\d*") ? 1 : 0;
    }
    return absent == size ? Numbering.ALL : given == size ? Numbering.NONE : Numbering.SOME;
  }

  /**
   * Makes the values of the needed columns known. Those that would differ a second time, such as
   * UUID(), are worked out once, and the statement then takes the results.
   */
  void settle(Collection<Column> needed, Collection<Column> useful) throws SQLException {
    List<Column> changing = new ArrayList<>();
    for (Column column : new LinkedHashSet<>(needed)) {
      if (!isRepeatable(column)) {
        changing.add(column);
      }
    }
    changing.stream().filter(column -> !listed.contains(column)).forEach(added::add);
    rewritten = !changing.isEmpty();
    if (hasQuery()) {
      Set<Column> read = new LinkedHashSet<>(needed);
      for (Column column : useful) {
        if (rewritten ? canKnow(column) : isRepeatable(column)) {
          read.add(column);
        }
      }
      read.removeIf(column -> !columns().contains(column));
      runQuery(List.copyOf(read));
    } else if (rewritten) {
      setVariables(changing);
    }
  }

  private List<Column> columns() {
    return Stream.concat(listed.stream(), added.stream()).toList();
  }

  private void setVariables(List<Column> changing) throws SQLException {
    List<SqlBuilder> assignments = new ArrayList<>();
    for (Column column : changing) {
      List<@Nullable Cell> cells = new ArrayList<>();
      for (int row = 0; row < size; row++) {
        Cell cell = cell(row, column);
        if (cell != null && !cell.known) {
          String variable = "@entente_" + assignments.size();
          assignments.add(SqlBuilder.of(variable + " = (").add(cell.value).add(")"));
          cell = new Cell(SqlBuilder.of(variable), null, true);
        }
        cells.add(cell);
      }
      settled.put(column.name(), cells);
    }
    SqlBuilder.of("SET ")
        .add(SqlBuilder.join(", ", assignments))
        .update(context.local().connection);
  }

  /** A name for the query and its columns. */
  private String queryName() {
    return IntStream.range(0, listed.size())
        .mapToObj(i -> "c" + i)
        .collect(Collectors.joining(", ", "entente_query (", ")"));
  }

  private SqlBuilder with(SqlBuilder query) {
    return SqlBuilder.of("WITH " + queryName() + " AS (").add(query).add(") ");
  }

  private void runQuery(List<Column> read) throws SQLException {
    boolean mysql = context.isOn(SqlSyntax.Family.MYSQL);
    SqlBuilder with = mysql ? with(context.current(shape.select().query())) : new SqlBuilder();
    SqlBuilder from =
        mysql
            ? SqlBuilder.of("entente_query")
            : SqlBuilder.of("(")
                .add(context.sql(shape.select().query().plain()))
                .add(") " + queryName());
    if (rewritten) {
      SqlBuilder create =
          SqlBuilder.of("CREATE TEMPORARY TABLE " + STAGED + " AS ")
              .add(with)
              .add("SELECT entente_query.*");
      IntStream.range(0, added.size())
          .forEach(i -> create.add(", " + added.get(i).fallback() + " AS c" + (listed.size() + i)));
      drop();
      create.add(" FROM entente_query").update(context.local().connection);
      staged = true;
      with = new SqlBuilder();
      from = SqlBuilder.of(STAGED);
    }
    SqlBuilder query = with.add("SELECT 1");
    read.forEach(
        column ->
            query
                .add(", ")
                .add(column.readAsStored(SqlBuilder.of("c" + columns().indexOf(column)))));
    List<Row> rows =
        context
            .access(table, read)
            .select(query.add(" FROM ").add(from), false, "", row -> Row.read(row, 1, read));
    size = rows.size();
    for (Column column : read) {
      List<@Nullable Cell> cells = new ArrayList<>();
      rows.forEach(
          row ->
              cells.add(
                  row.get(column) == null
                      ? null
                      : new Cell(column.value(row.get(column)), row.get(column), true)));
      settled.put(column.name(), cells);
    }
  }

  /** The statement up to an upsert's assignments, or up to RETURNING. */
  SqlBuilder head() throws SQLException {
    // The columns that an upsert's image reads must not be the query's too.
    boolean hidesQuery = shape.upsert() != null && shape.select().namesTarget();
    if (!rewritten && !hidesQuery) {
      return context.sql(shape.head());
    }
    SqlBuilder head =
        context
            .sql(shape.opening())
            .add(
                columns().stream()
                    .map(Column::quoted)
                    .collect(Collectors.joining(", ", "(", ") ")));
    if (hasQuery()) {
      return head.add(
              rewritten ? new SqlBuilder() : with(context.sql(shape.select().query().plain())))
          .add("SELECT * FROM " + (rewritten ? STAGED : "entente_query"))
          .add(context.sql(shape.tail()));
    }
    List<SqlBuilder> rows = new ArrayList<>();
    for (int row = 0; row < size; row++) {
      List<SqlBuilder> values = new ArrayList<>();
      for (Column column : columns()) {
        Cell cell = settled.containsKey(column.name()) ? cell(row, column) : null;
        StatementShape.Value value = given(row, column);
        values.add(
            cell != null
                ? cell.value
                : value == null ? SqlBuilder.of("DEFAULT") : context.sql(value.text()));
      }
      rows.add(SqlBuilder.of("(").add(SqlBuilder.join(", ", values)).add(")"));
    }
    return head.add("VALUES ").add(SqlBuilder.join(", ", rows)).add(context.sql(shape.tail()));
  }

  private void drop() throws SQLException {
    SqlBuilder.of("DROP TEMPORARY TABLE IF EXISTS " + STAGED).update(context.local().connection);
  }

  @Override
  public void close() throws SQLException {
    if (staged) {
      drop();
    }
  }
}
