package io.entente.sharding;

import io.entente.sdk.Config;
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
final class Follower {
  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

  private final String name;
  private final Config config;
  private final Register register;
  private final Map<String, Database> databases;
  private final Map<String, ToLongFunction<String>> functions;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("entente-sharding", true));
  private final Config.Watch watch;

  private volatile @Nullable Router router;
  private volatile @Nullable String problem = "none has been saved";
  private Config.@Nullable Snapshot adopted;

  /** A refused rule is tried again, since its tables may be made, or a database may come back. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  Follower(
      String name,
      Config config,
      Register register,
      Map<String, Database> databases,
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
  void awaitVersion(long version) throws IOException {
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
  void requireTaken() throws SQLException {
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
      replace(new Router(rule, databases, functions));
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

  private synchronized void replace(@Nullable Router next) {
    Router old = router;
    router = next;
    if (old != null) {
      old.leave();
    }
  }

  Optional<RuleDefinition> rule() {
    return Optional.ofNullable(router).map(current -> current.rule);
  }

  /** Returns the router in use, which the caller must leave. */
  synchronized Router enter() throws SQLException {
    Router current = router;
    if (current == null) {
      throw new SQLException("there is no sharding rule " + name + ": " + problem, "08001");
    }
    current.enter();
    return current;
  }

  synchronized void close() {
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
