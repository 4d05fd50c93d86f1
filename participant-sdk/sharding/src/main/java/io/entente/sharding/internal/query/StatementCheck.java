package io.entente.sharding.internal.query;

import io.entente.sharding.internal.Placement;
import io.entente.sharding.internal.rule.RuleDefinition;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.shardingsphere.infra.hint.SQLHintUtils;
import org.apache.shardingsphere.infra.parser.SQLParserEngine;
import org.apache.shardingsphere.sql.parser.statement.core.extractor.SubqueryExtractor;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.assignment.ColumnAssignmentSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.assignment.InsertValuesSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.column.ColumnSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.simple.SimpleExpressionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.subquery.SubquerySegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.item.ColumnProjectionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.item.ExpressionProjectionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.item.ShorthandProjectionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.order.item.ExpressionOrderByItemSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.generic.table.SimpleTableSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.generic.table.TableSegment;
import org.apache.shardingsphere.sql.parser.statement.core.statement.SQLStatement;
import org.apache.shardingsphere.sql.parser.statement.core.statement.dml.DeleteStatement;
import org.apache.shardingsphere.sql.parser.statement.core.statement.dml.InsertStatement;
import org.apache.shardingsphere.sql.parser.statement.core.statement.dml.SelectStatement;
import org.apache.shardingsphere.sql.parser.statement.core.statement.dml.UpdateStatement;
import org.jspecify.annotations.Nullable;

/** Tells reads from writes, and refuses what ShardingSphere would run with a wrong effect. */
public final class StatementCheck {
  private static final Pattern QUERY = Pattern.compile("\\bselect\\b", Pattern.CASE_INSENSITIVE);
  private static final Pattern STRING = Pattern.compile("'[^']*+'");

  /** With one of these, a quote may not be the edge of a string. */
  private static final Pattern OTHER_QUOTING = Pattern.compile("[\\\\\"`$#]|--|/\\*");

  private static final Pattern AGGREGATE =
      Pattern.compile(
          "\\b(sum|count|min|max|avg|stddev\\w*|variance|var_\\w+|\\w*agg|group_concat|bool_\\w+"
              + "|every|bit_(and|or|xor)|median|mode|percentile_\\w+|corr|covar_\\w+|regr_\\w+|any_value)\\s*\\(",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern UNMERGED =
      Pattern.compile(
          "\\)\\s*over\\b|\\bfetch\\s+(first|next)\\b|\\bdistinct\\s+on\\b",
          Pattern.CASE_INSENSITIVE);

  private final RuleDefinition rule;
  private final SQLParserEngine parser;
  private final KeyConditionCheck conditions;

  /** What a statement does to the rows that it finds. */
  public enum Effect {
    READS,
    /** It may lock a row and leave it as it was, so that the undo log keeps no image of it. */
    LOCKS,
    /** It changes every row that it finds. */
    WRITES
  }

  public StatementCheck(RuleDefinition rule, SQLParserEngine parser) {
    this.rule = rule;
    this.parser = parser;
    conditions = new KeyConditionCheck(rule);
  }

  public Effect effectOf(String sql) throws SQLException {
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
      conditions.check(update.getWhere());
    } else if (statement instanceof DeleteStatement delete) {
      conditions.check(delete.getWhere());
    } else {
      throw refusal("only SELECT, INSERT, UPDATE and DELETE run on sharded tables");
    }
    if (queriesIn(sql) > 0) {
      throw refusal("a query inside a write would see only one shard; run it first");
    }
    boolean changesAll =
        statement instanceof DeleteStatement
            || (statement instanceof InsertStatement insert
                && insert.getOnDuplicateKeyColumns().isEmpty());
    return changesAll ? Effect.WRITES : Effect.LOCKS;
  }

  private Effect effectOf(SelectStatement select, String sql) throws SQLException {
    checkConditions(select);
    for (SubquerySegment inner : SubqueryExtractor.extractSubquerySegments(select, true)) {
      checkConditions(inner.getSelect());
      if (inner.getSelect().getLock().isPresent()) {
        throw refusal("a subquery or a union runs in memory, and would lock nothing");
      }
    }
    checkMerge(select, sql);
    if (select.getWithSegment().isPresent()) {
      throw refusal("WITH would run on each shard alone");
    } else if (select.getLock().isEmpty()) {
      return Effect.READS;
    } else if (queriesIn(sql) > 1
        || select.getHaving().isPresent()
        || !(select.getFrom().orElse(null) instanceof SimpleTableSegment)) {
      throw refusal("a locking read must be of one table, since a join in memory locks nothing");
    }
    return Effect.LOCKS;
  }

  private void checkConditions(SelectStatement select) throws SQLException {
    conditions.check(select.getWhere());
    conditions.checkJoins(select.getFrom().orElse(null));
  }

  /** For these, ShardingSphere would return each shard's own answer. */
  private static void checkMerge(SelectStatement select, String sql) throws SQLException {
    if (UNMERGED.matcher(code(sql)).find()) {
      throw refusal(
          "windows, DISTINCT ON and FETCH are not merged across shards; page with LIMIT and"
              + " OFFSET");
    }
    if (select.getProjections() != null
        && select.getProjections().getProjections().stream()
            .anyMatch(
                each ->
                    each instanceof ExpressionProjectionSegment expression
                        && AGGREGATE.matcher(expression.getText()).find())) {
      throw refusal("only a bare COUNT, SUM, MIN, MAX or AVG is merged across shards");
    }
    if (select.getOrderBy().stream()
        .flatMap(order -> order.getOrderByItems().stream())
        .anyMatch(
            each ->
                each instanceof ExpressionOrderByItemSegment expression
                    && AGGREGATE.matcher(expression.getText()).find())) {
      throw refusal("an aggregate in ORDER BY is not merged; select it, and order by its alias");
    }
    if (select.getProjections() != null
        && select.getProjections().isDistinctRow()
        && (select.getGroupBy().isPresent()
            || !select.getProjections().getProjections().stream()
                .allMatch(
                    each ->
                        each instanceof ColumnProjectionSegment
                            || each instanceof ShorthandProjectionSegment))) {
      throw refusal("only a DISTINCT of plain columns, with no GROUP BY, is merged across shards");
    }
  }

  /** ShardingSphere would place some expressions by their text, and NOW() by its own clock. */
  private void check(InsertStatement insert) throws SQLException {
    List<String> keys = keysOf(insert.getTable().orElse(null));
    List<String> columns = insert.getColumns().stream().map(StatementCheck::nameOf).toList();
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

  static String nameOf(ColumnSegment column) {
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

  public static SQLException refusal(String why) {
    return new SQLFeatureNotSupportedException(why, "0A000");
  }
}
