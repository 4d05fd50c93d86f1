package io.entente.undo.internal.sql;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a statement does, cut into the pieces that its replacements are built from. */
public sealed interface StatementShape {
  /**
   * A table in a statement.
   *
   * @param name as it was written
   * @param qualifier what stands before its columns: its alias, or else its name
   * @param table its name in lower case, with no schema and no quotes
   * @param alias its alias in the same form, or else the same as the table
   */
  record Target(String name, String qualifier, String table, String alias) {}

  /** The tables that it may write or lock. */
  List<Target> targets();

  /** It locks nothing and writes nothing that needs an undo. */
  record Read() implements StatementShape {
    @Override
    public List<Target> targets() {
      return List.of();
    }
  }

  /**
   * A command about a savepoint.
   *
   * @param name as the database holds it
   */
  record SavepointCommand(SavepointVerb verb, String name) implements StatementShape {
    @Override
    public List<Target> targets() {
      return List.of();
    }
  }

  /** What such a command does. */
  enum SavepointVerb {
    SET,
    ROLL_BACK,
    RELEASE
  }

  /**
   * A SELECT that locks the rows of these tables.
   *
   * @param head from its start to the end of its columns
   * @param source from FROM up to the lock
   * @param lock the lock, and whatever follows it
   * @param paging whatever follows the lock
   * @param summary null unless its rows are made from several of the tables' rows
   * @param equalities as in {@link Filter}, if it has one table
   */
  record LockingRead(
      List<Target> targets,
      SqlFragment head,
      SqlFragment source,
      SqlFragment lock,
      SqlFragment paging,
      boolean waits,
      @Nullable Summary summary,
      Map<String, SqlFragment> equalities)
      implements StatementShape {}

  /**
   * What a query with aggregates, DISTINCT or GROUP BY is made from.
   *
   * @param source from FROM to the end of its WHERE
   */
  record Summary(SqlFragment with, SqlFragment source, SqlFragment lock) {}

  /**
   * An UPDATE or a DELETE.
   *
   * @param with the WITH clause before it
   * @param head all that comes before its WHERE
   * @param source its table with any alias, or all the tables of MySQL's join
   * @param join null if it names one table
   * @param returning the list after RETURNING
   */
  record Modify(
      List<Target> targets,
      boolean deletes,
      boolean ignores,
      Query with,
      SqlFragment head,
      Query source,
      @Nullable Join join,
      Filter filter,
      SqlFragment returning,
      List<Assignment> assignments)
      implements StatementShape {}

  /**
   * The other tables of an UPDATE or a DELETE.
   *
   * @param from the list after PostgreSQL's FROM or USING
   * @param tables all the plain tables of MySQL's join
   */
  record Join(SqlFragment from, List<Target> tables) {}

  /**
   * What picks the rows of an UPDATE or a DELETE.
   *
   * @param condition the expression after WHERE
   * @param locks whether a subquery in the statement locks rows
   * @param repeatable whether picking them once more has no effect, and depends on no chance
   * @param equalities the values that the condition requires of columns, by their names in lower
   *     case
   */
  record Filter(
      Query condition,
      SqlFragment order,
      SqlFragment limit,
      boolean locks,
      boolean repeatable,
      Map<String, SqlFragment> equalities) {}

  /**
   * A part of a write that may have queries in it.
   *
   * @param current the same, with queries that read what a write's would, and no older snapshot
   */
  record Query(SqlFragment plain, SqlFragment current) {
    public boolean isEmpty() {
      return plain.isEmpty();
    }
  }

  /**
   * An INSERT or a REPLACE, or H2's MERGE with KEY.
   *
   * @param head all that comes before an upsert's assignments, or before RETURNING
   * @param opening from its start to the end of its table
   * @param columns as they were listed, or empty
   * @param rows empty if it has a query
   * @param tail the part of the head that follows the rows or the query
   */
  record Insert(
      Target target,
      Conflict conflict,
      SqlFragment head,
      SqlFragment opening,
      List<String> columns,
      List<List<Value>> rows,
      Select select,
      SqlFragment tail,
      @Nullable Upsert upsert,
      SqlFragment returning)
      implements StatementShape {
    @Override
    public List<Target> targets() {
      return List.of(target);
    }
  }

  /** What an INSERT does with a row that exists, unless it updates that. */
  enum Conflict {
    FAIL,
    IGNORE,
    REPLACE
  }

  /**
   * The query of an INSERT, which may be empty.
   *
   * @param columns its columns, or empty if they cannot be told apart
   * @param repeatable whether running it once more gives the same rows, and has no effect; the
   *     columns say so for themselves
   * @param namesTarget whether it reads the INSERT's own table with no alias
   */
  record Select(Query query, List<Value> columns, boolean repeatable, boolean namesTarget) {}

  /**
   * How an INSERT updates a row that exists.
   *
   * @param action the assignments, which follow the head
   * @param condition the expression after its WHERE
   * @param key the columns after H2's KEY
   */
  record Upsert(
      SqlFragment action, SqlFragment condition, List<Assignment> assignments, List<String> key) {}

  /**
   * A MERGE with USING.
   *
   * @param table its table, with any alias
   * @param using what follows USING, up to ON
   * @param head all that comes before its first WHEN
   */
  record Merge(
      Target target,
      SqlFragment with,
      SqlFragment table,
      SqlFragment using,
      SqlFragment on,
      SqlFragment head,
      List<When> clauses,
      List<Assignment> assignments,
      boolean deletes)
      implements StatementShape {
    @Override
    public List<Target> targets() {
      return List.of(target);
    }
  }

  /**
   * A clause of a MERGE.
   *
   * @param condition the expression after its AND
   * @param action from THEN to its end
   */
  record When(boolean matched, SqlFragment condition, SqlFragment action) {}

  /**
   * A statement with writes inside its WITH clause, on PostgreSQL.
   *
   * @param opening WITH, and any RECURSIVE
   * @param main what follows the clause
   */
  record Compound(SqlFragment opening, List<Member> members, Member main)
      implements StatementShape {
    @Override
    public List<Target> targets() {
      return Stream.concat(members.stream(), Stream.of(main))
          .flatMap(member -> member.shape.targets().stream())
          .toList();
    }
  }

  /**
   * A query or a write of such a statement.
   *
   * @param name as it was written, or empty for the main one
   * @param whole all of it, from its name on
   * @param write all of a write that comes before RETURNING
   */
  record Member(
      String name,
      SqlFragment whole,
      StatementShape shape,
      SqlFragment write,
      SqlFragment returning) {}

  /**
   * A column that is set.
   *
   * @param owner the alias or table before it in lower case, or empty
   * @param value null if only a part of it is set, or one query sets several
   * @param toItself whether to its own value
   */
  record Assignment(String owner, String column, @Nullable Value value, boolean toItself) {}

  /**
   * An expression that a column is given.
   *
   * @param repeatable whether it gives the same value each time, and has no effect
   * @param steady whether at most the time changes it
   * @param names the words in it, in lower case
   */
  record Value(SqlFragment text, boolean repeatable, boolean steady, Set<String> names) {
    public boolean is(String keyword) {
      return text.text().equalsIgnoreCase(keyword);
    }
  }
}
