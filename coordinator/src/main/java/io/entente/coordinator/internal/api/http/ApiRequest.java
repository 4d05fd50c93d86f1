package io.entente.coordinator.internal.api.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.api.query.JournalQueries;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.memory.MemoryBudget;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.plan.Trace;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request that has been admitted to its route.
 *
 * @param variables the path's segments that the route's template leaves open
 * @param memory covers its body, whatever is read for it, and its response
 */
public record ApiRequest(
    Route route,
    Principal who,
    List<String> variables,
    QueryParameters query,
    HttpRequest head,
    Channel connection,
    ByteBuffer body,
    RequestMemory memory) {
  private static final int MAX_NAME = 100;

  private static final long RETRY_MS = 25;
  private static final int RETRIES = 400;

  ApiRequest with(byte[] bytes) {
    return new ApiRequest(
        route, who, variables, query, head, connection, ByteBuffer.wrap(bytes), memory);
  }

  /**
   * Builds a reply from the log, on the HTTP thread, and for some seconds waits for the memory to.
   */
  public CompletableFuture<HttpReply> whenThereIsRoom(Supplier<HttpReply> reading) {
    return attempt(reading, RETRIES);
  }

  private CompletableFuture<HttpReply> attempt(Supplier<HttpReply> reading, int retries) {
    try {
      return CompletableFuture.completedFuture(reading.get());
    } catch (RefusedException e) {
      if (!e.detail().equals(MemoryBudget.EXHAUSTED) || retries == 0 || !connection.isActive()) {
        throw e;
      }
      Executor later =
          CompletableFuture.delayedExecutor(RETRY_MS, MILLISECONDS, connection.eventLoop());
      return CompletableFuture.completedFuture(reading)
          .thenComposeAsync(again -> attempt(again, retries - 1), later);
    }
  }

  /** Sent again, an act by conditions would take other transactions, and a job might run twice. */
  boolean isUnrepeatableOrder() {
    return isUnder("/v1/acts/") || (isUnder("/v1/jobs/") && head.method().equals(HttpMethod.POST));
  }

  boolean isPlainCall() {
    return isUnder("/v1/calls/");
  }

  private boolean isUnder(String path) {
    return new QueryStringDecoder(head.uri()).path().startsWith(path);
  }

  /** The answer to an order that cannot be sent again goes through however much others hold. */
  boolean tryReserveAnswer(long bytes) {
    return memory.tryReserveResponse(bytes) || isUnrepeatableOrder();
  }

  /** A plain call must not be told to come again, since it would run twice. */
  RefusedException noRoomForAnswer() {
    RefusedException refusal = RequestMemory.exhausted();
    return isPlainCall()
        ? new RefusedException(ErrorCode.CALL_FAILED, "it has run, but " + refusal.detail())
        : refusal;
  }

  /** The log as far as its client may see it, read within its memory. */
  public JournalQueries view(JournalQueries log) {
    return log.as(who, memory::reserveRecords);
  }

  /** Who makes a change. The name is their own word; the token and the address are not. */
  public String author(@Nullable String claimed) {
    String name = FieldChecks.text("by", claimed, MAX_NAME);
    return (name.isEmpty() ? "unnamed" : name)
        + (who.name() == null ? "" : " with token " + who.name())
        + " at "
        + client();
  }

  /** Anyone can claim to forward, so the address that the request came from is always given. */
  String client() {
    String from = peer();
    String claimed = head.headers().get(LeaderForwarder.CLIENT, "");
    return claimed.matches("[\\w.:%-]{1,64}") ? from + " for " + claimed : from;
  }

  String peer() {
    return ((InetSocketAddress) connection.remoteAddress()).getHostString();
  }

  public String xid() {
    return variables.get(0);
  }

  public @Nullable Trace trace() {
    return Trace.of(
        head.headers().get("traceparent"), String.join(",", head.headers().getAll("tracestate")));
  }
}
