package io.entente.undo.internal.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the description of a table.
 *
 * @param home the barrier's schema
 * @param assumesNoTriggers whether triggers that the account cannot see may be taken for absent
 */
public record TableReader(
    UndoDialect dialect, WritingFunctions writers, String home, boolean assumesNoTriggers) {
  /** A body that sets the whole row, or passes it on, may set any column. */
  private static final Pattern WHOLE_ROW =
      Pattern.compile(
          "(?i)\\bNEW\\s*:?=|\\bINTO\\s+NEW\\b(?!\\s*\\.)|\\bRETURN\\s+(?!(NEW|OLD|NULL)\\b)");

  private static final Pattern ASSIGNED =
      Pattern.compile(
          "(?i)(?:\\bSET|,)\\s*NEW\\s*\\.\\s*[`\"]?([^`\"=:\\s]+)[`\"]?\\s*:?=|\\bINTO\\s+NEW\\s*\\.\\s*[`\"]?([\\p{L}\\w$]+)");

  /**
   * A table that has been read.
   *
   * @param flaw why it may not be written, or null
   */
  record Description(Table table, @Nullable String flaw) {}

  Description read(Connection connection, UndoDialect.TableLookup seen) throws SQLException {
    Table.Name name = seen.name();
    refuseEntentes(connection, name);
    List<Column> columns = dialect.columns(connection, name);
    List<String> visible =
        columns.stream()
            .filter(column -> !column.is(Column.Trait.INVISIBLE))
            .map(Column::name)
            .toList();
    if (!seen.columns().isEmpty()
        && seen.columns().size() != visible.size()
        && !visible.isEmpty()) {
      throw TableCache.changed(name); // MySQL describes it as it was in the transaction's snapshot.
    }
    dialect.requireRestorable(connection, name);
    List<UndoDialect.Routine> triggers = dialect.triggers(connection, name);
    WritingFunctions.Reading known = writers.read(connection);
    List<UndoDialect.Routine> reaching =
        dialect.expressions(connection, name).stream()
            .filter(each -> known.isReachedBy(each.body()))
            .toList();
    Table table =
        new KeyReader(columns)
            .table(
                connection,
                dialect,
                name,
                sideEffects(
                    columns, triggers, reaching, dialect.policies(connection, name), known));
    if (table.keyless() && columns.stream().anyMatch(column -> column.form() == ValueFormat.LIST)) {
      throw SqlRefusals.because(name + " has an array and no key");
    }
    for (UndoDialect.Routine trigger : triggers) {
      if (writers.writes(trigger, known) || callsHiddenFunction(connection, trigger, known)) {
        return new Description(
            table,
            "trigger "
                + Text.quote(trigger.name())
                + " of "
                + name
                + " may write other rows; see JdbcUndoLog.trusting");
      }
    }
    return new Description(
        table,
        reaching.stream().anyMatch(each -> each.name().isEmpty())
            ? "a check or a type of "
                + name
                + " calls a function that may write rows; see JdbcUndoLog.trusting"
            : null);
  }

  void requireVisibleTriggers(Connection connection, Table.Name name) throws SQLException {
    if (!assumesNoTriggers) {
      dialect.requireVisibleTriggers(connection, name);
    }
  }

  private boolean callsHiddenFunction(
      Connection connection, UndoDialect.Routine trigger, WritingFunctions.Reading known)
      throws SQLException {
    for (String call :
        writers.isTrusted(trigger.name())
            ? Set.<String>of()
            : WritingFunctions.calls(requireNonNull(trigger.body()))) {
      if (!known.functions().contains(call)
          && !writers.isTrusted(call)
          && dialect.isHiddenFunction(connection, call)) {
        return true;
      }
    }
    return false;
  }

  private Table.SideEffects sideEffects(
      List<Column> columns,
      List<UndoDialect.Routine> triggers,
      List<UndoDialect.Routine> reaching,
      @Nullable String policies,
      WritingFunctions.Reading known) {
    String bodies =
        triggers.stream()
            .map(each -> requireNonNullElse(each.body(), ""))
            .collect(Collectors.joining("\n"));
    String lower = bodies.toLowerCase(Locale.ROOT);
    boolean any =
        triggers.stream().anyMatch(each -> each.body() == null) || WHOLE_ROW.matcher(bodies).find();
    Set<String> assigned =
        ASSIGNED
            .matcher(lower)
            .results()
            .map(found -> requireNonNullElse(found.group(1), found.group(2)))
            .collect(Collectors.toSet());
    Set<String> settings = new TreeSet<>(WritingFunctions.settings(bodies + policies));
    if (policies != null
        || !Collections.disjoint(WritingFunctions.calls(bodies), known.functions())) {
      settings.addAll(known.settings());
      settings.addAll(
          dialect.syntax().family() == SqlSyntax.Family.POSTGRESQL
              ? List.of("role", "search_path")
              : List.of());
    }
    return new Table.SideEffects(
        !triggers.isEmpty(),
        names(columns, name -> any || lower.contains(name)),
        names(columns, assigned::contains),
        reaching.stream()
            .map(UndoDialect.Routine::name)
            .filter(name -> !name.isEmpty())
            .collect(Collectors.toSet()),
        List.copyOf(settings));
  }

  private static Set<String> names(List<Column> columns, Predicate<String> inLowerCase) {
    return columns.stream()
        .map(Column::name)
        .filter(name -> inLowerCase.test(name.toLowerCase(Locale.ROOT)))
        .collect(Collectors.toSet());
  }

  /** Locks are by barrier store, so those who use another schema's own would not wait for ours. */
  private void refuseEntentes(Connection connection, Table.Name name) throws SQLException {
    if (!name.schema().equals(home)
        && !SqlBuilder.of(
                "SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ? AND"
                    + " LOWER(TABLE_NAME) = 'entente_barrier_store'",
                name.schema())
            .query(connection, row -> true)
            .isEmpty()) {
      throw SqlRefusals.because(
          name
              + " is in a schema that has a barrier of its own; write it through a data source on"
              + " that schema");
    } else if (name.table().toLowerCase(Locale.ROOT).matches("entente_(barrier|idempotence).*")) {
      throw SqlRefusals.because(
          name
              + " is Entente's own; give barriers and idempotence stores the data source that is"
              + " not wrapped");
    }
  }
}
