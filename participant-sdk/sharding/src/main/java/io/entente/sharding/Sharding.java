package io.entente.sharding;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Entente;
import io.entente.sharding.internal.Placement;
import io.entente.sharding.internal.growth.CoordinatorApi;
import io.entente.sharding.internal.growth.GrowthJob;
import io.entente.sharding.internal.growth.GrowthPlan;
import io.entente.sharding.internal.growth.SwitchResult;
import io.entente.sharding.internal.jdbc.LogicalConnection;
import io.entente.sharding.internal.jdbc.LogicalDataSource;
import io.entente.sharding.internal.jdbc.RuleFollower;
import io.entente.sharding.internal.jdbc.ShardRouter;
import io.entente.sharding.internal.rule.PlacementRegister;
import io.entente.sharding.internal.rule.ShardDatabase;
import io.entente.sharding.internal.rule.WriteFence;
import io.entente.undo.JdbcUndoLog;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Tables that are spread over databases, behind one data source. They are written only in global
 * transactions, which the undo log makes atomic. Make one at start-up, on every instance, and share
 * it between threads. Call its methods outside any global transaction.
 *
 * <pre>{@code
 * Sharding shards = Sharding.builder(entente, "shop.shards", URI.create("http://127.0.0.1:7441"))
 *     .database("a", poolA).database("b", poolB).open();
 * }</pre>
 */
public final class Sharding implements AutoCloseable {
  private final Entente entente;
  private final CoordinatorApi coordinator;
  private final PlacementRegister register;
  private final GrowthJob growth;
  final RuleFollower follower;
  private final DataSource dataSource;

  private Sharding(Builder options, Map<String, ShardDatabase> databases) {
    entente = options.entente;
    Map<String, ToLongFunction<String>> functions = Map.copyOf(options.functions);
    coordinator =
        new CoordinatorApi(
            entente,
            options.name,
            options.http,
            Objects.requireNonNullElseGet(options.client, HttpClient::newHttpClient),
            options.token);
    register = new PlacementRegister(databases, functions.keySet());
    growth = new GrowthJob(entente, options.name, coordinator, databases);
    follower =
        new RuleFollower(
            options.name, entente.config(options.name), register, databases, functions);
    dataSource = LogicalDataSource.of(entente, follower);
  }

  /**
   * Starts to describe the databases.
   *
   * @param name that of the configuration which holds the rule, and nothing else; the names of its
   *     resources and its job begin with it
   * @param http the coordinator's HTTP API, which only saving and growing use
   */
  public static Builder builder(Entente entente, String name, URI http) {
    return new Builder(entente, name, http);
  }

  /**
   * The data source, which follows the rule. Do not pool its connections: they are cheap, and each
   * keeps the rule that it opened with. While there is no rule, it throws with the reason.
   */
  public DataSource dataSource() {
    return dataSource;
  }

  /** The rule that this instance is using. It is empty until one has been saved that is right. */
  public Optional<ShardingRule> rule() {
    return follower.rule().map(ShardingRule::new);
  }

  /**
   * Checks a rule against the databases, saves it, and waits until this instance is using it. Its
   * tables must exist. It may add and drop tables, but not change where rows are.
   *
   * @param replaced the version of the configuration that it replaces, or 0 for the first
   * @return the new version
   * @throws IllegalArgumentException if the rule is wrong, with the reason
   * @throws IOException if the coordinator refuses, as for a stale version, or cannot be heard
   * @throws SQLException if a database fails, which may be after the rule has been saved
   */
  public long save(ShardingRule rule, long replaced) throws SQLException, IOException {
    requireNoTransaction(entente);
    register.check(rule.definition);
    long version = coordinator.save(rule.values(), replaced);
    follower.awaitVersion(version);
    follower.requireTaken();
    return version;
  }

  /**
   * Has this instance work on growths, until its client is closed.
   *
   * @param patience how long a switch, with writes paused, waits for the transactions that wrote
   *     before it; then it lets writes go on, and is tried again
   */
  public void serveGrowth(Duration patience) {
    if (patience.isNegative()) {
      throw new IllegalArgumentException("patience must not be negative");
    }
    growth.serve(patience);
  }

  /**
   * Spreads the shards over more databases while they are in use, by the job {@code NAME.grow}, and
   * waits for its end. The job goes on if this process dies. Some instance must {@link
   * #serveGrowth}, all must know the new databases, and the tables must exist in those.
   *
   * @param databases the present ones, and then new ones, to a multiple of their count
   * @throws IllegalArgumentException if the shards cannot move there, with the reason
   * @throws IOException if a task has failed, or the coordinator refuses or cannot be heard
   */
  public Growth grow(List<String> databases) throws SQLException, IOException {
    requireNoTransaction(entente);
    ShardingRule rule = rule().orElseThrow(() -> new IllegalStateException("there is no rule"));
    SwitchResult result = growth.run(new GrowthPlan(rule.databases(), databases));
    follower.awaitVersion(coordinator.version());
    return new Growth(result.rows(), result.caughtUp(), result.pauseMillis());
  }

  /** Gives no more connections. Open ones go on, and the pools stay the caller's to close. */
  @Override
  public void close() {
    follower.close();
  }

  /** Its own bookkeeping would be undone with that transaction. */
  private static void requireNoTransaction(Entente entente) {
    if (entente.currentTransaction().isPresent()) {
      throw new IllegalStateException("sharding is set up and changed outside any transaction");
    }
  }

  /** The databases and functions that a rule may name. */
  public static final class Builder {
    private final Entente entente;
    private final String name;
    private final URI http;
    private final Map<String, JdbcUndoLog.Builder> logs = new TreeMap<>();
    private final Map<String, ToLongFunction<String>> functions = new HashMap<>();
    private @Nullable HttpClient client;
    private @Nullable String token;

    private Builder(Entente entente, String name, URI http) {
      if (!name.matches("[A-Za-z0-9_][A-Za-z0-9._-]{0,49}")) {
        throw new IllegalArgumentException(
            "the name \"" + name + "\" must be up to 50 letters, digits and . _ -");
      }
      this.entente = requireNonNull(entente, "entente");
      this.name = name;
      this.http = requireNonNull(http, "http");
    }

    /**
     * Adds a database by its plain pool, which is wrapped as the resource {@code NAME.database}.
     */
    public Builder database(String database, DataSource pool) {
      return database(database, JdbcUndoLog.builder(pool));
    }

    /** Adds a database with options for its undo log. */
    public Builder database(String database, JdbcUndoLog.Builder log) {
      if (logs.putIfAbsent(Placement.name("database", database), requireNonNull(log)) != null) {
        throw new IllegalArgumentException("database " + database + " is added twice");
      }
      return this;
    }

    /**
     * Adds a function for {@code custom(column, function, count)}. It gets the value as text, with
     * a number in plain digits, and its result is taken modulo the count. It must give the same
     * result for ever, on every instance.
     */
    public Builder function(String function, ToLongFunction<String> code) {
      requireNonNull(code, "code");
      functions.put(Placement.name("function", function), code);
      return this;
    }

    /** Shows this token to the HTTP API. */
    public Builder token(String token) {
      this.token = token.strip();
      return this;
    }

    /** Reaches the HTTP API with this client, such as one that is set up for TLS. */
    public Builder httpClient(HttpClient client) {
      this.client = requireNonNull(client, "client");
      return this;
    }

    /** Wraps the databases, makes its own three tables in each, and takes up the saved rule. */
    public Sharding open() throws SQLException, IOException {
      requireNoTransaction(entente);
      ShardRouter.checkVersion();
      Map<String, ShardDatabase> databases = new TreeMap<>();
      for (Map.Entry<String, JdbcUndoLog.Builder> log : logs.entrySet()) {
        DataSource wrapped =
            entente.dataSource(
                name + "." + log.getKey(), log.getValue().ignoring(WriteFence.TABLE).build());
        ShardDatabase database = ShardDatabase.of(name, log.getKey(), wrapped);
        WriteFence.createTable(database);
        PlacementRegister.createTable(database);
        LogicalConnection.createTable(database);
        databases.put(log.getKey(), database);
      }
      Sharding sharding = new Sharding(this, databases);
      try {
        sharding.follower.awaitVersion(0);
      } catch (IOException e) {
        sharding.close();
        throw e;
      }
      return sharding;
    }
  }
}
