package io.entente.coordinator.internal.storage.replication.log;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.tls.TlsFiles;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A member's settings, checked.
 *
 * @param nodes the Raft addresses by id, this node's among them
 * @param listen where Raft listens, which differs from its address behind a proxy or NAT
 * @param maxLogBytes how much the Raft log grows between snapshots
 * @param graceMs how long a member may make no progress before that is an alert
 */
public record ClusterSettings(
    String node,
    NavigableMap<String, String> nodes,
    InetSocketAddress listen,
    @Nullable TlsFiles tls,
    boolean insecure,
    long electionMs,
    long maxLogBytes,
    long graceMs) {
  private static final Pattern ID = Pattern.compile("\\w[\\w.-]{0,62}");
  private static final Pattern ADDRESS =
      Pattern.compile("([\\w.-]{1,253}|\\[[0-9a-fA-F:.]{2,45}]):(\\d{1,5})");

  public static String checkId(String id) {
    if (!ID.matcher(id).matches()) {
      throw RefusedException.invalid(
          Text.quote(id) + " is not a node's id, which is up to 63 letters, digits and _ . -");
    }
    return id;
  }

  /** Reads {@code HOST:PORT}, and looks no name up. */
  public static InetSocketAddress parseAddress(String text) {
    Matcher form = ADDRESS.matcher(text);
    int port = form.matches() ? Integer.parseInt(form.group(2)) : 0;
    if (port < 1 || port > 65_535) {
      throw RefusedException.invalid(Text.quote(text) + " is not HOST:PORT, like 10.0.0.1:7442");
    }
    return InetSocketAddress.createUnresolved(form.group(1), port);
  }

  /** Refuses an address to which the log would travel unprotected. */
  public void checkExposure(String address) {
    String host = parseAddress(address).getHostString();
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    boolean loopback = literal == null ? host.equals("localhost") : literal.isLoopbackAddress();
    if (!loopback && tls == null && !insecure) {
      throw RefusedException.invalid(
          address
              + " is not loopback, so Raft needs cluster-ca, cluster-cert and cluster-key, or"
              + " --insecure if the network is trusted");
    }
  }

  public String address() {
    return requireNonNull(nodes.get(node));
  }

  public NavigableMap<String, String> others() {
    NavigableMap<String, String> others = new TreeMap<>(nodes);
    others.remove(node);
    return others;
  }

  public int majority() {
    return nodes.size() / 2 + 1;
  }
}
