package io.entente.sharding.internal.query;

import io.entente.sharding.internal.rule.RuleDefinition;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.shardingsphere.sql.parser.statement.core.extractor.ExpressionExtractor;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.column.ColumnSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.BetweenExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.BinaryOperationExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.ExpressionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.InExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.ListExpression;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.expr.simple.SimpleExpressionSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.predicate.AndPredicate;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.predicate.WhereSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.generic.table.JoinTableSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.generic.table.TableSegment;
import org.jspecify.annotations.Nullable;

/** Refuses the conditions on keys by which ShardingSphere would pass over a shard that has rows. */
final class KeyConditionCheck {
  private static final Set<String> COMPARISONS = Set.of("<", "<=", ">", ">=");
  private static final Set<String> OUTER = Set.of("LEFT", "RIGHT", "FULL");

  private final Set<String> keys;

  private enum Kind {
    VALUES,
    /** ShardingSphere routes by the plain values of a list, and passes over the rest. */
    PARTLY_READ_VALUES,
    RANGE,
    /** ShardingSphere takes it for its opposite. */
    MISREAD_RANGE
  }

  /**
   * A comparison of a column with values.
   *
   * @param owner what qualifies the column, or empty
   */
  private record Term(String owner, String column, Kind kind) {
    static Stream<Term> of(ExpressionSegment operand, Kind kind) {
      if (!(operand instanceof ColumnSegment column)) {
        return Stream.empty();
      }
      String owner = column.getOwner().map(each -> each.getIdentifier().getValue()).orElse("");
      return Stream.of(
          new Term(owner.toLowerCase(Locale.ROOT), StatementCheck.nameOf(column), kind));
    }

    /**
     * ShardingSphere asks just one shard if it thinks that two terms exclude each other. To it, the
     * integer 2 is not the long 2.
     */
    boolean maySeemToExclude(Term other) {
      return column.equals(other.column)
          && (owner.isEmpty() || other.owner.isEmpty() || owner.equals(other.owner))
          && (kind == Kind.MISREAD_RANGE
              || other.kind == Kind.MISREAD_RANGE
              || (kind == Kind.VALUES && other.kind == Kind.VALUES));
    }
  }

  KeyConditionCheck(RuleDefinition rule) {
    keys =
        rule.placements.values().stream()
            .flatMap(placement -> placement.columns().stream())
            .collect(Collectors.toUnmodifiableSet());
  }

  void check(Optional<WhereSegment> where) throws SQLException {
    if (where.isPresent()) {
      check(where.get().getExpr(), false);
    }
  }

  /** ShardingSphere routes by an ON as by a WHERE. */
  void checkJoins(@Nullable TableSegment from) throws SQLException {
    checkJoins(from, false);
  }

  private void checkJoins(@Nullable TableSegment from, boolean inOuter) throws SQLException {
    if (from instanceof JoinTableSegment join) {
      boolean outer = inOuter || OUTER.contains(String.valueOf(join.getJoinType()));
      if (join.getCondition() != null) {
        check(join.getCondition(), outer);
      }
      checkJoins(join.getLeft(), outer);
      checkJoins(join.getRight(), outer);
    }
  }

  private void check(ExpressionSegment condition, boolean keepsUnmatched) throws SQLException {
    for (AndPredicate all : ExpressionExtractor.extractAndPredicates(condition)) {
      List<Term> terms =
          all.getPredicates().stream()
              .flatMap(KeyConditionCheck::termOf)
              .filter(term -> keys.contains(term.column))
              .toList();
      for (int i = 0; i < terms.size(); i++) {
        Term term = terms.get(i);
        if (term.kind == Kind.PARTLY_READ_VALUES) {
          throw StatementCheck.refusal(
              "an IN on a key must list only literals and parameters, or rows are missed");
        } else if (terms.subList(0, i).stream().anyMatch(term::maySeemToExclude)) {
          throw StatementCheck.refusal(
              "these conditions on "
                  + term.column
                  + " would miss rows; give it one = or IN, put it left of < and >, and use no"
                  + " NOT BETWEEN");
        } else if (keepsUnmatched && term.kind == Kind.VALUES) {
          throw StatementCheck.refusal(
              "a value for " + term.column + " in the ON of an outer join would miss rows");
        }
      }
    }
  }

  private static Stream<Term> termOf(ExpressionSegment predicate) {
    if (predicate instanceof InExpression in
        && !in.isNot()
        && in.getRight() instanceof ListExpression list) {
      boolean plain = list.getItems().stream().allMatch(SimpleExpressionSegment.class::isInstance);
      return Term.of(in.getLeft(), plain ? Kind.VALUES : Kind.PARTLY_READ_VALUES);
    } else if (predicate instanceof BetweenExpression between) {
      return Term.of(between.getLeft(), between.isNot() ? Kind.MISREAD_RANGE : Kind.RANGE);
    } else if (predicate instanceof BinaryOperationExpression both
        && !(both.getLeft() instanceof ColumnSegment && both.getRight() instanceof ColumnSegment)) {
      if (both.getOperator().equals("=")) {
        return Stream.concat(
            Term.of(both.getLeft(), Kind.VALUES), Term.of(both.getRight(), Kind.VALUES));
      } else if (COMPARISONS.contains(both.getOperator())) {
        return Stream.concat(
            Term.of(both.getLeft(), Kind.RANGE), Term.of(both.getRight(), Kind.MISREAD_RANGE));
      }
    }
    return Stream.empty();
  }
}
