package io.entente.coordinator.internal.http;

import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.memory.Share;
import io.entente.coordinator.internal.query.Queries;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Trace;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request that has been admitted to its route.
 *
 * @param variables the path's segments that the route's template leaves open
 * @param memory covers its body, whatever is read for it, and its response
 */
public record Exchange(
    Route route,
    Principal who,
    List<String> variables,
    QueryParameters query,
    HttpRequest head,
    Channel connection,
    ByteBuffer body,
    Share.Lease memory) {
  private static final int MAX_NAME = 100;

  /** A body is held as bytes and as objects, and is copied once. */
  private static final int BODY_COPIES = 3;

  /** A transaction is held as records, as events, and twice as its response. */
  private static final int RECORD_COPIES = 4;

  Exchange with(byte[] bytes) {
    return new Exchange(
        route, who, variables, query, head, connection, ByteBuffer.wrap(bytes), memory);
  }

  /** Makes room for a body of this size, or refuses. */
  void reserveBody(long bytes) {
    reserve(BODY_COPIES * bytes);
  }

  /** Makes room for so much beside its body, or refuses. */
  void reserve(long bytes) {
    if (!memory.tryGrow(body.capacity() + bytes)) {
      throw crowded();
    }
  }

  /** A plain call must not be told to come again, since it would run twice. */
  RefusedException noRoomForAnswer() {
    return new QueryStringDecoder(head.uri()).path().startsWith("/v1/calls/")
        ? new RefusedException(ErrorCode.CALL_FAILED, "it has run, but " + crowded().detail())
        : crowded();
  }

  private static RefusedException crowded() {
    return new RefusedException(
        ErrorCode.UNAVAILABLE,
        "the requests and responses under way fill their memory (max-buffer-size)");
  }

  /** The log as far as its client may see it, read within its memory. */
  public Queries view(Queries log) {
    return log.as(who, this::reserveRecords);
  }

  void reserveRecords(long bytes) {
    reserve(RECORD_COPIES * bytes);
  }

  /** Who makes a change. The name is their own word; the token and the address are not. */
  String author(@Nullable String claimed) {
    String name = Fields.text("by", claimed, MAX_NAME);
    return (name.isEmpty() ? "unnamed" : name)
        + (who.name() == null ? "" : " with token " + who.name())
        + " at "
        + client();
  }

  /** Anyone can claim to forward, so the address that the request came from is always given. */
  String client() {
    String from = peer();
    String claimed = head.headers().get(Forwarder.CLIENT, "");
    return claimed.matches("[\\w.:%-]{1,64}") ? from + " for " + claimed : from;
  }

  String peer() {
    return ((InetSocketAddress) connection.remoteAddress()).getHostString();
  }

  String xid() {
    return variables.get(0);
  }

  public @Nullable Trace trace() {
    return Trace.of(
        head.headers().get("traceparent"), String.join(",", head.headers().getAll("tracestate")));
  }
}
