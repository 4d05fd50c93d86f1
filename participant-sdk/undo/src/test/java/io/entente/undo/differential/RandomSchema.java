package io.entente.undo.differential;

import static io.entente.undo.differential.RandomTable.names;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.differential.RandomTable.Column;
import io.entente.undo.differential.RandomTable.Role;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A few random tables, with foreign keys that form chains, diamonds, rings and self-references. */
final class RandomSchema {
  final UndoDatabaseKind kind;
  final List<RandomTable> tables = new ArrayList<>();

  private final SeededChoices choices;
  private final List<Link> links = new ArrayList<>();

  private record Link(RandomTable child, RandomTable parent, boolean restricts, String sql) {}

  RandomSchema(String prefix, UndoDatabaseKind kind, SeededChoices choices) {
    this.kind = kind;
    this.choices = choices;
    for (int i = 2 + choices.below(3); i > 0; i--) {
      tables.add(new RandomTable(prefix, tables.size(), kind, choices));
    }
    for (int i = choices.below(tables.size() + 3); i > 0; i--) {
      int one = choices.below(tables.size());
      int other = choices.below(tables.size());
      if (choices.oneIn(4)) {
        link(tables.get(one), tables.get(other), false);
      } else {
        link(tables.get(Math.max(one, other)), tables.get(Math.min(one, other)), one != other);
      }
    }
  }

  /** Only a link to an earlier table may be required, or no row could be the first. */
  private void link(RandomTable child, RandomTable parent, boolean downwards) {
    List<List<Column>> targets =
        parent.uniques.stream().filter(each -> each.get(0).role() != Role.RANDOM).toList();
    // A ring of rows that have no key cannot be put back.
    if (targets.isEmpty() || (!downwards && (child.key.isEmpty() || parent.key.isEmpty()))) {
      return;
    }
    List<Column> target = choices.among(targets);
    boolean inKey = downwards && fitsKey(child, target);
    boolean nullable = !inKey && !(downwards && choices.oneIn(5));
    List<String> actions = actions(nullable);
    String onDelete = choices.among(actions);
    String rules = " ON DELETE " + onDelete + " ON UPDATE " + choices.among(actions);
    // A key that changes to its children's default cannot go back while they refer to it.
    // H2 deletes the parent of a default, and leaves orphans.
    boolean defaulted =
        kind == UndoDatabaseKind.POSTGRESQL
            && onDelete.equals("SET DEFAULT")
            && !rules.endsWith("DEFAULT");
    String other = rules.contains("DEFAULT") ? "DEFAULT NULL" : "";
    List<Column> own = new ArrayList<>();
    for (Column column : target) {
      String clause = defaulted ? "DEFAULT " + column.type().constant() : other;
      own.add(
          inKey ? child.key.get(0) : child.add(column.type(), Role.REFERENCE, nullable, clause));
    }
    links.add(
        new Link(
            child,
            parent,
            !onDelete.matches("CASCADE|SET NULL"),
            "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s)%s"
                .formatted(child.name, names(own), parent.name, names(target), rules)));
  }

  private List<String> actions(boolean nullable) {
    List<String> actions = new ArrayList<>(List.of("CASCADE", "CASCADE", "CASCADE"));
    actions.add(choices.of("RESTRICT", "NO ACTION"));
    actions.addAll(nullable ? List.of("SET NULL", "SET NULL") : List.of());
    actions.addAll(!nullable || kind.isMySql() ? List.of() : List.of("SET DEFAULT"));
    return actions;
  }

  private static boolean fitsKey(RandomTable child, List<Column> target) {
    return target.size() == 1
        && !child.key.isEmpty()
        && child.key.get(0).role() == Role.PLAIN
        && child.key.get(0).type().equals(target.get(0).type());
  }

  List<String> create() {
    List<String> all = new ArrayList<>();
    tables.forEach(table -> all.addAll(table.create()));
    links.forEach(link -> all.add(link.sql));
    return all;
  }

  boolean hasLinks() {
    return !links.isEmpty();
  }

  boolean hasParent(RandomTable table) {
    return links.stream().anyMatch(link -> link.child.equals(table));
  }

  /** The tables whose rows refer to this one's, at any distance. */
  Set<RandomTable> below(RandomTable table) {
    Set<RandomTable> found = new HashSet<>();
    for (int level = 0; level < tables.size(); level++) {
      for (Link link : links) {
        if (link.parent.equals(table) || found.contains(link.parent)) {
          found.add(link.child);
        }
      }
    }
    return found;
  }

  /**
   * Whether the outcome of a write to several of its rows can depend on their order: one row's
   * cascade may reach another, or remove a row that holds another back.
   */
  boolean isTangled(RandomTable table) {
    Set<RandomTable> below = below(table);
    List<Link> reached =
        links.stream()
            .filter(link -> link.parent.equals(table) || below.contains(link.parent))
            .toList();
    return below.contains(table)
        || (reached.size() > below.size() && reached.stream().anyMatch(Link::restricts));
  }

  /** The other tables that a write to this one leaves alone. */
  List<RandomTable> apartFrom(RandomTable table) {
    Set<RandomTable> below = below(table);
    return tables.stream().filter(each -> !each.equals(table) && !below.contains(each)).toList();
  }
}
