package io.entente.sharding.internal.query;

import io.entente.sharding.internal.query.ColumnCatalog.Collation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.shardingsphere.infra.binder.context.segment.select.orderby.OrderByItem;
import org.apache.shardingsphere.infra.binder.context.segment.select.projection.Projection;
import org.apache.shardingsphere.infra.binder.context.segment.select.projection.impl.AggregationProjection;
import org.apache.shardingsphere.infra.binder.context.segment.select.projection.impl.DerivedProjection;
import org.apache.shardingsphere.infra.binder.context.statement.dml.SelectStatementContext;
import org.apache.shardingsphere.infra.database.core.metadata.database.enums.NullsOrderType;
import org.apache.shardingsphere.infra.executor.sql.execute.result.query.QueryResult;
import org.apache.shardingsphere.infra.executor.sql.execute.result.query.QueryResultMetaData;
import org.apache.shardingsphere.infra.merge.result.MergedResult;
import org.apache.shardingsphere.infra.metadata.database.ShardingSphereDatabase;
import org.apache.shardingsphere.infra.metadata.database.schema.model.ShardingSphereSchema;
import org.apache.shardingsphere.sharding.merge.common.IteratorStreamMergedResult;
import org.apache.shardingsphere.sharding.merge.dql.groupby.GroupByMemoryMergedResult;
import org.apache.shardingsphere.sharding.merge.dql.groupby.GroupByStreamMergedResult;
import org.apache.shardingsphere.sharding.merge.dql.orderby.OrderByStreamMergedResult;
import org.apache.shardingsphere.sharding.merge.dql.pagination.LimitDecoratorMergedResult;
import org.apache.shardingsphere.sql.parser.statement.core.enums.OrderDirection;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.order.item.ColumnOrderByItemSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.order.item.IndexOrderByItemSegment;
import org.apache.shardingsphere.sql.parser.statement.core.segment.dml.order.item.TextOrderByItemSegment;
import org.apache.shardingsphere.sql.parser.statement.core.util.SQLUtils;

/** Merges several shards' answers to one query as one database would answer it, or refuses. */
final class ResultMerge {
  private final ColumnCatalog catalog;
  private final SelectStatementContext select;
  private final List<QueryResult> shards;
  private final QueryResultMetaData columns;
  private final Map<Integer, ColumnKind> compared = new HashMap<>();
  private final Map<Integer, ExactAverage> averages = new HashMap<>();
  private final Map<Integer, AggregationProjection> aggregates = new HashMap<>();

  ResultMerge(ColumnCatalog catalog, SelectStatementContext select, List<QueryResult> shards) {
    this.catalog = catalog;
    this.select = select;
    this.shards = shards;
    columns = shards.get(0).getMetaData();
  }

  MergedResult run(ShardingSphereDatabase database) throws SQLException {
    Map<String, Integer> labels = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = columns.getColumnCount(); i > 0; i--) {
      labels.put(SQLUtils.getExactlyValue(columns.getColumnLabel(i)), i);
    }
    select.setIndexes(labels);
    mendPositions(labels);
    for (AggregationProjection each : select.getProjectionsContext().getAggregationProjections()) {
      aggregates.put(each.getIndex(), each);
      checkAggregate(each);
    }
    checkGroups();
    boolean streams = checkOrder();
    List<QueryResult> rows =
        shards.stream()
            .<QueryResult>map(shard -> new ShardRows(shard, compared, catalog.postgresql))
            .toList();
    ShardingSphereSchema schema =
        database.getSchema(catalog.postgresql ? "public" : database.getName());
    MergedResult merged;
    if (!aggregates.isEmpty() || !select.getGroupByContext().getItems().isEmpty()) {
      merged =
          streams && select.isSameGroupByAndOrderByItems()
              ? new GroupByStreamMergedResult(labels, rows, select, schema)
              : new GroupByMemoryMergedResult(rows, select, schema);
    } else if (!select.getOrderByContext().getItems().isEmpty()) {
      merged = new OrderByStreamMergedResult(rows, select, schema);
    } else {
      merged = new IteratorStreamMergedResult(rows);
    }
    if (select.getPaginationContext().isHasPagination()) {
      merged = new LimitDecoratorMergedResult(merged, select.getPaginationContext());
    }
    return new MergedRows(merged, averages);
  }

  /** ShardingSphere finds columns by their labels, and on PostgreSQL every sum is called "sum". */
  private void mendPositions(Map<String, Integer> labels) {
    List<Projection> selected = select.getProjectionsContext().getExpandProjections();
    List<OrderByItem> items = new ArrayList<>(select.getOrderByContext().getItems());
    items.addAll(select.getGroupByContext().getItems());
    for (Projection added : select.getProjectionsContext().getProjections()) {
      for (OrderByItem item : items) {
        if (added instanceof DerivedProjection derived
            && item.getSegment().equals(derived.getDerivedProjectionSegment())) {
          item.setIndex(labels.getOrDefault(derived.getColumnLabel(), item.getIndex()));
        }
      }
    }
    for (int i = 0; i < selected.size(); i++) {
      if (selected.get(i) instanceof AggregationProjection aggregate) {
        aggregate.setIndex(i + 1);
      }
      for (OrderByItem item : items) {
        if (item.getSegment() instanceof ColumnOrderByItemSegment column
            && column.getColumn().getOwner().isPresent()
            && column.getColumn().getExpression().equals(selected.get(i).getExpression())) {
          item.setIndex(i + 1);
        }
      }
    }
  }

  private void checkAggregate(AggregationProjection aggregate) throws SQLException {
    int column = aggregate.getIndex();
    String text = aggregate.getExpression();
    String argument =
        text.substring(text.indexOf('(') + 1, text.lastIndexOf(')'))
            .replaceFirst("(?i)^\\s*(distinct|all)\\b", "");
    boolean distinct = new SqlWords(text).has("(", "distinct");
    if (distinct) {
      SqlWords parts = new SqlWords(argument);
      if (parts.all().contains(",")
          && (parts.at(0).equals("(") || parts.calls().isEmpty() || parts.at(0).equals("row"))) {
        throw StatementCheck.refusal(
            text + " is not merged across shards; count a SELECT DISTINCT's rows");
      }
      requireEquality(column, argument);
      if (select.getPaginationContext().isHasPagination()
          && select.isSameGroupByAndOrderByItems()) {
        throw StatementCheck.refusal(text + " of a page of groups is not merged; leave out LIMIT");
      }
    }
    switch (aggregate.getType()) {
      case COUNT -> {}
      case BIT_XOR -> {
        if (distinct || kind(column) != ColumnKind.WHOLE) {
          throw StatementCheck.refusal(unmerged(text));
        }
      }
      case MIN, MAX -> requireOrder(column, argument);
      case SUM -> requireExactSum(column, text);
      case AVG -> {
        int count = aggregate.getDerivedAggregationProjections().get(0).getIndex();
        int sum = aggregate.getDerivedAggregationProjections().get(1).getIndex();
        requireExactSum(sum, text);
        if (catalog.postgresql) {
          averages.put(column, ExactAverage.onPostgresql(sum, count));
        } else if (distinct) {
          throw StatementCheck.refusal(
              text + " is not merged on H2; divide its SUM by its COUNT yourself");
        } else {
          averages.put(
              column, ExactAverage.onH2(sum, count, kind(column), columns.getDecimals(column)));
        }
      }
      default -> throw StatementCheck.refusal(unmerged(text));
    }
  }

  private void requireExactSum(int column, String text) throws SQLException {
    if (kind(column) != ColumnKind.WHOLE && kind(column) != ColumnKind.DECIMAL) {
      throw StatementCheck.refusal(
          "%s is of the type %s, which is not added up exactly across shards; cast its argument to NUMERIC"
              .formatted(text, columns.getColumnTypeName(column)));
    }
  }

  private void checkGroups() throws SQLException {
    if (select.getProjectionsContext().isDistinctRow()
        && select.getGroupByContext().getItems().isEmpty()) {
      // ShardingSphere does the same, but only as it begins to merge.
      for (int i = 1; i <= select.getProjectionsContext().getExpandProjections().size(); i++) {
        OrderByItem item =
            new OrderByItem(
                new IndexOrderByItemSegment(
                    -1,
                    -1,
                    i,
                    OrderDirection.ASC,
                    catalog.postgresql ? NullsOrderType.LAST : NullsOrderType.FIRST));
        item.setIndex(i);
        select.getGroupByContext().getItems().add(item);
      }
    }
    for (OrderByItem item : select.getGroupByContext().getItems()) {
      requireEquality(item.getIndex(), textOf(item));
    }
  }

  /** Returns false if groups must be gathered in memory, since their order is not known here. */
  private boolean checkOrder() throws SQLException {
    boolean wanted =
        !select.getOrderByContext().isGenerated()
            || select.getPaginationContext().isHasPagination();
    boolean streams = true;
    for (OrderByItem item : select.getOrderByContext().getItems()) {
      int column = item.getIndex();
      if (averages.containsKey(column)) {
        throw StatementCheck.refusal(
            "an order by AVG is not merged across shards; sort the groups in the application");
      } else if (aggregates.containsKey(column)) {
        continue;
      }
      requireEquality(column, textOf(item));
      if (wanted) {
        requireOrder(column, textOf(item));
      }
      streams &= hasOrder(column, textOf(item));
    }
    return streams;
  }

  private String textOf(OrderByItem item) {
    List<Projection> selected = select.getProjectionsContext().getExpandProjections();
    if (item.getIndex() <= selected.size()) {
      return selected.get(item.getIndex() - 1).getExpression();
    }
    return ((TextOrderByItemSegment) item.getSegment()).getText();
  }

  private void requireEquality(int column, String text) throws SQLException {
    ColumnKind kind = kind(column);
    if (kind == ColumnKind.OPAQUE) {
      throw StatementCheck.refusal(
          "%s is of the type %s, which is not compared exactly across shards; cast it to a number or to TEXT, or ask one shard by its key"
              .formatted(text.strip(), columns.getColumnTypeName(column)));
    } else if (kind.isText() && collation(text) == Collation.LOOSE) {
      throw unknownCollation(text);
    }
    compared.put(column, kind);
  }

  private void requireOrder(int column, String text) throws SQLException {
    requireEquality(column, text);
    if (kind(column) == ColumnKind.LABEL) {
      throw StatementCheck.refusal(
          text.strip()
              + " is an enum, whose order is not known across shards; order by a CASE that numbers"
              + " its labels, or ask one shard by its key");
    } else if (!hasOrder(column, text)) {
      throw unknownCollation(text);
    }
  }

  private boolean hasOrder(int column, String text) throws SQLException {
    return kind(column).isText()
        ? collation(text).compareTo(Collation.CODE_POINTS) <= 0
        : kind(column) != ColumnKind.LABEL;
  }

  private static SQLException unknownCollation(String text) {
    return StatementCheck.refusal(
        text.strip()
            + " has a collation that is not reproduced across shards; end it with COLLATE \"C\","
            + " give the column that collation, or ask one shard by its key");
  }

  private Collation collation(String text) {
    return catalog.collationOf(text, select.getTablesContext().getTableNames());
  }

  private ColumnKind kind(int column) throws SQLException {
    return catalog.kindOf(columns.getColumnTypeName(column), columns.getDecimals(column));
  }

  static String unmerged(String aggregate) {
    return aggregate
        + " is not merged across shards, as COUNT, SUM, MIN, MAX and AVG are; ask one shard by its"
        + " key, or select the rows and compute it in the application";
  }
}
