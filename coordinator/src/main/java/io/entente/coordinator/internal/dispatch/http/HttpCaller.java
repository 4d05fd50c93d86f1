package io.entente.coordinator.internal.dispatch.http;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.coordinator.internal.httpclient.HttpConnectionPool;
import io.entente.coordinator.internal.httpclient.OutgoingConnection;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.memory.MemoryPool;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Answer;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpRequest;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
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
  private final EventLoop thread;
  private final Supplier<Loop> loop;
  private final Map<Long, PendingAttempt> attempts = new HashMap<>();
  private final Set<String> probing = new HashSet<>();

  /** Made at the first call, since most servers make none, and loading it slows the start. */
  private volatile @Nullable HttpConnectionPool connections;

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

  private final class PendingAttempt implements ResponseReceiver.Listener {
    private final long id;
    private final Attempt attempt;
    private final MemoryPool.Lease memory = room.open();

    /** Set while its exchange is under way. */
    private @Nullable OutgoingConnection connection;

    PendingAttempt(long id, Attempt attempt) {
      this.id = id;
      this.attempt = attempt;
    }

    void transmit(OutgoingConnection open) {
      if (!attempts.containsKey(id)) {
        open.giveBack();
        return;
      }
      HttpDialect.Outgoing outgoing;
      HttpRequest head;
      try {
        outgoing = dialect().request(attempt);
        head = composer.head(secrets().url(), attempt, outgoing);
      } catch (RuntimeException e) {
        open.giveBack();
        thread.execute(() -> failed(e));
        return;
      }
      connection = open;
      open.send(
          head,
          RequestComposer.body(outgoing),
          new ResponseReceiver(secrets(), maxBodyBytes, memory, this));
    }

    private HttpDialect dialect() {
      String name = attempt.plan().dialect();
      return name == null ? own : requireNonNull(others.get(name));
    }

    private CallSecrets secrets() {
      return new CallSecrets(requireNonNull(attempt.url()), attempt.plan().foreign());
    }

    @Override
    public void answered(HttpDialect.Incoming response) {
      connection = null;
      end(id, dialect().read(response, attempt), Delivery.ANSWERED);
    }

    @Override
    public void failed(Throwable error) {
      connection = null;
      end(
          id,
          Answer.failed("no answer from " + attempt.url() + ": " + secrets().hideIn(cause(error))),
          Delivery.LOST);
    }
  }

  public HttpCaller(Settings settings, EventLoop thread, Supplier<Loop> loop) {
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
    PendingAttempt pending = new PendingAttempt(id, attempt);
    attempts.put(id, pending);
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
        .whenComplete(
            (connection, error) -> {
              if (error == null) {
                pending.transmit(connection);
              } else {
                // Running out of our own threads or sockets says nothing about the participant.
                boolean ours = root(error) instanceof RejectedExecutionException;
                end(
                    id,
                    Answer.failed(
                        "cannot connect to "
                            + url.origin()
                            + ": "
                            + (ours ? "too many connections are being made" : cause(error))),
                    ours ? Delivery.UNSENT : Delivery.UNREACHABLE);
              }
            });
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
      if (pending.connection != null) {
        pending.connection.abort();
      }
      pending.memory.close();
      loop.get().ended(id, answer, delivery);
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
                  connection.giveBack();
                  loop.get().reachable(origin);
                }
              },
              thread);
    }
  }

  private HttpConnectionPool connections() {
    HttpConnectionPool made = connections;
    if (made == null) {
      made = new HttpConnectionPool(thread, allowed::isOwn, tls, Duration.ofSeconds(3));
      connections = made;
    }
    return made;
  }

  private static String cause(Throwable error) {
    return root(error) instanceof ClosedChannelException
        ? "the connection was closed"
        : Text.cause(root(error));
  }

  private static Throwable root(Throwable error) {
    Throwable root = error;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return root;
  }

  /** Any thread may call it, once the loop has halted. */
  @Override
  public void close() {
    thread.execute(() -> attempts.values().forEach(pending -> pending.memory.close()));
    HttpConnectionPool made = connections;
    if (made != null) {
      made.close();
    }
  }
}
