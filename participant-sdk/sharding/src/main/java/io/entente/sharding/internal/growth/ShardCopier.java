package io.entente.sharding.internal.growth;

import static java.util.stream.Collectors.joining;

import io.entente.sharding.internal.rule.ShardDatabase;
import io.entente.sharding.internal.rule.TableLayout;
import io.entente.sharding.internal.rule.WriteFence;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a shard's table in a new database equal to the one in use, a page at a time. It writes only
 * what differs, so it may stop anywhere and run again. Values travel as the database's own text.
 */
final class ShardCopier {
  /** The end of an old table's name after the switch. */
  static final String MOVED = "_moved";

  private static final int PAGE = 1000;

  private final ShardDatabase source;
  private final ShardDatabase target;
  private final String table;
  private final TableLayout shape;

  /** How many rows a shard has, and how many of them had to be written or deleted. */
  record Count(long rows, long changed) {
    Count plus(Count other) {
      return new Count(rows + other.rows, changed + other.changed);
    }
  }

  /** Throws an {@link IllegalArgumentException} if the shard cannot be moved. */
  ShardCopier(ShardDatabase source, ShardDatabase target, String table) throws SQLException {
    this.source = source;
    this.target = target;
    this.table = table;
    shape = TableLayout.of(source, table);
    String obstacle = shape.obstacle();
    if (!shape.equals(TableLayout.of(target, table))) {
      obstacle = "other columns or another primary key in " + target.name();
    } else if (source.transact(connection -> TableLayout.hasForeignKeys(connection, table))) {
      obstacle = "a foreign key, from it or to it";
    } else if (TableLayout.exists(source, table + MOVED)) {
      obstacle = "to be renamed, and " + table + MOVED + " exists";
    } else if (source.postgresql()
        && !source.transact(connection -> TableLayout.isOwn(connection, table))) {
      obstacle = "to be renamed, which only its owner may do";
    }
    if (obstacle != null) {
      throw new IllegalArgumentException(
          source.name() + "." + table + " cannot move, since it has " + obstacle);
    }
  }

  /**
   * If the source does not change meanwhile, the two tables have been read as equal when this
   * returns.
   *
   * @param allowed which states of the target's fence allow a write
   */
  Count reconcile(Predicate<WriteFence.State> allowed, Runnable heartbeat) throws SQLException {
    try {
      return pass(allowed, heartbeat, true);
    } catch (SQLException e) {
      if (!ShardDatabase.isDuplicate(e)) {
        throw e;
      }
      // An outdated row further on still has a unique value that has gone to another row.
      pass(allowed, heartbeat, false);
      return pass(allowed, heartbeat, true);
    }
  }

  private Count pass(Predicate<WriteFence.State> allowed, Runnable heartbeat, boolean inserts)
      throws SQLException {
    Count count = new Count(0, 0);
    List<@Nullable String> after = null;
    do {
      List<@Nullable String> from = after;
      List<List<@Nullable String>> page =
          source.transact(connection -> read(connection, from, null, " LIMIT " + PAGE));
      List<@Nullable String> upTo = page.size() < PAGE ? null : page.get(PAGE - 1);
      long changed =
          target.transact(
              connection -> {
                if (!allowed.test(new WriteFence(target).hold(connection))) {
                  throw new SQLTransientException("another attempt has taken over " + table);
                }
                return mend(connection, page, from, upTo, inserts);
              });
      count = count.plus(new Count(page.size(), changed));
      after = upTo;
      heartbeat.run();
    } while (after != null);
    return count;
  }

  private long mend(
      Connection connection,
      List<List<@Nullable String>> page,
      @Nullable List<@Nullable String> after,
      @Nullable List<@Nullable String> upTo,
      boolean inserts)
      throws SQLException {
    List<List<@Nullable String>> found = read(connection, after, upTo, "");
    if (found.equals(page)) {
      return 0;
    }
    List<List<@Nullable String>> outdated = without(found, page);
    List<List<@Nullable String>> missing = without(page, found);
    write(connection, "DELETE FROM " + table + " t WHERE " + keyIs("="), shape.key(), outdated);
    if (inserts) {
      List<Integer> stored =
          all().stream().filter(i -> !shape.columns().get(i).generated()).toList();
      String names = list(stored, TableLayout.Column::quoted);
      String marks = list(stored, column -> "?");
      write(
          connection,
          "INSERT INTO %s (%s) VALUES (%s)".formatted(table, names, marks),
          stored,
          missing);
      if (!read(connection, after, upTo, "").equals(page)) {
        throw new SQLException(
            target.name()
                + "."
                + table
                + " does not read back as it was written; compare its"
                + " types, collation and triggers with those in "
                + source.name());
      }
    }
    return Stream.concat(outdated.stream(), missing.stream())
        .map(row -> shape.key().stream().map(row::get).toList())
        .distinct()
        .count();
  }

  private static <T> List<T> without(List<T> rows, List<T> others) {
    Set<T> known = new HashSet<>(others);
    return rows.stream().filter(row -> !known.contains(row)).toList();
  }

  /** Reads the rows after one row's key and up to another's, where those are given. */
  private List<List<@Nullable String>> read(
      Connection connection,
      @Nullable List<@Nullable String> after,
      @Nullable List<@Nullable String> upTo,
      String limit)
      throws SQLException {
    String sql =
        "SELECT %s FROM %s t WHERE %s AND %s ORDER BY %s%s"
            .formatted(
                list(all(), this::selected),
                table,
                after == null ? "TRUE" : keyIs(">"),
                upTo == null ? "TRUE" : keyIs("<="),
                list(shape.key(), column -> "t." + column.quoted()),
                limit);
    try (PreparedStatement query = connection.prepareStatement(sql)) {
      int bound = after == null ? 0 : bind(query, 0, shape.key(), after);
      if (upTo != null) {
        bind(query, bound, shape.key(), upTo);
      }
      List<List<@Nullable String>> page = new ArrayList<>();
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          page.add(row(rows));
        }
      }
      return page;
    }
  }

  /** PostgreSQL's driver would word some values differently once it has prepared a query. */
  private String selected(TableLayout.Column column) {
    return source.postgresql() && !column.isBinary()
        ? "CAST(" + column.quoted() + " AS TEXT)"
        : column.quoted();
  }

  private List<@Nullable String> row(ResultSet rows) throws SQLException {
    List<@Nullable String> row = new ArrayList<>();
    for (TableLayout.Column column : shape.columns()) {
      if (column.isBinary()) {
        byte[] bytes = rows.getBytes(row.size() + 1);
        row.add(bytes == null ? null : HexFormat.of().formatHex(bytes));
      } else {
        row.add(rows.getString(row.size() + 1));
      }
    }
    return row;
  }

  private void write(
      Connection connection, String sql, List<Integer> columns, List<List<@Nullable String>> rows)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (List<@Nullable String> row : rows) {
        bind(statement, 0, columns, row);
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  private int bind(
      PreparedStatement statement, int skipped, List<Integer> columns, List<@Nullable String> row)
      throws SQLException {
    int index = skipped;
    for (int column : columns) {
      String value = row.get(column);
      index++;
      if (shape.columns().get(column).isBinary()) {
        statement.setBytes(index, value == null ? null : HexFormat.of().parseHex(value));
      } else if (source.postgresql()) {
        statement.setObject(index, value, Types.OTHER);
      } else {
        statement.setString(index, value);
      }
    }
    return index;
  }

  private String keyIs(String comparison) {
    return "(%s) %s (%s)"
        .formatted(
            list(shape.key(), column -> "t." + column.quoted()),
            comparison,
            list(shape.key(), column -> "?"));
  }

  private List<Integer> all() {
    return IntStream.range(0, shape.columns().size()).boxed().toList();
  }

  private String list(List<Integer> columns, Function<TableLayout.Column, String> text) {
    return columns.stream().map(shape.columns()::get).map(text).collect(joining(", "));
  }
}
