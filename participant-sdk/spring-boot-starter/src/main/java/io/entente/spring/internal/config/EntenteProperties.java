package io.entente.spring.internal.config;

import io.entente.sdk.DataLoss;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The starter's settings. An unknown key is an error.
 *
 * @param servers The coordinator as host:port, or each node of a cluster.
 * @param embedded Whether to start a coordinator in this process instead, whose log is deleted at
 *     shutdown. It needs entente-testkit.
 * @param application This service's name, the same on all its instances. Default:
 *     spring.application.name.
 * @param version This service's version, for canary releases.
 * @param instance This process's name in the rules, such as its pod's. Default: a random name.
 * @param configFolder A folder for copies of the coordinator's configuration, with which the
 *     service can start while the coordinator is away.
 * @param token The token to show to a coordinator that asks for one.
 * @param sslBundle The name of the SSL bundle to connect with. Without one, there is no TLS.
 * @param mapper The name of a Jackson 2 ObjectMapper bean for inputs and results. Default: the
 *     SDK's own.
 * @param createTables Whether to create the barrier's and the idempotence tables where they are
 *     missing.
 * @param acceptDataLoss The ways in which the databases may lose a write that they have confirmed.
 *     A database that can lose one in any other way is refused.
 * @param async Whether Async methods, and tasks on executors that are beans, are part of the
 *     transaction that submits them.
 * @param concurrency How many Tries of each resource run at once, and as many of phase two.
 * @param patience How long to go on without a coordinator before an outcome is not known.
 * @param phaseTwoWait How long after the decision a caller waits for phase two.
 * @param closeTimeout How long a shutdown waits for transactions and handlers in progress.
 * @param undo The undo-log mode.
 * @param http Requests between services.
 * @param logs The log lines that go to the coordinator.
 */
@ConfigurationProperties(prefix = "entente", ignoreUnknownFields = false)
public record EntenteProperties(
    @DefaultValue List<String> servers,
    @DefaultValue("false") boolean embedded,
    @Nullable String application,
    @Nullable String version,
    @Nullable String instance,
    @Nullable String configFolder,
    @Nullable String token,
    @Nullable String sslBundle,
    @Nullable String mapper,
    @DefaultValue("true") boolean createTables,
    @DefaultValue Set<DataLoss> acceptDataLoss,
    @DefaultValue("true") boolean async,
    @DefaultValue("16") int concurrency,
    @DefaultValue("30s") Duration patience,
    @DefaultValue("5s") Duration phaseTwoWait,
    @DefaultValue("30s") Duration closeTimeout,
    @DefaultValue Undo undo,
    @DefaultValue Http http,
    @DefaultValue Logs logs) {

  /**
   * The undo-log mode.
   *
   * @param enabled Whether a rollback undoes the SQL on every data source bean.
   * @param exclude The names of data source beans to leave as they are.
   * @param lockWait How long a statement waits for rows that other transactions have locked.
   * @param trusting Triggers and functions to accept, although what they write is not undone.
   * @param ignoring Tables whose statements run with no lock and no undo, such as one that hands
   *     out ids.
   * @param versioning Columns that count for optimistic locking, each as table.column, which an
   *     undo raises. Those of Hibernate, MyBatis-Plus and Spring Data JDBC are recognized.
   * @param assumeNoTriggers Whether to allow a MySQL or MariaDB account that cannot see triggers.
   * @param survey Whether only to log, at shutdown, the statements that a global transaction would
   *     refuse. It needs no coordinator, and turns the rest of the starter off.
   */
  public record Undo(
      @DefaultValue("true") boolean enabled,
      @DefaultValue Set<String> exclude,
      @DefaultValue("10s") Duration lockWait,
      @DefaultValue List<String> trusting,
      @DefaultValue List<String> ignoring,
      @DefaultValue List<String> versioning,
      @DefaultValue("false") boolean assumeNoTriggers,
      @DefaultValue("false") boolean survey) {}

  /**
   * Requests between services.
   *
   * @param insideHosts More hosts that are your own services, and so join transactions, such as
   *     *.corp.example.com.
   * @param outsideHosts The hosts whose work is no part of a transaction, such as api.example.com
   *     or localhost:9200.
   * @param joinPaths The path patterns on which a request joins with an Entente-Xid header alone,
   *     and needs no ticket.
   * @param idempotentPaths The path patterns on which a request with an Idempotency-Key header runs
   *     once.
   */
  public record Http(
      @DefaultValue List<String> insideHosts,
      @DefaultValue List<String> outsideHosts,
      @DefaultValue List<String> joinPaths,
      @DefaultValue List<String> idempotentPaths) {}

  /**
   * The log lines that go to the coordinator.
   *
   * @param enabled Whether to send it the lines that are logged inside a transaction. It needs
   *     Logback.
   * @param logger The logger whose lines are sent, with those below it.
   * @param level The lowest level to send.
   * @param sample The share of transactions whose lines below WARN are sent, from 0 to 1.
   * @param linesPerSecond How many lines below WARN are sent in a second, and as many warnings and
   *     errors. One transaction gets a tenth of that.
   */
  public record Logs(
      @DefaultValue("false") boolean enabled,
      @DefaultValue("ROOT") String logger,
      @DefaultValue("INFO") Level level,
      @DefaultValue("1") double sample,
      @DefaultValue("1000") int linesPerSecond) {}

  @Override
  public String toString() {
    return "the settings for " + servers; // And not the token.
  }
}
