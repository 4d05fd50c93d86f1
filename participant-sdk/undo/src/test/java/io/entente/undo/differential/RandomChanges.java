package io.entente.undo.differential;

import static java.util.stream.Collectors.joining;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.differential.RandomTable.Column;
import io.entente.undo.differential.RandomTable.Role;
import java.util.List;

/** Random UPDATEs and DELETEs, whose outcome does not depend on the plan. */
final class RandomChanges {
  private final RandomTerms terms;
  private final RandomTable table;
  private final UndoDatabaseKind flavor;
  private final SeededChoices choices;
  private final boolean tangled;

  RandomChanges(RandomTerms terms) {
    this.terms = terms;
    table = terms.table();
    flavor = terms.flavor();
    choices = terms.dice();
    tangled = terms.schema().isTangled(table);
  }

  String update() {
    if (flavor != UndoDatabaseKind.H2 && choices.oneIn(4)) {
      return joinedUpdate();
    }
    boolean ignores = flavor.isMySql() && choices.oneIn(6);
    return filtered(
            "UPDATE " + (ignores ? "IGNORE " : "") + table.name + " SET " + assignments("", true),
            ignores,
            false)
        + terms.returning(false, "");
  }

  String delete() {
    if (flavor != UndoDatabaseKind.H2 && !tangled && choices.oneIn(3)) {
      return joinedDelete();
    }
    boolean ignores = flavor.isMySql() && choices.oneIn(6);
    return filtered("DELETE " + (ignores ? "IGNORE " : "") + "FROM " + table.name, ignores, true)
        + terms.returning(true, "");
  }

  String lockingRead() {
    return "SELECT * FROM " + table.name + " WHERE " + terms.condition("") + " FOR UPDATE";
  }

  private String filtered(String write, boolean ordered, boolean deletes) {
    if (flavor.isMySql()) {
      boolean limited = choices.oneIn(4);
      return where(write)
          + (ordered || limited || tangled ? " ORDER BY " + order() : "")
          + (limited ? " LIMIT «" + (1 + choices.below(3)) + "»" : "");
    } else if (tangled && (flavor == UndoDatabaseKind.H2 || !deletes || choices.oneIn(2))) {
      return write + " WHERE " + terms.oneRow("");
    } else if (table.hasStableKey() && choices.oneIn(6)) {
      return "%s WHERE (%2$s) IN (SELECT %2$s FROM %3$s ORDER BY %4$s LIMIT 2)"
          .formatted(write, RandomTable.names(table.key), table.name, order());
    }
    return where(write);
  }

  private String where(String write) {
    if ((flavor == UndoDatabaseKind.POSTGRESQL || flavor == UndoDatabaseKind.MYSQL)
        && choices.oneIn(8)) {
      return "WITH w AS (SELECT n FROM %s q WHERE n > «2») %s WHERE n IN (SELECT n FROM w)"
          .formatted(terms.source(), write);
    }
    return choices.oneIn(10)
        ? write
        : write + " WHERE " + (choices.oneIn(4) ? terms.oneRow("") : terms.condition(""));
  }

  /** Only rows that cannot be told apart are level in it. */
  private String order() {
    String direction = choices.of("", " DESC");
    return table.hasStableKey()
        ? table.key.stream().map(column -> column.name() + direction).collect(joining(", "))
        : table.written().stream()
            .map(column -> "CAST(" + column.name() + " AS BINARY)" + direction)
            .collect(joining(", "));
  }

  private String assignments(String qualifier, boolean anyColumn) {
    List<Column> columns =
        table.written().stream()
            .filter(each -> anyColumn || each.role() == Role.LOAD || each.equals(table.number))
            .toList();
    return choices.some(columns, 2).stream()
        .map(
            column ->
                (flavor.isMySql() ? qualifier : "")
                    + column.name()
                    + " = "
                    + hidden(column, qualifier, newValue(column, qualifier)))
        .collect(joining(", "));
  }

  /** In every other table, a subquery keeps a new key from being worked out beforehand. */
  private String hidden(Column column, String qualifier, String value) {
    return table.key.contains(column) && table.name.hashCode() % 2 == 0 && !value.equals("DEFAULT")
        ? "CASE WHEN (SELECT 1) = 1 THEN " + value + " ELSE " + qualifier + column.name() + " END"
        : value;
  }

  private String newValue(Column column, String qualifier) {
    String old = qualifier + column.name();
    int kind = choices.below(8);
    if (kind == 0) {
      return old;
    } else if (kind == 1 && column.isOptional() && column.role() != Role.SERIAL) {
      return "DEFAULT";
    } else if (kind < 5 && column.equals(table.number)) {
      return "MOD(" + old + ", 8) + 1";
    } else if (kind < 4 && column.type().equals(ColumnType.INT) && column.role() == Role.PLAIN) {
      // No new value is one that another row has yet to give up.
      return "CASE WHEN %1$s < 5 THEN %1$s + 4 ELSE %1$s END".formatted(old);
    }
    return terms.value(column);
  }

  private String joinedUpdate() {
    String set = assignments("x.", !tangled && choices.oneIn(2));
    String where = terms.condition("x.");
    if (flavor == UndoDatabaseKind.POSTGRESQL) {
      return "UPDATE %s x SET %s FROM %s y WHERE x.n = y.n AND %s%s"
          .formatted(table.name, set, terms.source(), where, terms.returning(false, "x."));
    }
    List<RandomTable> apart = terms.schema().apartFrom(table);
    if (!apart.isEmpty() && choices.oneIn(3)) {
      // The columns that it sets decide neither the join nor the condition.
      RandomTable other = choices.among(apart);
      List<Column> loads = loads(table);
      List<Column> others = loads(other);
      if (!loads.isEmpty() && !others.isEmpty()) {
        return "UPDATE %s x %s %s y ON x.n = y.n SET x.%s = %s, y.%s = %s WHERE %s"
            .formatted(
                table.name,
                choices.of("JOIN", "LEFT JOIN"),
                other.name,
                loads.get(0).name(),
                terms.value(loads.get(0)),
                others.get(0).name(),
                terms.value(others.get(0)),
                "x.n <> " + terms.present(table.number));
      }
    }
    return choices
        .of(
            "UPDATE %s x JOIN %s y ON x.n = y.n SET %s WHERE %s",
            "UPDATE %s x LEFT JOIN %s y ON x.n = y.n SET %s WHERE y.n IS NULL AND %s",
            "UPDATE %s x, %s y SET %s WHERE x.n = y.n AND %s")
        .formatted(table.name, terms.source(), set, where);
  }

  private static List<Column> loads(RandomTable of) {
    return of.columns.stream().filter(column -> column.role() == Role.LOAD).toList();
  }

  private String joinedDelete() {
    String where = terms.condition("x.");
    if (flavor == UndoDatabaseKind.POSTGRESQL) {
      return "DELETE FROM %s x USING %s y WHERE x.n = y.n AND %s%s"
          .formatted(table.name, terms.source(), where, terms.returning(false, "x."));
    }
    RandomSchema schema = terms.schema();
    List<RandomTable> leaves =
        schema.apartFrom(table).stream().filter(each -> schema.below(each).isEmpty()).toList();
    if (!leaves.isEmpty() && choices.oneIn(3)) {
      return "DELETE x, y FROM %s x %s %s y ON x.n = y.n WHERE %s"
          .formatted(
              table.name,
              choices.of("JOIN", "LEFT JOIN"),
              choices.among(leaves).name,
              terms.oneRow("x."));
    }
    return choices
        .of(
            "DELETE x FROM %s x JOIN %s y ON x.n = y.n WHERE %s",
            "DELETE x FROM %s x LEFT JOIN %s y ON x.n = y.n WHERE y.n IS NULL AND %s",
            "DELETE FROM x USING %s x, %s y WHERE x.n = y.n AND %s")
        .formatted(table.name, terms.source(), where);
  }
}
