package io.entente.sharding.internal.query;

import io.entente.sharding.internal.rule.RuleDefinition;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.shardingsphere.infra.binder.context.statement.SQLStatementContext;
import org.apache.shardingsphere.infra.binder.context.statement.dml.SelectStatementContext;
import org.apache.shardingsphere.infra.exception.core.external.sql.type.wrapper.SQLWrapperException;
import org.apache.shardingsphere.infra.executor.sql.execute.result.query.QueryResult;
import org.apache.shardingsphere.infra.merge.result.MergedResult;
import org.apache.shardingsphere.infra.merge.result.impl.transparent.TransparentMergedResult;
import org.apache.shardingsphere.infra.metadata.database.ShardingSphereDatabase;
import org.apache.shardingsphere.infra.session.connection.ConnectionContext;
import org.apache.shardingsphere.infra.session.query.QueryContext;

/**
 * Judges each run of a statement, where {@link StatementCheck} judges only its text. Its parameters
 * decide whether one shard answers it, and that shard's answer needs no judging.
 */
public final class ExecutionCheck {
  private static final Set<String> MERGED = Set.of("count", "sum", "min", "max", "avg", "bit_xor");

  private final ColumnCatalog catalog;
  private final KeyRangeCheck ranges;

  /** Why a query must not be merged. Only its text tells that, which a merge is not given. */
  private final Map<SQLStatementContext, String> obstacles =
      Collections.synchronizedMap(new WeakHashMap<>());

  public ExecutionCheck(RuleDefinition rule, ColumnCatalog catalog) {
    this.catalog = catalog;
    ranges = new KeyRangeCheck(rule, catalog);
  }

  public void before(QueryContext query) {
    try {
      ranges.check(query.getSqlStatementContext(), query.getParameters());
      if (query.getSqlStatementContext() instanceof SelectStatementContext select) {
        SqlWords tokens = new SqlWords(query.getSql());
        if (FederationCheck.isFederated(select, query.getMetaData(), query.getUsedDatabase())) {
          new FederationCheck(catalog, tokens, select.getTablesContext().getTableNames()).check();
        } else {
          obstacleIn(tokens).ifPresent(why -> obstacles.put(select, why));
        }
      }
    } catch (SQLException e) {
      throw new SQLWrapperException(e);
    }
  }

  private Optional<String> obstacleIn(SqlWords tokens) throws SQLException {
    List<String> calls = tokens.calls();
    List<String> words = tokens.all();
    if (calls.contains("rollup") || calls.contains("cube") || tokens.has("grouping", "sets")) {
      return Optional.of("grouping sets are not merged across shards; run a query for each set");
    } else if (calls.contains("filter") && (calls.contains("avg") || words.contains("distinct"))) {
      return Optional.of("FILTER is not merged beside AVG or DISTINCT; put a CASE in the argument");
    } else if (tokens.has("using", "<") || tokens.has("using", ">") || tokens.has("using", "~")) {
      return Optional.of("ORDER BY with USING is not merged across shards; say ASC or DESC");
    } else if (tokens.has(")", "over")) {
      return Optional.of(ResultMerge.unmerged("a window"));
    }
    for (String call : calls) {
      if (!MERGED.contains(call) && catalog.isAggregate(call)) {
        return Optional.of(ResultMerge.unmerged(call));
      }
    }
    return Optional.empty();
  }

  public MergedResult merge(
      List<QueryResult> shards,
      SQLStatementContext statement,
      ShardingSphereDatabase database,
      ConnectionContext connection)
      throws SQLException {
    // The shards of one database may come as one result, joined by UNION ALL.
    if (!(statement instanceof SelectStatementContext select)
        || (shards.size() == 1 && !select.isNeedAggregateRewrite())) {
      return new TransparentMergedResult(shards.get(0));
    }
    String obstacle = obstacles.get(select);
    if (obstacle != null) {
      throw StatementCheck.refusal(obstacle);
    }
    return new ResultMerge(catalog, select, shards).run(database);
  }
}
