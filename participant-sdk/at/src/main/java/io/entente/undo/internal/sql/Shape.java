package io.entente.undo.internal.sql;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a statement does, cut into the pieces that its stand-ins are built from. */
public sealed interface Shape {
  /**
   * A table in a statement.
   *
   * @param name as it was written
   * @param qualifier what stands before its columns: its alias, or else its name
   * @param table its name in lower case, with no schema and no quotes
   */
  record Target(String name, String qualifier, String table) {}

  /** The tables that it writes or locks. */
  List<Target> targets();

  /** It locks nothing and writes nothing. */
  record Read() implements Shape {
    @Override
    public List<Target> targets() {
      return List.of();
    }
  }

  /**
   * A SELECT that locks the rows of these tables.
   *
   * @param head from its start to the end of its columns
   * @param source from FROM up to the lock
   * @param lock the lock, and whatever follows it
   * @param paging whatever follows the lock
   * @param equalities as in {@link Modify}, if it has one table
   */
  record LockingRead(
      List<Target> targets,
      Fragment head,
      Fragment source,
      Fragment lock,
      Fragment paging,
      boolean waits,
      Map<String, Fragment> equalities)
      implements Shape {}

  /**
   * An UPDATE or a DELETE.
   *
   * @param head all that comes before its WHERE
   * @param source its table, with any alias
   * @param filter its WHERE, ORDER BY and LIMIT
   * @param currentFilter the same, with subqueries that read what a write's would, and no older
   *     snapshot
   * @param returning the list after RETURNING
   * @param equalities the values that its WHERE requires of columns, by their names in lower case
   */
  record Modify(
      Target target,
      boolean deletes,
      Fragment head,
      Fragment source,
      Fragment filter,
      Fragment currentFilter,
      Fragment order,
      Fragment returning,
      List<Assignment> assignments,
      Map<String, Fragment> equalities)
      implements Shape {
    @Override
    public List<Target> targets() {
      return List.of(target);
    }
  }

  /**
   * An INSERT.
   *
   * @param head all but what follows here
   * @param columns as they were listed, or empty
   * @param rows empty unless it has VALUES
   */
  record Insert(
      Target target,
      Fragment head,
      List<String> columns,
      List<List<Value>> rows,
      boolean ignores,
      @Nullable Upsert upsert,
      Fragment returning)
      implements Shape {
    @Override
    public List<Target> targets() {
      return List.of(target);
    }
  }

  /**
   * What an INSERT does to a row that exists.
   *
   * @param action the assignments, which follow the head
   * @param condition the expression after its WHERE
   * @param key the columns after H2's KEY
   */
  record Upsert(
      Fragment action, Fragment condition, List<Assignment> assignments, List<String> key) {}

  /**
   * A column that is set.
   *
   * @param toItself whether to its own value, or to the one that an upsert has proposed for it
   */
  record Assignment(String column, boolean toItself) {}

  /**
   * One of the VALUES.
   *
   * @param absent whether it is NULL or DEFAULT
   * @param repeatable whether it gives the same value each time, and has no effect
   */
  record Value(Fragment text, boolean absent, boolean repeatable) {}
}
