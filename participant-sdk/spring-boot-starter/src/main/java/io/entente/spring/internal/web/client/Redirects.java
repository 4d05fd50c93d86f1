package io.entente.spring.internal.web.client;

import io.entente.spring.internal.web.TransactionHeaders;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.transaction.IllegalTransactionStateException;

/**
 * The redirects of one request that has a transaction's headers. An HTTP client would take those to
 * any host, so the starter stops it from following, and follows by these rules in its place.
 */
final class Redirects {
  private static final int LIMIT = 20;
  private static final Set<Integer> FOLLOWED = Set.of(301, 302, 303, 307, 308);
  private static final List<String> FOR_ONE_ORIGIN =
      List.of(
          "Authorization",
          "Cookie",
          "Host",
          TransactionHeaders.XID,
          TransactionHeaders.TICKET,
          TransactionHeaders.REQUEST);

  private final TrustedHosts hosts;
  private final OutgoingRequests.Exchange exchange;
  private int hops;

  Redirects(TrustedHosts hosts, OutgoingRequests.Exchange exchange) {
    this.hosts = hosts;
    this.exchange = exchange;
  }

  /** The next request. It has the headers of the last, less the dropped and with the added. */
  record Hop(URI address, List<String> dropped, Map<String, String> added) {
    boolean leavesOrigin() {
      return !dropped.isEmpty();
    }

    void setHeaders(HttpHeaders sent) {
      OutgoingRequests.Exchange.replace(sent, dropped, added);
    }

    @Override
    public String toString() {
      return TrustedHosts.nameOf(address.toString()); // And not the ticket.
    }
  }

  /** Gives null if the answer is for the caller, as any answer to a write is. */
  @Nullable Hop next(String url, int status, @Nullable String location) throws IOException {
    if (location == null
        || !FOLLOWED.contains(status)
        || !TransactionHeaders.onlyReads(exchange.method())) {
      return null;
    }
    if (++hops > LIMIT) {
      throw new ProtocolException(exchange + " has led to more than " + LIMIT + " redirects");
    }
    URI from;
    URI to;
    try {
      from = URI.create(url);
      to = resolve(from, location);
    } catch (IllegalArgumentException e) {
      throw new ProtocolException(exchange + " was redirected to an address that is no URI");
    }
    boolean sameScheme = from.getScheme().equalsIgnoreCase(to.getScheme());
    if (!sameScheme && !"https".equalsIgnoreCase(to.getScheme())) {
      return null;
    }
    if (sameScheme && Objects.equals(from.getRawAuthority(), to.getRawAuthority())) {
      return new Hop(to, List.of(), Map.of());
    }
    boolean inside = hosts.kindOf(to.toString()) == TrustedHosts.Kind.INSIDE;
    return new Hop(to, FOR_ONE_ORIGIN, inside ? exchange.headers() : Map.of());
  }

  /** {@link URI#resolve} alone goes wrong with an empty path on either side. */
  private static URI resolve(URI from, String location) {
    URI base = from.getRawPath().isEmpty() ? from.resolve("/") : from;
    return base.resolve(location.startsWith("?") ? base.getRawPath() + location : location);
  }

  static IllegalTransactionStateException unstoppable(String remedy) {
    return new IllegalTransactionStateException(
        "the request was not sent, since its HTTP client might follow a redirect and take the"
            + " transaction's ticket outside; "
            + remedy);
  }
}
