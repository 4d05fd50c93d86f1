package io.entente.sharding.internal.jdbc;

import io.entente.sdk.Config;
import io.entente.sharding.internal.rule.PlacementRegister;
import io.entente.sharding.internal.rule.RuleDefinition;
import io.entente.sharding.internal.rule.ShardDatabase;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a router for the latest rule that is right. */
public final class RuleFollower {
  private static final Logger LOG = LoggerFactory.getLogger(RuleFollower.class);

  private final String name;
  private final Config config;
  private final PlacementRegister register;
  private final Map<String, ShardDatabase> databases;
  private final Map<String, ToLongFunction<String>> functions;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("entente-sharding", true));
  private final Config.Watch watch;

  private volatile @Nullable ShardRouter router;
  private volatile @Nullable String problem = "none has been saved";
  private Config.@Nullable Snapshot adopted;

  /** A refused rule is tried again, since its tables may be made, or a database may come back. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  public RuleFollower(
      String name,
      Config config,
      PlacementRegister register,
      Map<String, ShardDatabase> databases,
      Map<String, ToLongFunction<String>> functions) {
    this.name = name;
    this.config = config;
    this.register = register;
    this.databases = databases;
    this.functions = functions;
    thread.scheduleWithFixedDelay(this::refresh, 1, 1, TimeUnit.SECONDS);
    watch = config.watch(snapshot -> thread.execute(this::refresh));
  }

  /** Waits until this version or a later one has arrived, and has been taken or refused. */
  public void awaitVersion(long version) throws IOException {
    CompletableFuture<Config.Snapshot> arrived = new CompletableFuture<>();
    try (Config.Watch waiting =
        config.watch(
            snapshot -> {
              if (snapshot.version() >= version) {
                arrived.complete(snapshot);
              }
            })) {
      arrived.get(1, TimeUnit.MINUTES);
      thread.submit(this::refresh).get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted while waiting for version " + version + " of " + name, e);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("version " + version + " of " + name + " has not arrived", e);
    }
  }

  /** Throws if the latest version that it has looked at was refused. */
  public void requireTaken() throws SQLException {
    String refusal = problem;
    if (refusal != null) {
      throw new SQLException("the sharding rule " + name + " is saved, but " + refusal);
    }
  }

  private void refresh() {
    Config.Snapshot latest = config.current();
    if (latest.version() == 0 || latest.equals(adopted)) {
      return;
    }
    try {
      RuleDefinition rule = RuleDefinition.parse(latest.values());
      register.enter(rule);
      replace(new ShardRouter(rule, databases, functions));
      adopted = latest;
      problem = null;
    } catch (SQLException | RuntimeException | LinkageError | ServiceConfigurationError e) {
      String found = "version " + latest.version() + " is refused: " + e;
      if (!found.equals(problem)) {
        LOG.error("the sharding rule {} stays as it was, since {}", name, found, e);
      }
      problem = found;
    }
  }

  private synchronized void replace(@Nullable ShardRouter next) {
    ShardRouter old = router;
    router = next;
    if (old != null) {
      old.leave();
    }
  }

  public Optional<RuleDefinition> rule() {
    return Optional.ofNullable(router).map(current -> current.rule);
  }

  /** Returns the router in use, which the caller must leave. */
  synchronized ShardRouter enter() throws SQLException {
    ShardRouter current = router;
    if (current == null) {
      throw new SQLException("there is no sharding rule " + name + ": " + problem, "08001");
    }
    current.enter();
    return current;
  }

  public synchronized void close() {
    watch.close();
    if (!thread.isShutdown()) {
      thread.execute(
          () -> {
            problem = "it has been closed";
            replace(null);
          });
      thread.shutdown();
    }
  }
}
