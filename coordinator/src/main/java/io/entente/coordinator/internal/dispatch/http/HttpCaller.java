package io.entente.coordinator.internal.dispatch.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.coordinator.internal.httpclient.HttpConnectionPool;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.memory.MemoryPool;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Answer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.nio.AsyncConnectionEndpoint;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.jspecify.annotations.Nullable;

/** Makes the dispatcher's calls to URLs. Use it only on the loop's thread, where it reports too. */
@SuppressWarnings("FutureReturnValueIgnored") // Every path ends the attempt.
public final class HttpCaller implements UrlCaller, AutoCloseable {

  private final UrlAllowList allowed;
  private final Supplier<SSLContext> tls;
  private final RequestComposer composer;
  private final HttpDialect own = new EntenteDialect();
  private final Map<String, HttpDialect> others;
  private final int maxBodyBytes;
  private final MemoryPool room;
  private final ScheduledExecutorService thread;
  private final Supplier<Loop> loop;
  private final Map<Long, PendingAttempt> attempts = new HashMap<>();
  private final Set<String> probing = new HashSet<>();

  /** Made at the first call, since most servers make none, and loading it slows the start. */
  private volatile @Nullable HttpConnectionPool connections;

  private volatile @Nullable Future<?> sweeps;

  /**
   * How calls are made.
   *
   * @param others the dialects beside our own, by name
   */
  public record Settings(
      UrlAllowList allowed,
      Supplier<SSLContext> tls,
      List<SigningKey> keys,
      Map<String, HttpDialect> others,
      int maxBodyBytes,
      MemoryPool memory) {}

  private final class PendingAttempt {
    private final MemoryPool.Lease memory = room.open();
    private @Nullable AsyncConnectionEndpoint connection;
  }

  public HttpCaller(Settings settings, ScheduledExecutorService thread, Supplier<Loop> loop) {
    allowed = settings.allowed;
    tls = settings.tls;
    composer = new RequestComposer(settings.keys);
    others = settings.others;
    maxBodyBytes = settings.maxBodyBytes;
    room = settings.memory;
    this.thread = thread;
    this.loop = loop;
  }

  @Override
  public @Nullable String urlRefusal(Url url) {
    return allowed.objection(url);
  }

  @Override
  public void send(long id, Attempt attempt) {
    attempts.put(id, new PendingAttempt());
    Url url = attempt.url();
    // Asked again, since the list may have been narrowed after the branch was accepted.
    String objection = url == null ? null : urlRefusal(url);
    if (url == null || objection != null) {
      thread.execute(
          () ->
              end(
                  id,
                  objection == null
                      ? Answer.done(null)
                      : Answer.of(Answer.Verdict.UNREADABLE, objection),
                  Delivery.ANSWERED));
      return;
    }
    connections()
        .open(url)
        .whenCompleteAsync(
            (connection, error) -> {
              if (error == null) {
                transmit(id, url, attempt, connection);
              } else {
                // Running out of our own threads says nothing about the participant.
                boolean ours = error.getCause() instanceof RejectedExecutionException;
                end(
                    id,
                    Answer.failed(
                        "cannot connect to "
                            + url.origin()
                            + ": "
                            + (ours ? "too many connections are being made" : cause(error))),
                    ours ? Delivery.UNSENT : Delivery.UNREACHABLE);
              }
            },
            thread);
  }

  private void transmit(long id, Url url, Attempt attempt, AsyncConnectionEndpoint connection) {
    PendingAttempt pending = attempts.get(id);
    if (pending == null) {
      connections().release(connection, true);
      return;
    }
    pending.connection = connection;
    String name = attempt.plan().dialect();
    ResponseReceiver receiver = new ResponseReceiver(url, attempt, maxBodyBytes, pending.memory);
    CompletableFuture<HttpDialect.Incoming> response = new CompletableFuture<>();
    HttpDialect dialect = name == null ? own : requireNonNull(others.get(name));
    try {
      connection.execute(
          "",
          composer.compose(url, attempt, dialect.request(attempt)),
          receiver,
          HttpClientContext.create(),
          HttpConnectionPool.completing(response));
    } catch (RuntimeException e) {
      response.completeExceptionally(e);
    }
    response.whenCompleteAsync(
        (incoming, error) -> {
          if (error == null) {
            giveBack(pending, true);
          }
          if (error == null || receiver.isTooLarge()) {
            end(
                id,
                dialect.read(error == null ? incoming : receiver.buildResult(), attempt),
                Delivery.ANSWERED);
          } else {
            end(
                id,
                Answer.failed(
                    "no answer from " + url + ": " + receiver.withoutSecrets(cause(error))),
                Delivery.LOST);
          }
        },
        thread);
  }

  @Override
  public void abandon(long id) {
    thread.execute(
        () -> {
          PendingAttempt pending = attempts.get(id);
          if (pending != null) {
            end(
                id,
                Answer.failed("it timed out"),
                pending.connection == null ? Delivery.UNSENT : Delivery.LOST);
          }
        });
  }

  private void end(long id, Answer answer, Delivery delivery) {
    PendingAttempt pending = attempts.remove(id);
    if (pending != null) {
      giveBack(pending, false);
      pending.memory.close();
      loop.get().ended(id, answer, delivery);
    }
  }

  private void giveBack(PendingAttempt pending, boolean reusable) {
    if (pending.connection != null) {
      connections().release(pending.connection, reusable);
      pending.connection = null;
    }
  }

  @Override
  public void probe(String origin) {
    if (probing.add(origin)) {
      connections()
          .open(Url.parse(origin))
          .whenCompleteAsync(
              (connection, error) -> {
                probing.remove(origin);
                if (error == null) {
                  connections().release(connection, true);
                  loop.get().reachable(origin);
                }
              },
              thread);
    }
  }

  private HttpConnectionPool connections() {
    HttpConnectionPool made = connections;
    if (made == null) {
      made = new HttpConnectionPool(allowed::isOwn, tls.get(), Duration.ofSeconds(3));
      connections = made;
      sweeps = thread.scheduleWithFixedDelay(made::dropIdle, 1, 1, SECONDS);
    }
    return made;
  }

  private static String cause(Throwable error) {
    Throwable root = error;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return Text.cause(root).replaceFirst("^Connect to \\S+ (\\[.*] )?failed: ", "");
  }

  /** Any thread may call it, once the loop has halted. */
  @Override
  public void close() {
    thread.execute(() -> attempts.values().forEach(pending -> pending.memory.close()));
    HttpConnectionPool made = connections;
    if (made != null) {
      requireNonNull(sweeps).cancel(false);
      made.close();
    }
  }
}
