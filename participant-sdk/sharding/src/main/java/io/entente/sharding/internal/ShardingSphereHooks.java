package io.entente.sharding.internal;

import java.util.function.Consumer;
import org.apache.shardingsphere.infra.binder.context.statement.SQLStatementContext;
import org.apache.shardingsphere.infra.config.props.ConfigurationProperties;
import org.apache.shardingsphere.infra.config.rule.RuleConfiguration;
import org.apache.shardingsphere.infra.database.core.type.DatabaseType;
import org.apache.shardingsphere.infra.executor.audit.SQLAuditor;
import org.apache.shardingsphere.infra.merge.engine.merger.ResultMerger;
import org.apache.shardingsphere.infra.merge.engine.merger.ResultMergerEngine;
import org.apache.shardingsphere.infra.metadata.database.ShardingSphereDatabase;
import org.apache.shardingsphere.infra.metadata.database.rule.RuleMetaData;
import org.apache.shardingsphere.infra.rule.ShardingSphereRule;
import org.apache.shardingsphere.infra.session.query.QueryContext;

/**
 * Has ShardingSphere call back before it runs a statement, and to merge the shards' rows. To it,
 * this is a rule, so a data source that lacks this rule is not affected.
 */
public final class ShardingSphereHooks implements ShardingSphereRule {
  /** The first merger is the only one that runs. */
  private static final int ORDER = -1000;

  private final Consumer<QueryContext> audit;
  private final ResultMerger merger;

  public ShardingSphereHooks(Consumer<QueryContext> audit, ResultMerger merger) {
    this.audit = audit;
    this.merger = merger;
  }

  @Override
  public RuleConfiguration getConfiguration() {
    return new RuleConfiguration() {};
  }

  @Override
  public int getOrder() {
    return ORDER;
  }

  /** What ShardingSphere loads as a service. */
  public static final class Service
      implements SQLAuditor<ShardingSphereHooks>, ResultMergerEngine<ShardingSphereHooks> {
    @Override
    public void audit(
        QueryContext query,
        RuleMetaData global,
        ShardingSphereDatabase database,
        ShardingSphereHooks hooks) {
      hooks.audit.accept(query);
    }

    @Override
    public ResultMerger newInstance(
        String database,
        DatabaseType type,
        ShardingSphereHooks hooks,
        ConfigurationProperties properties,
        SQLStatementContext statement) {
      return hooks.merger;
    }

    @Override
    public int getOrder() {
      return ORDER;
    }

    @Override
    public Class<ShardingSphereHooks> getTypeClass() {
      return ShardingSphereHooks.class;
    }
  }
}
