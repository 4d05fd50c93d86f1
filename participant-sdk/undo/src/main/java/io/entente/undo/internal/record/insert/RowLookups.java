package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.undo.internal.record.statement.StatementContext;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Conditions that find rows by the values that an INSERT proposes. */
record RowLookups(ProposedRows proposal) {
  /** The keys on which it may meet a row. */
  List<Table.Unique> keys() throws SQLException {
    Table table = proposal.table;
    StatementShape.Upsert upsert = proposal.shape.upsert();
    List<Column> named = upsert == null ? List.of() : table.require(upsert.key());
    if (!named.isEmpty()) {
      return List.of(plain(named));
    }
    return table.keyless()
        ? table.uniques()
        : Stream.concat(Stream.of(plain(table.key())), table.uniques().stream()).toList();
  }

  private static Table.Unique plain(List<Column> columns) {
    return new Table.Unique(
        columns.stream().map(column -> new Table.Part(column, "", 0)).toList(), false);
  }

  /** The columns whose values decide which rows it meets. */
  Set<Column> columns() throws SQLException {
    Set<Column> all = new LinkedHashSet<>();
    keys().forEach(key -> key.parts().forEach(part -> all.addAll(columns(part))));
    return all;
  }

  private List<Column> columns(Table.Part part) {
    String expression = expression(part);
    return expression == null
        ? List.of(requireNonNull(part.column()))
        : proposal.table.columns().stream()
            .filter(column -> expression.contains(column.quoted()))
            .toList();
  }

  /** What a part is computed by, if it is. It is empty where only the database knows. */
  private static @Nullable String expression(Table.Part part) {
    Column column = part.column();
    return column == null
        ? part.expression()
        : column.is(Column.Trait.COMPUTED) ? requireNonNullElse(column.fallback(), "") : null;
  }

  /** An index on the elements of a JSON array has no one value for a row. */
  static boolean canProbe(Table.Unique key) {
    return key.parts().stream()
        .map(RowLookups::expression)
        .noneMatch(text -> text != null && (text.isEmpty() || text.endsWith(" array)")));
  }

  /** The rows that it will meet, as far as its known values lead to them. */
  List<SqlBuilder> conflicts() throws SQLException {
    List<SqlBuilder> all = new ArrayList<>();
    for (Table.Unique key : keys()) {
      if (key.parts().stream().allMatch(part -> expression(part) == null && part.prefix() == 0)) {
        all.addAll(matching(key.columns()));
      } else if (canProbe(key)) {
        all.addAll(computed(key));
      }
    }
    return all;
  }

  /** The locks of those rows, for waiting before it runs. */
  List<String> locks() throws SQLException {
    Table table = proposal.table;
    return StatementContext.locks(
        table, proposal.context.access(table, table.key()).find(conflicts(), ""));
  }

  /** The locks that its one row would take, as far as its values are known. */
  List<String> locksOfNewRow() throws SQLException {
    Table table = proposal.table;
    List<Column> known = new ArrayList<>();
    SqlBuilder query = SqlBuilder.of("SELECT 1");
    for (Column column : columns()) {
      ProposedRows.Cell cell = proposal.cell(0, column);
      if (cell != null
          && cell.known()
          && !(column.is(Column.Trait.SERIAL) && "0".equals(cell.constant()))) {
        known.add(column);
        query.add(", ").add(column.readAsStored(cell.value()));
      }
    }
    if (known.isEmpty()) {
      return List.of();
    }
    Row row =
        proposal.context.access(table, known).query(query, each -> Row.read(each, 1, known)).get(0);
    List<String> names = LockNames.of(table, null, row);
    return names.subList(known.containsAll(table.key()) ? 0 : 1, names.size());
  }

  /** The rows that have its values in these columns. */
  List<SqlBuilder> matching(List<Column> columns) throws SQLException {
    boolean h2 = proposal.context.isOn(SqlSyntax.Family.H2);
    List<SqlBuilder> tuples = new ArrayList<>();
    for (int row = 0; row < proposal.size(); row++) {
      List<SqlBuilder> values = new ArrayList<>();
      for (Column column : columns) {
        ProposedRows.Cell cell = proposal.cell(row, column);
        if (cell != null && cell.known()) {
          values.add(
              SqlBuilder.of(h2 ? column.quoted() + " = " : "").add(column.cast(cell.value())));
        }
      }
      if (values.size() == columns.size()) {
        tuples.add(SqlBuilder.of("(").add(SqlBuilder.join(h2 ? " AND " : ", ", values)).add(")"));
      }
    }
    if (h2) {
      return anyOf(tuples); // It confuses the columns of a list of constant tuples.
    }
    String opening =
        columns.stream().map(Column::quoted).collect(Collectors.joining(", ", "(", ") IN ("));
    return RowReader.chunks(tuples, RowReader.CHUNK).stream()
        .map(
            some ->
                SqlBuilder.of(
                        opening
                            + (proposal.context.isOn(SqlSyntax.Family.POSTGRESQL) && some.size() > 1
                                ? "VALUES "
                                : ""))
                    .add(SqlBuilder.join(", ", some))
                    .add(")"))
        .toList();
  }

  private static List<SqlBuilder> anyOf(List<SqlBuilder> terms) {
    return RowReader.chunks(terms, RowReader.CHUNK / 5).stream()
        .map(some -> SqlBuilder.of("(").add(SqlBuilder.join(" OR ", some)).add(")"))
        .toList();
  }

  private List<SqlBuilder> computed(Table.Unique key) throws SQLException {
    List<SqlBuilder> rows = new ArrayList<>();
    for (int row = 0; row < proposal.size(); row++) {
      List<SqlBuilder> terms = new ArrayList<>();
      for (Table.Part part : key.parts()) {
        terms.addAll(Stream.ofNullable(term(row, part)).toList());
      }
      if (terms.size() == key.parts().size()) {
        rows.add(SqlBuilder.of("(").add(SqlBuilder.join(" AND ", terms)).add(")"));
      }
    }
    return anyOf(rows);
  }

  private @Nullable SqlBuilder term(int row, Table.Part part) throws SQLException {
    List<SqlBuilder> inputs = new ArrayList<>(List.of(SqlBuilder.of("1")));
    SqlBuilder value = new SqlBuilder();
    for (Column column : columns(part)) {
      ProposedRows.Cell cell = proposal.cell(row, column);
      if (cell != null && !cell.known()) {
        return null;
      }
      value = column.cast(cell == null ? SqlBuilder.of("NULL") : cell.value());
      inputs.add(new SqlBuilder().add(value).add(" AS " + column.quoted()));
    }
    String expression = expression(part);
    if (expression != null) {
      value =
          SqlBuilder.of("(SELECT " + expression + " FROM (SELECT ")
              .add(SqlBuilder.join(", ", inputs))
              .add(") entente_row)");
    }
    String own = part.column() == null ? "(" + expression + ")" : part.column().quoted();
    SqlBuilder start = SqlBuilder.of("LEFT(").add(value).add(", " + part.prefix() + ")");
    return part.prefix() == 0
        ? SqlBuilder.of(own + " = ").add(value)
        : SqlBuilder.of(own + " LIKE CONCAT(REPLACE(")
            .add(start)
            .add(
                ", CHAR(92 USING ascii), '_'), '%') AND LEFT("
                    + own
                    + ", "
                    + part.prefix()
                    + ") = ")
            .add(start);
  }
}
