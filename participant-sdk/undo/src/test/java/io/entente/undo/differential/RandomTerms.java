package io.entente.undo.differential;

import static java.util.stream.Collectors.joining;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.differential.RandomTable.Column;
import io.entente.undo.differential.RandomTable.Role;
import java.util.List;

/**
 * Random values, conditions and sources for a statement on one table. The values have dice of their
 * own, so that a batch can have one shape.
 */
record RandomTerms(
    RandomSchema schema, RandomTable table, SeededChoices dice, SeededChoices values) {
  UndoDatabaseKind flavor() {
    return schema.kind;
  }

  String value(Column column) {
    return column.nullable() && values.oneIn(column.role() == Role.REFERENCE ? 3 : 6)
        ? "«NULL»"
        : present(column);
  }

  String present(Column column) {
    return values.among(column.type().values());
  }

  /** A value that has its type even in a query's list. */
  String typed(Column column) {
    return flavor().isMySql()
        ? value(column)
        : "CAST(" + value(column) + " AS " + column.type().sql() + ")";
  }

  /** The qualifier is empty, or ends in a dot. */
  String condition(String qualifier) {
    boolean ring = schema.below(table).contains(table);
    Column column =
        dice.among(
            table.written().stream()
                .filter(each -> each.role() != Role.LOAD)
                .filter(each -> !ring || each.role() != Role.REFERENCE)
                .toList());
    String name = qualifier + column.name();
    return switch (dice.below(10)) {
      case 0 -> name + " IS NOT NULL";
      case 1 -> "(" + condition(qualifier) + " OR " + condition(qualifier) + ")";
      case 2 -> name + " IN (" + present(column) + ", " + present(column) + ")";
      case 3 -> "NOT (" + condition(qualifier) + " AND " + condition(qualifier) + ")";
      case 4 -> qualifier + "n IN (SELECT n FROM " + source() + " q)";
      case 5 -> qualifier + "n IN (SELECT n FROM " + source() + " q UNION SELECT 3)";
      case 6 -> oneRow(qualifier);
      default -> name + dice.of(" = ", " < ", " >= ", " <> ") + present(column);
    };
  }

  /** It names a whole key, if the table has one. */
  String oneRow(String qualifier) {
    return (table.hasStableKey() ? table.key : List.of(table.number))
        .stream()
            .map(column -> qualifier + column.name() + " = " + present(column))
            .collect(joining(" AND ", "(", ")"));
  }

  /** Rows with a column n, which the statement does not change while it reads them. */
  String source() {
    List<RandomTable> apart = schema.apartFrom(table);
    return apart.isEmpty() || dice.oneIn(4)
        ? "(SELECT %d AS n UNION ALL SELECT %d UNION ALL SELECT %d)"
            .formatted(1 + dice.below(8), 1 + dice.below(8), 1 + dice.below(8))
        : dice.among(apart).name;
  }

  /** Nothing, or a RETURNING where the database has it. */
  String returning(boolean onMariaDb, String qualifier) {
    return (flavor() == UndoDatabaseKind.POSTGRESQL
                || (onMariaDb && flavor() == UndoDatabaseKind.MARIADB))
            && dice.oneIn(5)
        ? " RETURNING " + qualifier + dice.of("*", "n")
        : "";
  }
}
