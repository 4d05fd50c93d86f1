package io.entente.undo.differential;

import static io.entente.undo.differential.RandomTable.names;
import static java.util.stream.Collectors.joining;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.differential.RandomTable.Column;
import io.entente.undo.differential.RandomTable.Role;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Random INSERTs, upserts, REPLACEs and MERGEs, which take their rows in a certain order. */
final class RandomInserts {
  private final RandomTerms terms;
  private final RandomTable table;
  private final UndoDatabaseKind kind;
  private final SeededChoices choices;
  private final List<Column> listed;

  RandomInserts(RandomTerms terms) {
    this.terms = terms;
    table = terms.table();
    kind = terms.flavor();
    choices = terms.dice();
    listed =
        table.written().stream()
            .filter(
                column ->
                    !column.isOptional()
                        || column.equals(table.number)
                        || !choices.oneIn(column.role() == Role.SERIAL ? 3 : 5))
            .toList();
  }

  /** One row, perhaps twice, to fill the table with. */
  String filling() {
    String row = "(" + list(terms::value) + ")";
    return "INSERT INTO %s (%s) VALUES %s"
        .formatted(
            table.name,
            names(listed),
            table.arbiters.isEmpty() && choices.oneIn(3) ? row + ", " + row : row);
  }

  String insert() {
    boolean ignores = kind != UndoDatabaseKind.H2 && choices.oneIn(2);
    return (ignores && kind.isMySql() ? "INSERT IGNORE" : "INSERT")
        + into()
        + (ignores && !kind.isMySql() ? " ON CONFLICT DO NOTHING" : "")
        + terms.returning(true, "");
  }

  String upsert() {
    if (kind.isMySql()) {
      boolean ignores = choices.oneIn(8);
      // The count cannot tell a row that IGNORE has passed over from one that was met.
      return choices.oneIn(3) && suitsReplace()
          ? "REPLACE" + meeting() + terms.returning(true, "")
          : (ignores ? "INSERT IGNORE" : "INSERT")
              + (ignores && terms.schema().hasParent(table) ? set() : meeting())
              + " ON DUPLICATE KEY UPDATE "
              + assignments("VALUES(%s)", table.name)
              + terms.returning(true, "");
    }
    List<List<Column>> keys = table.uniques.stream().filter(listed::containsAll).toList();
    if (kind == UndoDatabaseKind.H2 && !keys.isEmpty() && choices.oneIn(2)) {
      return "MERGE INTO %s (%s) KEY (%s) %s"
          .formatted(table.name, names(listed), names(choices.among(keys)), rows());
    } else if (kind == UndoDatabaseKind.POSTGRESQL
        && !table.arbiters.isEmpty()
        && !choices.oneIn(3)) {
      return "INSERT%s ON CONFLICT %s DO UPDATE SET %s%s%s"
          .formatted(
              into(),
              choices.among(table.arbiters),
              assignments("excluded.%s", table.name),
              choices.oneIn(4) ? " WHERE " + table.name + ".n > «3»" : "",
              terms.returning(false, ""));
    }
    return keys.isEmpty() ? insert() : merge(choices.among(keys));
  }

  /** MySQL 9.6 may replace a parent in place and change what its children refer to, unforeseen. */
  private boolean suitsReplace() {
    return kind != UndoDatabaseKind.MYSQL
        || table.arbiters.size() == 1
        || terms.schema().below(table).isEmpty();
  }

  /** In a table with no key, a row that one statement meets twice cannot always be traced. */
  private String meeting() {
    return table.key.isEmpty() && table.hasPartialUnique() ? set() : into();
  }

  /** On H2, whether a row of the source meets the one before it depends on the plan. */
  private String merge(List<Column> key) {
    String source =
        Stream.generate(() -> "(" + list(terms::typed) + ")")
            .limit(
                kind == UndoDatabaseKind.H2 || terms.schema().isTangled(table)
                    ? 1
                    : 1 + choices.below(2))
            .collect(joining(", "));
    String update = " WHEN MATCHED THEN UPDATE SET " + assignments("s.%s", "x");
    String delete = " WHEN MATCHED AND x.n > «4» THEN DELETE";
    String insert =
        " WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)"
            .formatted(names(listed), list(column -> "s." + column.name()));
    return "MERGE INTO %s x USING (VALUES %s) s (%s) ON %s%s"
        .formatted(
            table.name,
            source,
            names(listed),
            key.stream()
                .map(column -> "x.%1$s = s.%1$s".formatted(column.name()))
                .collect(joining(" AND ")),
            choices.of(update + insert, delete + update + insert, update, delete + insert, insert));
  }

  /** Takes the form of a proposed value, and the name of the row that is met. */
  private String assignments(String proposed, String met) {
    return choices.some(listed, choices.oneIn(4) ? listed.size() : 2).stream()
        .map(
            column ->
                column.name()
                    + " = "
                    + switch (identifies(column) ? 1 + choices.below(2) : choices.below(6)) {
                      case 0 -> terms.value(column);
                      case 1 -> met + "." + column.name();
                      default -> proposed.formatted(column.name());
                    })
        .collect(joining(", "));
  }

  /** A row that is met cannot be followed to a constant in such a column. */
  private boolean identifies(Column column) {
    return table.key.isEmpty()
        ? table.uniques.contains(List.of(column))
        : table.key.contains(column);
  }

  private String into() {
    return kind.isMySql() && choices.oneIn(6)
        ? set()
        : " INTO " + table.name + " (" + names(listed) + ") " + rows();
  }

  private String set() {
    return " " + table.name + " SET " + list(column -> column.name() + " = " + cell(column));
  }

  private String rows() {
    return switch (choices.below(8)) {
      // Each row follows from its n alone.
      case 0 ->
          "SELECT %s FROM %s q WHERE q.n %s %s ORDER BY q.n"
              .formatted(
                  list(each -> each.type().equals(ColumnType.INT) ? "q.n" : terms.typed(each)),
                  terms.source(),
                  choices.of("=", "<", ">"),
                  terms.present(table.number));
      case 1 -> "SELECT " + list(terms::typed) + " UNION ALL SELECT " + list(terms::typed);
      default ->
          Stream.generate(() -> "(" + list(this::cell) + ")")
              .limit(choices.oneIn(2) ? 1 : 2 + choices.below(2))
              .collect(joining(", ", "VALUES ", ""));
    };
  }

  private String cell(Column column) {
    if (column.role() == Role.SERIAL && kind.isMySql() && choices.oneIn(3)) {
      return choices.of("«NULL»", "«0»");
    } else if (column.type().equals(ColumnType.INT) && choices.oneIn(8)) {
      return kind.isMySql() ? choices.of("«'3'»", "«4.6»", "«1» + 1") : "«1» + 1";
    }
    return column.isOptional() && choices.oneIn(10) ? "DEFAULT" : terms.value(column);
  }

  private String list(Function<Column, String> item) {
    return listed.stream().map(item).collect(joining(", "));
  }
}
