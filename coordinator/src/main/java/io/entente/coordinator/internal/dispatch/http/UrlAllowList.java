package io.entente.coordinator.internal.dispatch.http;

import io.entente.protocol.internal.Url;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which URLs may be called: those on loopback or under a listed prefix, and never our own ports.
 */
public final class UrlAllowList {
  private final List<Url> prefixes;
  private final Set<Integer> ownPorts;

  public UrlAllowList(List<Url> prefixes, Set<Integer> ownPorts) {
    this.prefixes = prefixes;
    this.ownPorts = ownPorts;
  }

  /** Says why a URL may not be called, or returns null. It looks up no name. */
  public @Nullable String objection(Url url) {
    InetAddress literal =
        url.host().equals("localhost") ? InetAddress.getLoopbackAddress() : literal(url.host());
    if (literal != null && isOwn(literal, url.port())) {
      return url.origin() + " is the coordinator's own port";
    }
    return (literal != null && literal.isLoopbackAddress())
            || prefixes.stream().anyMatch(url::isUnder)
        ? null
        : url + " is not on loopback, and no allow-url setting covers it";
  }

  /**
   * Resolvers disagree on whether a leading zero means octal, so such a host is taken for a name.
   */
  private static @Nullable InetAddress literal(String host) {
    return host.startsWith("0") && !host.startsWith("0.") && !host.contains(":")
        ? null
        : NetUtil.createInetAddressFromIpAddressString(host);
  }

  boolean isOwn(InetAddress address, int port) {
    try {
      return ownPorts.contains(port)
          && (address.isLoopbackAddress()
              || address.isAnyLocalAddress()
              || NetworkInterface.getByInetAddress(address) != null);
    } catch (SocketException e) {
      return true;
    }
  }
}
