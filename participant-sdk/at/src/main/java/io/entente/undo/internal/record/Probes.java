package io.entente.undo.internal.record;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Binding;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Conditions that find rows by the unique values in an INSERT's VALUES. */
record Probes(Context context, Shape.Insert shape, Table table) {
  /** The rows that it may conflict with. */
  Sql existing() throws SQLException {
    List<Sql> any = new ArrayList<>();
    for (List<Column> key : keys(true)) {
      Sql some = among(key, shape.rows().stream().filter(row -> gives(row, key)).toList());
      if (some != null) {
        any.add(some);
      }
    }
    return any.isEmpty() ? Sql.of("1 = 0") : Sql.of("(").add(Sql.join(" OR ", any)).add(")");
  }

  /**
   * The rows that it has written, on a database that cannot say. Refuses if they cannot be known.
   */
  Sql written() throws SQLException {
    if (shape.rows().isEmpty() || shape.ignores()) {
      throw Refusal.because(
          "MySQL cannot say which rows an INSERT has written unless it has VALUES, and no IGNORE");
    }
    Column first = table.key().get(0);
    List<Shape.Value> given =
        shape.rows().stream()
            .map(row -> value(row, first))
            .filter(value -> !isAbsent(value))
            .map(Objects::requireNonNull)
            .toList();
    boolean serial =
        first.is(Column.Trait.SERIAL) && context.dialect().syntax().family() == Syntax.Family.MYSQL;
    if (shape.upsert() == null
        && serial
        && given.stream()
            .allMatch(value -> "0".equals(value.text().constant(context.order().values())))) {
      // The numbers of one statement with VALUES are set aside together. A 0 usually asks for one
      // too.
      return Sql.of(
              "%1$s >= LAST_INSERT_ID() AND %1$s < LAST_INSERT_ID() + %2$d * @@auto_increment_increment AND (%1$s - LAST_INSERT_ID()) %% @@auto_increment_increment = 0"
                  .formatted(first.quoted(), shape.rows().size()))
          .add(given.isEmpty() ? "" : " AND NOT FIND_IN_SET('NO_AUTO_VALUE_ON_ZERO', @@sql_mode)");
    }
    for (List<Column> key : keys(false)) {
      if (shape.rows().stream().allMatch(row -> gives(row, key))) {
        return (shape.upsert() == null ? requireNonNull(among(key, shape.rows())) : existing())
            .add(serial ? " AND " + first.quoted() + " <> 0" : "");
      }
    }
    throw Refusal.because(
        "the rows that it writes could not be found; give each a unique key as constants, or leave all keys to AUTO_INCREMENT");
  }

  private List<List<Column>> keys(boolean partialToo) {
    List<List<Column>> keys = new ArrayList<>(List.of(table.key()));
    table.uniques().stream()
        .filter(unique -> partialToo || !unique.partial())
        .forEach(unique -> keys.add(unique.columns()));
    Shape.Upsert upsert = shape.upsert();
    if (upsert != null && !upsert.key().isEmpty()) {
      return List.of(upsert.key().stream().map(table::column).filter(Objects::nonNull).toList());
    }
    return keys;
  }

  private @Nullable Sql among(List<Column> key, List<List<Shape.Value>> rows) throws SQLException {
    Syntax.Family family = context.dialect().syntax().family();
    List<Sql> tuples = new ArrayList<>();
    for (List<Shape.Value> row : rows) {
      List<Sql> values = new ArrayList<>();
      for (Column column : key) {
        Sql value =
            context
                .dialect()
                .comparable(column, context.sql(requireNonNull(value(row, column)).text()));
        values.add(
            family == Syntax.Family.H2
                ? Sql.of(column.quoted() + " = (").add(value).add(")")
                : value);
      }
      tuples.add(
          Sql.of("(").add(Sql.join(family == Syntax.Family.H2 ? " AND " : ", ", values)).add(")"));
    }
    if (tuples.isEmpty()) {
      return null;
    } else if (family == Syntax.Family.H2) {
      return Sql.join(" OR ", tuples); // It confuses the columns of a list of constant tuples.
    }
    String names = key.stream().map(Column::quoted).collect(Collectors.joining(", "));
    return Sql.of(
            "("
                + names
                + ") IN ("
                + (family == Syntax.Family.POSTGRESQL && tuples.size() > 1 ? "VALUES " : ""))
        .add(Sql.join(", ", tuples))
        .add(")");
  }

  private boolean gives(List<Shape.Value> row, List<Column> key) {
    return key.stream()
        .map(column -> value(row, column))
        .allMatch(value -> value != null && !isAbsent(value) && value.repeatable());
  }

  private boolean isAbsent(Shape.@Nullable Value value) {
    if (value == null || value.absent()) {
      return true;
    }
    Binding given = value.text().bound(context.order().values());
    return given != null && given.isNull();
  }

  private Shape.@Nullable Value value(List<Shape.Value> row, Column column) {
    int index =
        shape.columns().isEmpty()
            ? table.columns().stream()
                .filter(each -> !each.is(Column.Trait.INVISIBLE))
                .toList()
                .indexOf(column)
            : IntStream.range(0, shape.columns().size())
                .filter(i -> shape.columns().get(i).equalsIgnoreCase(column.name()))
                .findFirst()
                .orElse(-1);
    return index >= 0 && index < row.size() ? row.get(index) : null;
  }
}
