package io.entente.sharding.internal.jdbc;

import static java.util.stream.Collectors.joining;

import io.entente.sharding.internal.MemoryRepository;
import io.entente.sharding.internal.PlacementAlgorithm;
import io.entente.sharding.internal.ShardSource;
import io.entente.sharding.internal.ShardingSphereHooks;
import io.entente.sharding.internal.query.ColumnCatalog;
import io.entente.sharding.internal.query.ExecutionCheck;
import io.entente.sharding.internal.query.StatementCheck;
import io.entente.sharding.internal.query.SumWidener;
import io.entente.sharding.internal.rule.RuleDefinition;
import io.entente.sharding.internal.rule.ShardDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import javax.sql.DataSource;
import org.apache.shardingsphere.driver.jdbc.core.connection.ShardingSphereConnection;
import org.apache.shardingsphere.driver.jdbc.core.datasource.ShardingSphereDataSource;
import org.apache.shardingsphere.infra.algorithm.core.config.AlgorithmConfiguration;
import org.apache.shardingsphere.infra.autogen.version.ShardingSphereVersion;
import org.apache.shardingsphere.infra.config.mode.ModeConfiguration;
import org.apache.shardingsphere.infra.metadata.ShardingSphereMetaData;
import org.apache.shardingsphere.infra.metadata.database.ShardingSphereDatabase;
import org.apache.shardingsphere.mode.repository.standalone.StandalonePersistRepositoryConfiguration;
import org.apache.shardingsphere.parser.rule.SQLParserRule;
import org.apache.shardingsphere.sharding.api.config.ShardingRuleConfiguration;
import org.apache.shardingsphere.sharding.api.config.rule.ShardingTableReferenceRuleConfiguration;
import org.apache.shardingsphere.sharding.api.config.rule.ShardingTableRuleConfiguration;
import org.apache.shardingsphere.sharding.api.config.strategy.sharding.ComplexShardingStrategyConfiguration;
import org.apache.shardingsphere.sharding.api.config.strategy.sharding.HintShardingStrategyConfiguration;
import org.apache.shardingsphere.sharding.api.config.strategy.sharding.StandardShardingStrategyConfiguration;
import org.apache.shardingsphere.sqlfederation.config.SQLFederationRuleConfiguration;
import org.apache.shardingsphere.sqlfederation.rule.builder.DefaultSQLFederationRuleConfigurationBuilder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** ShardingSphere, set up for one rule. It lasts until that is replaced and its users have left. */
public final class ShardRouter {
  private static final Logger LOG = LoggerFactory.getLogger(ShardRouter.class);
  private static final String LOGICAL = "sharded";

  /** {@link LogicalConnection} depends on how this version chooses the thread of a statement. */
  private static final String VERSION = "5.5.2";

  final RuleDefinition rule;
  final Map<String, ShardDatabase> databases;
  final StatementCheck statementCheck;
  final SumWidener sums;
  private final ShardingSphereDataSource source;
  private int users = 1;

  ShardRouter(
      RuleDefinition rule,
      Map<String, ShardDatabase> databases,
      Map<String, ToLongFunction<String>> functions)
      throws SQLException {
    this.rule = rule;
    this.databases = databases;
    Map<String, DataSource> sources = new LinkedHashMap<>();
    for (String name : rule.databases()) {
      ShardDatabase database = ShardDatabase.named(databases, name);
      String scheme = database.postgresql() ? "jdbc:postgresql://shard.invalid/" : "jdbc:h2:mem:";
      sources.put(name, new ShardSource(database.source(), scheme + name));
    }
    ExecutionCheck audit = new ExecutionCheck(rule, new ColumnCatalog(rule, databases));
    source =
        new ShardingSphereDataSource(
            LOGICAL,
            new ModeConfiguration(
                "Standalone",
                new StandalonePersistRepositoryConfiguration(
                    MemoryRepository.TYPE, new Properties())),
            sources,
            List.of(
                translate(rule),
                new SQLFederationRuleConfiguration(
                    true,
                    false,
                    DefaultSQLFederationRuleConfigurationBuilder
                        .DEFAULT_EXECUTION_PLAN_CACHE_OPTION)),
            new Properties());
    try (ShardingSphereConnection connection = connect()) {
      ShardingSphereMetaData all =
          connection.getContextManager().getMetaDataContexts().getMetaData();
      ShardingSphereDatabase logical = all.getDatabase(LOGICAL);
      var algorithms =
          logical
              .getRuleMetaData()
              .getSingleRule(org.apache.shardingsphere.sharding.rule.ShardingRule.class)
              .getShardingAlgorithms();
      rule.placements.forEach(
          (table, placement) ->
              algorithms.put(table, new PlacementAlgorithm(placement.keys(), functions)));
      logical
          .getRuleMetaData()
          .getRules()
          .add(new ShardingSphereHooks(audit::before, audit::merge));
      var parser =
          all.getGlobalRuleMetaData()
              .getSingleRule(SQLParserRule.class)
              .getSQLParserEngine(logical.getProtocolType());
      statementCheck = new StatementCheck(rule, parser);
      sums = new SumWidener(parser, all, logical);
    }
  }

  /** It is read by reflection, since the compiler would put the constant here. */
  public static void checkVersion() {
    try {
      Object found = ShardingSphereVersion.class.getField("VERSION").get(null);
      if (!VERSION.equals(found)) {
        throw new IllegalStateException("ShardingSphere must be " + VERSION + ", and is " + found);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("ShardingSphere must be " + VERSION, e);
    }
  }

  private static ShardingRuleConfiguration translate(RuleDefinition rule) {
    ShardingRuleConfiguration all = new ShardingRuleConfiguration();
    Map<String, List<String>> alike = new TreeMap<>();
    rule.placements.forEach(
        (name, placement) -> {
          String nodes =
              rule.shards(name).stream()
                  .map(shard -> shard.database() + "." + shard.table())
                  .collect(joining(",", "<LITERAL>", ""));
          ShardingTableRuleConfiguration table = new ShardingTableRuleConfiguration(name, nodes);
          String columns = String.join(",", placement.columns());
          if (placement.isHinted()) {
            table.setTableShardingStrategy(new HintShardingStrategyConfiguration(name));
          } else if (placement.keys().size() > 1) {
            table.setTableShardingStrategy(new ComplexShardingStrategyConfiguration(columns, name));
          } else {
            table.setTableShardingStrategy(
                new StandardShardingStrategyConfiguration(columns, name));
            alike
                .computeIfAbsent(placement.keys().get(0).function(), same -> new ArrayList<>())
                .add(name);
          }
          all.getTables().add(table);
          all.getShardingAlgorithms()
              .put(name, new AlgorithmConfiguration(PlacementAlgorithm.TYPE, new Properties()));
        });
    // Tables that are placed alike are joined on their keys in the databases, shard by shard.
    for (List<String> tables : alike.values()) {
      if (tables.size() > 1) {
        all.getBindingTableGroups()
            .add(
                new ShardingTableReferenceRuleConfiguration(
                    tables.get(0), String.join(",", tables)));
      }
    }
    return all;
  }

  ShardingSphereConnection connect() {
    return (ShardingSphereConnection) source.getConnection();
  }

  synchronized void enter() {
    users++;
  }

  synchronized void leave() {
    if (--users == 0) {
      try {
        source.close();
      } catch (SQLException e) {
        LOG.warn("cannot close the data source of a replaced rule", e);
      }
    }
  }
}
