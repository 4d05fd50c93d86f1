package io.entente.sharding;

import io.entente.sharding.internal.Placement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.shardingsphere.infra.hint.SQLHintUtils;
import org.apache.shardingsphere.infra.parser.SQLParserEngine;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.assignment.ColumnAssignmentSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.assignment.InsertValuesSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.column.ColumnSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.BinaryOperationExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.ExpressionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.InExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.ListExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.simple.SimpleExpressionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.item.ExpressionProjectionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.predicate.WhereSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.generic.table.SimpleTableSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.generic.table.TableSegment;
import org.apache.shardingsphere.sql.parser.statement.core.statement.SQLStatement;
import org.apache.shardingsphere.sql.parser.statement.core.statement.dml.DeleteStatement;
import org.apache.shardingsphere.sql.parser.statement.core.statement.dml.InsertStatement;
import org.apache.shardingsphere.sql.parser.statement.core.statement.dml.SelectStatement;
import org.apache.shardingsphere.sql.parser.statement.core.statement.dml.UpdateStatement;
import org.jspecify.annotations.Nullable;

/** Tells reads from writes, and refuses what ShardingSphere would run with a wrong effect. */
final class Screen {
  private static final Pattern QUERY = Pattern.compile("\\bselect\\b", Pattern.CASE_INSENSITIVE);
  private static final Pattern STRING = Pattern.compile("'[^']*+'");

  /** With one of these, a quote may not be the edge of a string. */
  private static final Pattern OTHER_QUOTING = Pattern.compile("[\\\\\"`$#]|--|/\\*");

  private static final Pattern AGGREGATE =
      Pattern.compile(
          "\\b(sum|count|min|max|avg|stddev\\w*|variance|var_\\w+|\\w*agg|group_concat|bool_\\w+)\\s*\\(",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern UNMERGED =
      Pattern.compile("\\)\\s*over\\b|\\bfetch\\s+(first|next)\\b", Pattern.CASE_INSENSITIVE);

  private final ShardingRule rule;
  private final SQLParserEngine parser;

  enum Effect {
    READS,
    LOCKS,
    WRITES
  }

  Screen(ShardingRule rule, SQLParserEngine parser) {
    this.rule = rule;
    this.parser = parser;
  }

  Effect effectOf(String sql) throws SQLException {
    SQLStatement statement;
    try {
      statement = parser.parse(SQLHintUtils.removeHint(sql), true);
    } catch (RuntimeException e) {
      throw new SQLException("ShardingSphere cannot parse it: " + e.getMessage(), "42000", e);
    }
    if (statement instanceof SelectStatement select) {
      return effectOf(select, sql);
    } else if (statement instanceof InsertStatement insert) {
      check(insert);
    } else if (statement instanceof UpdateStatement update) {
      keepKeys(keysOf(update.getTable()), update.getSetAssignment().getAssignments());
      check(update.getWhere());
    } else if (statement instanceof DeleteStatement delete) {
      check(delete.getWhere());
    } else {
      throw refusal("only SELECT, INSERT, UPDATE and DELETE run on sharded tables");
    }
    if (queriesIn(sql) > 0) {
      throw refusal("a query inside a write would see only one shard; run it first");
    }
    return Effect.WRITES;
  }

  private Effect effectOf(SelectStatement select, String sql) throws SQLException {
    check(select.getWhere());
    checkMerge(select, sql);
    if (select.getWithSegment().isPresent()) {
      throw refusal("WITH would run on each shard alone");
    } else if (select.getLock().isEmpty()) {
      return Effect.READS;
    } else if (queriesIn(sql) > 1
        || !(select.getFrom().orElse(null) instanceof SimpleTableSegment)) {
      throw refusal("a locking read must be of one table, since a join in memory locks nothing");
    }
    return Effect.LOCKS;
  }

  /** For these, ShardingSphere would return each shard's own answer. */
  private static void checkMerge(SelectStatement select, String sql) throws SQLException {
    if (UNMERGED.matcher(code(sql)).find()) {
      throw refusal("windows and FETCH are not merged across shards; page with LIMIT and OFFSET");
    }
    if (select.getProjections() != null
        && select.getProjections().getProjections().stream()
            .anyMatch(
                each ->
                    each instanceof ExpressionProjectionSegment expression
                        && AGGREGATE.matcher(expression.getText()).find())) {
      throw refusal("only a bare COUNT, SUM, MIN, MAX or AVG is merged across shards");
    }
  }

  private void check(Optional<WhereSegment> where) throws SQLException {
    if (where.isPresent() && hasPartlyRoutedList(where.get().getExpr())) {
      throw refusal("an IN on a key must list only literals and parameters, or rows are missed");
    }
  }

  /** ShardingSphere routes by the plain values of a list, and passes over the rest. */
  private boolean hasPartlyRoutedList(ExpressionSegment condition) {
    if (condition instanceof BinaryOperationExpression both) {
      return hasPartlyRoutedList(both.getLeft()) || hasPartlyRoutedList(both.getRight());
    }
    return condition instanceof InExpression in
        && in.getLeft() instanceof ColumnSegment column
        && in.getRight() instanceof ListExpression list
        && rule.placements.values().stream()
            .anyMatch(each -> each.columns().contains(nameOf(column)))
        && !list.getItems().stream().allMatch(SimpleExpressionSegment.class::isInstance);
  }

  /** ShardingSphere would place some expressions by their text, and NOW() by its own clock. */
  private void check(InsertStatement insert) throws SQLException {
    List<String> keys = keysOf(insert.getTable().orElse(null));
    List<String> columns = insert.getColumns().stream().map(Screen::nameOf).toList();
    if (insert.getValues().isEmpty()) {
      throw refusal("an INSERT must have VALUES");
    }
    for (InsertValuesSegment row : insert.getValues()) {
      for (int i = 0; i < row.getValues().size(); i++) {
        boolean mayBeKey = i >= columns.size() || keys.contains(columns.get(i));
        if (mayBeKey && !(row.getValues().get(i) instanceof SimpleExpressionSegment)) {
          throw refusal("name the columns of an INSERT, and give keys as literals or parameters");
        }
      }
    }
    if (insert.getOnDuplicateKeyColumns().isPresent()) {
      keepKeys(keys, insert.getOnDuplicateKeyColumns().get().getColumns());
    }
  }

  private List<String> keysOf(@Nullable TableSegment table) throws SQLException {
    if (!(table instanceof SimpleTableSegment simple)) {
      throw refusal("a write must be of one table");
    }
    String name = simple.getTableName().getIdentifier().getValue().toLowerCase(Locale.ROOT);
    Placement placement = rule.placements.get(name);
    return placement == null ? List.of() : placement.columns();
  }

  private static void keepKeys(List<String> keys, Collection<ColumnAssignmentSegment> set)
      throws SQLException {
    if (set.stream()
        .flatMap(assignment -> assignment.getColumns().stream())
        .anyMatch(column -> keys.contains(nameOf(column)))) {
      throw refusal("a row would stay in its old shard if its key changed; delete and insert it");
    }
  }

  private static String nameOf(ColumnSegment column) {
    return column.getIdentifier().getValue().toLowerCase(Locale.ROOT);
  }

  /** It may count too many, and never too few. */
  private static long queriesIn(String sql) {
    return QUERY.matcher(code(sql)).results().count();
  }

  /** The SQL without its strings, where those can be told for sure. */
  private static String code(String sql) {
    return OTHER_QUOTING.matcher(sql).find() ? sql : STRING.matcher(sql).replaceAll(" ");
  }

  static SQLException refusal(String why) {
    return new SQLFeatureNotSupportedException(why, "0A000");
  }
}
