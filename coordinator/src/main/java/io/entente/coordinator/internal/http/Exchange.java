package io.entente.coordinator.internal.http;

import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.protocol.internal.Trace;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpRequest;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request that has been admitted to its route.
 *
 * @param variables the path's segments that the route's template leaves open
 */
public record Exchange(
    Route route,
    Principal who,
    List<String> variables,
    QueryParameters query,
    HttpRequest head,
    Channel connection,
    ByteBuffer body) {
  private static final int MAX_NAME = 100;

  Exchange with(byte[] bytes) {
    return new Exchange(route, who, variables, query, head, connection, ByteBuffer.wrap(bytes));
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
