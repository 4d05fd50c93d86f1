package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.Sql;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table.
 *
 * @param type in the database's own words
 * @param read the expression that gives its value exactly, with %s for the column
 * @param write the expression that turns such a value back, with one parameter
 */
public record Column(
    String name,
    String quoted,
    String type,
    Form form,
    String read,
    String write,
    Set<Trait> traits) {
  /** What is special about a column. */
  public enum Trait {
    /** The database computes it from the others, so it is neither compared nor written. */
    COMPUTED,
    /** An UPDATE changes it, unless it is set. */
    ON_UPDATE,
    /** It is numbered automatically. */
    SERIAL,
    /** It compares without regard to letter case. */
    CASELESS,
    /** An INSERT that lists no columns leaves it out. */
    INVISIBLE
  }

  static Set<Trait> traits(Map<Trait, Boolean> present) {
    return present.keySet().stream()
        .filter(trait -> present.getOrDefault(trait, false))
        .collect(Collectors.toSet());
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }

  public Sql value(@Nullable String value) {
    return new Sql().add(write, form.binding(value));
  }
}
