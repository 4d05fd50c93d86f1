package io.entente.sharding.internal.query;

import io.entente.sharding.internal.query.ColumnCatalog.Collation;
import io.entente.sharding.internal.rule.RuleDefinition;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.shardingsphere.infra.binder.context.statement.SQLStatementContext;
import org.apache.shardingsphere.infra.binder.context.type.TableAvailable;
import org.apache.shardingsphere.infra.binder.context.type.WhereAvailable;
import org.apache.shardingsphere.sql.parser.statement.core.extractor.ExpressionExtractor;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.column.ColumnSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.BetweenExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.BinaryOperationExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.ExpressionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.InExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.TypeCastExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.simple.LiteralExpressionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.simple.ParameterMarkerExpressionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.predicate.AndPredicate;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.predicate.WhereSegment;
import org.jspecify.annotations.Nullable;

/**
 * ShardingSphere passes over shards where a key's bounds and values exclude each other in Java's
 * order. This refuses such conditions, unless the database would surely agree.
 */
final class KeyRangeCheck {
  private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

  private final RuleDefinition rule;
  private final ColumnCatalog catalog;

  /** A value of = or IN is both a lower and an upper bound. */
  private record Bound(String column, ExpressionSegment value, boolean lower, boolean upper) {}

  KeyRangeCheck(RuleDefinition rule, ColumnCatalog catalog) {
    this.rule = rule;
    this.catalog = catalog;
  }

  void check(SQLStatementContext statement, List<Object> parameters) throws SQLException {
    if (!(statement instanceof WhereAvailable conditions
        && statement instanceof TableAvailable from)) {
      return;
    }
    for (WhereSegment where : conditions.getWhereSegments()) {
      for (AndPredicate all : ExpressionExtractor.extractAndPredicates(where.getExpr())) {
        List<Bound> bounds = new ArrayList<>();
        all.getPredicates().forEach(predicate -> collect(predicate, bounds));
        for (Bound range : bounds.stream().filter(each -> each.lower != each.upper).toList()) {
          for (Bound other : bounds) {
            if (range.column.equals(other.column) && (range.lower ? other.upper : other.lower)) {
              check(
                  from,
                  range.column,
                  valueOf((range.lower ? range : other).value, parameters),
                  valueOf((range.lower ? other : range).value, parameters));
            }
          }
        }
      }
    }
  }

  private void check(TableAvailable from, String key, @Nullable Object low, @Nullable Object high)
      throws SQLException {
    for (ColumnCatalog.Column column : catalog.columnsOf(from.getTablesContext().getTableNames())) {
      var placement = rule.placements.get(column.table());
      if (column.name().equals(key)
          && placement != null
          && placement.columns().contains(key)
          && misleads(column, low, high)) {
        throw StatementCheck.refusal(
            "these conditions on %1$s would miss rows, since Java orders its values otherwise than the database; write each bound as (%1$s < ?) IS TRUE"
                .formatted(key));
      }
    }
  }

  private static boolean misleads(
      ColumnCatalog.Column column, @Nullable Object low, @Nullable Object high) {
    if (low instanceof UUID a && high instanceof UUID b) {
      return a.compareTo(b) > 0 && a.toString().compareTo(b.toString()) < 0;
    } else if (!(low instanceof String a && high instanceof String b) || a.compareTo(b) <= 0) {
      return false;
    } else if (column.kind() != ColumnKind.TEXT) {
      return !(column.kind() == ColumnKind.PLAIN
          && DAY.matcher(a).matches()
          && DAY.matcher(b).matches());
    } else if (column.collation() == Collation.CODE_POINTS) {
      return Arrays.compare(a.codePoints().toArray(), b.codePoints().toArray()) < 0;
    }
    return column.collation() != Collation.JAVA;
  }

  private static void collect(ExpressionSegment predicate, List<Bound> bounds) {
    if (predicate instanceof InExpression in && !in.isNot()) {
      in.getExpressionList().forEach(value -> add(bounds, in.getLeft(), value, true, true));
    } else if (predicate instanceof BetweenExpression between) {
      add(bounds, between.getLeft(), between.getBetweenExpr(), true, false);
      add(bounds, between.getLeft(), between.getAndExpr(), false, true);
    } else if (predicate instanceof BinaryOperationExpression both) {
      switch (both.getOperator()) {
        case ">", ">=" -> add(bounds, both.getLeft(), both.getRight(), true, false);
        case "<", "<=" -> add(bounds, both.getLeft(), both.getRight(), false, true);
        case "=" -> {
          add(bounds, both.getLeft(), both.getRight(), true, true);
          add(bounds, both.getRight(), both.getLeft(), true, true);
        }
        default -> {}
      }
    }
  }

  private static void add(
      List<Bound> bounds,
      ExpressionSegment operand,
      ExpressionSegment value,
      boolean lower,
      boolean upper) {
    if (operand instanceof ColumnSegment column) {
      bounds.add(new Bound(StatementCheck.nameOf(column), value, lower, upper));
    }
  }

  private static @Nullable Object valueOf(ExpressionSegment value, List<Object> parameters) {
    if (value instanceof TypeCastExpression cast) {
      return valueOf(cast.getExpression(), parameters);
    } else if (value instanceof ParameterMarkerExpressionSegment marker) {
      int position = marker.getParameterMarkerIndex();
      return position < parameters.size() ? parameters.get(position) : null;
    }
    return value instanceof LiteralExpressionSegment literal ? literal.getLiterals() : null;
  }
}
