package io.entente.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.sdk.internal.BoundedExecutor;
import io.entente.sdk.internal.DefaultMapper;
import io.entente.sdk.internal.client.BlockingWaits;
import io.entente.sdk.internal.client.Checks;
import io.entente.sdk.internal.connection.CoordinatorLink;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the configurations that a client has asked for up to date, and copies of them on disk. */
@SuppressWarnings("FutureReturnValueIgnored") // Each answer or failure leads to the next question.
final class ConfigSubscriptions {
  private static final Logger LOG = LoggerFactory.getLogger(ConfigSubscriptions.class);
  private static final long WAIT_MS = 30_000;
  private static final long PAUSE_MS = 1000;

  private final CoordinatorLink link;
  private final Executor threads;
  private final @Nullable Path copies;
  private final ObjectMapper mapper = DefaultMapper.standard();
  private final Map<String, AtomicReference<@Nullable Config>> configs = new ConcurrentHashMap<>();
  private volatile boolean closed;

  ConfigSubscriptions(CoordinatorLink link, Executor threads, @Nullable Path copies) {
    this.link = link;
    this.threads = threads;
    this.copies = copies;
  }

  /** A wait for one configuration holds up no other. */
  Config of(String application) {
    AtomicReference<@Nullable Config> slot =
        configs.computeIfAbsent(
            Checks.checkName("application", application), name -> new AtomicReference<>());
    synchronized (slot) {
      Config known = slot.get();
      Config config = known != null ? known : open(application);
      slot.set(config);
      return config;
    }
  }

  private Config open(String application) {
    link.awaitFirstAttempt();
    Config.Snapshot copy = link.isConnected() || link.isDenied() ? null : readCopy(application);
    Config config =
        new Config(
            copy != null ? copy : fetch(application),
            new BoundedExecutor(threads, 1, Integer.MAX_VALUE, link.loop()));
    follow(application, config, -1, false);
    return config;
  }

  private Config.Snapshot fetch(String application) {
    CompletableFuture<Config.Snapshot> asked =
        ask(application, -1)
            .exceptionally(
                error -> {
                  throw EntenteException.passing(
                      (RefusedException) requireNonNull(error.getCause()));
                });
    try {
      Config.Snapshot first = BlockingWaits.orFail(asked);
      writeCopy(application, first);
      return first;
    } catch (EntenteException e) {
      Config.Snapshot copy = e.code() == ErrorCode.UNAVAILABLE ? readCopy(application) : null;
      if (copy == null) {
        throw e;
      }
      return copy;
    }
  }

  private CompletableFuture<Config.Snapshot> ask(String application, long known) {
    return link.ask(new Request.AwaitConfig(application, known, WAIT_MS), WAIT_MS)
        .thenApply(Response.Config.class::cast)
        .thenApply(config -> new Config.Snapshot(config.version(), config.values()));
  }

  /** It compares the values too, since a restored coordinator may give a version's number again. */
  private void follow(String application, Config config, long known, boolean warned) {
    if (closed) {
      return;
    }
    ask(application, known)
        .whenCompleteAsync(
            (next, error) -> {
              if (error == null) {
                if (!next.equals(config.current())) {
                  writeCopy(application, next);
                  config.take(next);
                }
                follow(application, config, next.version(), false);
                return;
              }
              if (!warned && !closed) {
                LOG.warn(
                    "keeping version {} of the configuration of {}: {}",
                    config.current().version(),
                    application,
                    Text.printable(Text.cause(requireNonNullElse(error.getCause(), error))));
              }
              CompletableFuture.delayedExecutor(PAUSE_MS, MILLISECONDS, Runnable::run)
                  .execute(() -> follow(application, config, -1, true));
            },
            threads);
  }

  /** A name may hold a colon, which not every file system takes. */
  private static Path file(Path folder, String application) {
    return folder.resolve(URLEncoder.encode(application, UTF_8) + ".json");
  }

  private Config.@Nullable Snapshot readCopy(String application) {
    if (copies == null || !Files.exists(file(copies, application))) {
      return null;
    }
    try {
      Config.Snapshot copy =
          mapper.readValue(file(copies, application).toFile(), Config.Snapshot.class);
      LOG.warn(
          "the coordinator is away; {} starts with its saved configuration, {}", application, copy);
      return copy;
    } catch (IOException e) {
      LOG.warn("cannot read {}: {}", file(copies, application), Text.printable(Text.cause(e)));
      return null;
    }
  }

  /** A temporary file is readable by its owner alone, and so is the copy that it becomes. */
  private void writeCopy(String application, Config.Snapshot snapshot) {
    if (copies == null) {
      return;
    }
    try {
      Path draft = Files.createTempFile(Files.createDirectories(copies), "draft", ".tmp");
      try {
        Files.write(
            draft,
            mapper.writeValueAsBytes(snapshot),
            StandardOpenOption.SYNC,
            StandardOpenOption.WRITE);
        Files.move(draft, file(copies, application), StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      LOG.warn("cannot save the configuration of {} in {}: {}", application, copies, e.toString());
    }
  }

  void close() {
    closed = true;
  }
}
