package io.entente.coordinator.internal.api.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpMethod;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Takes a member's requests to whichever node leads, this one included, and takes them again to the
 * next if that changes before they are answered. It runs on the HTTP thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every path ends the request, or starts it again.
public final class LeaderProxy implements Route.Handler, AutoCloseable {
  /** The header of a 503 for a request that has reached no leader, and so has had no effect. */
  public static final String NOT_SENT = "entente-not-sent";

  private static final long RETRY_MS = 50;

  private final EventLoop thread;
  private final LeaderForwarder forwarder;
  private final long patienceMs;
  private final Set<ProxiedRequest> proxiedRequests = new LinkedHashSet<>();
  private @Nullable HttpRouter own;
  private @Nullable URI leader;
  private volatile int busy;

  /** Takes how long a request may go without a leader. */
  public LeaderProxy(
      EventLoop thread, @Nullable SSLContext tls, ReplyWriter replies, long patienceMs) {
    this.thread = thread;
    this.patienceMs = patienceMs;
    forwarder = new LeaderForwarder(thread, tls, replies);
  }

  /**
   * Says who leads now: this node's own routes, another node, or neither. Any thread may call it.
   */
  public void point(@Nullable HttpRouter routes, @Nullable URI other) {
    thread.execute(
        () -> {
          own = routes;
          leader = other;
          List.copyOf(proxiedRequests).forEach(ProxiedRequest::interrupt);
        });
  }

  /** Any thread may ask. */
  public boolean isIdle() {
    return busy == 0;
  }

  @Override
  public CompletableFuture<HttpReply> serve(ApiRequest request) {
    ProxiedRequest proxied = new ProxiedRequest(request);
    proxiedRequests.add(proxied);
    busy = proxiedRequests.size();
    request.connection().closeFuture().addListener(proxied.whenLeft);
    proxied.attempt();
    return proxied.reply;
  }

  /** Any thread may call it, once no more requests come. */
  @Override
  public void close() {
    forwarder.close();
  }

  private final class ProxiedRequest {
    private final ApiRequest request;
    private final CompletableFuture<HttpReply> reply = new CompletableFuture<>();
    private final ChannelFutureListener whenLeft = closed -> end();

    /** The present attempt or wait, which is cancelled when it is no longer wanted. */
    private CompletableFuture<Boolean> turn = new CompletableFuture<>();

    private boolean underWay;

    /** Whether an attempt may have taken effect without an answer. */
    private boolean inDoubt;

    /** Only waits count against its patience, and not the time in which a leader was serving it. */
    private int retries;

    ProxiedRequest(ApiRequest request) {
      this.request = request;
    }

    void interrupt() {
      if (reply.isDone()) {
        end();
        return;
      }
      inDoubt |= underWay;
      attempt();
    }

    void attempt() {
      turn.cancel(false);
      CompletableFuture<Boolean> mine = new CompletableFuture<>();
      turn = mine;
      HttpRouter routes = own;
      URI other = leader;
      underWay = routes != null || other != null;

      if (inDoubt && request.is(Unrepeatable.ORDER)) {
        fail(unknown());
      } else if (inDoubt && request.is(Unrepeatable.CALL)) {
        fail(
            new RefusedException(ErrorCode.CALL_FAILED, unknown().detail())); // It would run twice.
      } else if (routes != null) {
        await(mine, () -> routes.serve(request), false);
      } else if (request.head().headers().contains(LeaderForwarder.CLIENT)) {
        fail(
            new Problem.Raised(
                503,
                "unavailable",
                "this node does not lead",
                Map.of(LeaderForwarder.NOT_LEADER, "true")));
      } else if (other != null) {
        await(mine, () -> forwarder.send(other, request, mine), true);
      } else {
        retry(
            "the cluster has no leader: an election is under way, or most of its nodes are out of"
                + " reach");
      }
    }

    private void await(
        CompletableFuture<Boolean> mine,
        Supplier<CompletableFuture<? extends HttpReply>> start,
        boolean forwarded) {
      CompletableFuture.completedFuture(start)
          .thenCompose(Supplier::get)
          .whenCompleteAsync(
              (answer, error) -> {
                if (mine.isDone()) {
                  return;
                }
                underWay = false;
                if (error == null) {
                  answered(answer);
                } else {
                  failed(ReplyWriter.unwrap(error), forwarded);
                }
              },
              thread);
    }

    private void answered(HttpReply answer) {
      if (answer instanceof HttpReply.Whole whole
          && whole.headers().containsKey(LeaderForwarder.NOT_LEADER)) {
        inDoubt = true;
        retry("the cluster is changing its leader");
      } else if (answer instanceof HttpReply.Whole whole && isMisleading(whole.status())) {
        fail(unknown());
      } else {
        reply.complete(answer);
        if (answer instanceof HttpReply.Whole) {
          end(); // A stream ends with its connection.
        }
      }
    }

    private void failed(Throwable error, boolean forwarded) {
      if (forwarded && error instanceof IOException) {
        inDoubt |= !(error instanceof ConnectException);
        retries +=
            LeaderForwarder.hasTimedOut(error) ? (int) (LeaderForwarder.CONNECT_MS / RETRY_MS) : 0;
        retry("the leader at " + leader + " does not answer: " + Text.cause(error));
      } else {
        fail(
            error instanceof RefusedException refused && isMisleading(Problem.of(refused).status())
                ? unknown()
                : error);
      }
    }

    /** A refusal says that nothing has changed, which this attempt cannot say of an earlier one. */
    private boolean isMisleading(int status) {
      return inDoubt && status / 100 == 4 && !request.route().method().equals(HttpMethod.GET);
    }

    private RefusedException unknown() {
      return new RefusedException(
          ErrorCode.UNAVAILABLE, "the leader changed while the request was under way");
    }

    private void retry(String why) {
      if (++retries > patienceMs / RETRY_MS) {
        fail(
            inDoubt
                ? new RefusedException(ErrorCode.UNAVAILABLE, why)
                : new Problem.Raised(
                    503, "unavailable", why, Map.of("retry-after", "1", NOT_SENT, "true")));
        return;
      }
      CompletableFuture<Boolean> mine = turn;
      thread.schedule(
          () -> {
            if (!mine.isDone()) {
              attempt();
            }
          },
          RETRY_MS,
          MILLISECONDS);
    }

    private void fail(Throwable error) {
      reply.completeExceptionally(error);
      end();
    }

    private void end() {
      turn.cancel(false);
      request.connection().closeFuture().removeListener(whenLeft);
      proxiedRequests.remove(this);
      busy = proxiedRequests.size();
    }
  }
}
