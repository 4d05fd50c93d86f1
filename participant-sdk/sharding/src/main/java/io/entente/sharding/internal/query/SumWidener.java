package io.entente.sharding.internal.query;

import java.util.List;
import org.apache.shardingsphere.infra.binder.context.statement.dml.SelectStatementContext;
import org.apache.shardingsphere.infra.binder.engine.SQLBindEngine;
import org.apache.shardingsphere.infra.hint.HintValueContext;
import org.apache.shardingsphere.infra.hint.SQLHintUtils;
import org.apache.shardingsphere.infra.metadata.ShardingSphereMetaData;
import org.apache.shardingsphere.infra.metadata.database.ShardingSphereDatabase;
import org.apache.shardingsphere.infra.parser.SQLParserEngine;

/**
 * The federation engine adds integers up in 32 bits and lets them overflow, so this widens them.
 */
public record SumWidener(
    SQLParserEngine parser, ShardingSphereMetaData all, ShardingSphereDatabase database) {
  /** A zero of 64 bits. ShardingSphere reads no cast to BIGINT on H2. */
  static final String ZERO = " (4294967296 - 4294967296) + ";

  public String widen(String sql) {
    SqlWords tokens = new SqlWords(sql);
    if (!tokens.has("sum", "(") || !isFederated(sql)) {
      return sql;
    }
    StringBuilder wide = new StringBuilder(sql);
    for (int i = tokens.all().size() - 1; i > 0; i--) {
      if (tokens.at(i - 1).equals("sum") && tokens.at(i).equals("(")) {
        boolean qualified = List.of("distinct", "all").contains(tokens.at(i + 1));
        wide.insert(tokens.endOf(qualified ? i + 1 : i), ZERO);
      }
    }
    return wide.toString();
  }

  private boolean isFederated(String sql) {
    return new SQLBindEngine(all, database.getName(), new HintValueContext())
                .bind(parser.parse(SQLHintUtils.removeHint(sql), true), List.of())
            instanceof SelectStatementContext select
        && FederationCheck.isFederated(select, all, database);
  }
}
