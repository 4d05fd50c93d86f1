package io.entente.coordinator.internal.settings;

import io.entente.coordinator.internal.storage.replication.log.ClusterSettings;
import io.entente.coordinator.internal.tls.TlsFiles;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a node in a cluster.
 *
 * @param host what other nodes and clients call this one
 * @param forwardingFiles for requests to the leader's HTTP port, if that has TLS
 */
public record MemberSettings(
    ClusterSettings raft, String host, @Nullable TlsFiles forwardingFiles) {
  public @Nullable SSLContext forwarding() {
    return forwardingFiles == null ? null : forwardingFiles.context();
  }

  /** Null for a single node. */
  static @Nullable MemberSettings of(SettingValues values, InetAddress bind) {
    if (values.isSet(Setting.NODE) != values.isSet(Setting.CLUSTER)) {
      throw RefusedException.invalid("a member of a cluster needs both node and cluster");
    } else if (!values.isSet(Setting.NODE)) {
      return null;
    }
    String node = values.text(Setting.NODE);
    NavigableMap<String, String> nodes = nodes(values);
    String own = nodes.get(node);
    if (own == null) {
      throw values.wrong(
          Setting.NODE,
          Text.quote(node)
              + " is not in the cluster's list, which has "
              + Text.list(nodes.keySet()));
    }
    InetSocketAddress listed = ClusterSettings.parseAddress(own);
    InetAddress listen = bind.isAnyLocalAddress() ? bind : resolve(values, listed.getHostString());
    if (bind.isLoopbackAddress() && !listen.isLoopbackAddress()) {
      throw values.wrong(
          Setting.BIND,
          "the other nodes could not reach this one, since " + own + " is not loopback");
    }
    ClusterSettings raft =
        new ClusterSettings(
            node,
            nodes,
            new InetSocketAddress(
                listen,
                values.isSet(Setting.RAFT_PORT)
                    ? values.count(Setting.RAFT_PORT, 1, 65_535)
                    : listed.getPort()),
            tls(values),
            values.flag(Setting.INSECURE),
            electionMs(values),
            values.bytes(Setting.MAX_RAFT_LOG, 64 << 10, 1L << 40),
            values.millis(Setting.ALERT_GRACE));
    nodes.values().forEach(raft::checkExposure);
    raft.checkExposure(NetUtil.toSocketAddressString(raft.listen()));
    String bound =
        NetUtil.toSocketAddressString(new InetSocketAddress(bind, 0)).replaceFirst(":0$", "");
    return new MemberSettings(
        raft, listen.equals(bind) ? listed.getHostString() : bound, forwarding(values));
  }

  private static NavigableMap<String, String> nodes(SettingValues values) {
    NavigableMap<String, String> nodes = new TreeMap<>();
    values.list(
        Setting.CLUSTER,
        text -> {
          String[] parts = text.split("\\s*=\\s*", 2);
          if (parts.length < 2) {
            throw RefusedException.invalid(
                Text.quote(text) + " is not ID=HOST:PORT, like a=10.0.0.1:7442");
          }
          ClusterSettings.parseAddress(parts[1]);
          if (nodes.containsValue(parts[1])
              || nodes.put(ClusterSettings.checkId(parts[0]), parts[1]) != null) {
            throw RefusedException.invalid(Text.quote(text) + " repeats an id or an address");
          }
          return text;
        });
    return nodes;
  }

  @SuppressWarnings("AddressSelection") // A server listens on one address.
  private static InetAddress resolve(SettingValues values, String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw values.wrong(Setting.CLUSTER, Text.quote(host) + " is not an address or a known host");
    }
  }

  private static long electionMs(SettingValues values) {
    long millis = values.millis(Setting.ELECTION_TIMEOUT);
    if (millis < 100 || millis > 30_000) {
      throw values.wrong(Setting.ELECTION_TIMEOUT, "it is not between 100ms and 30s");
    }
    return millis;
  }

  private static @Nullable TlsFiles tls(SettingValues values) {
    Path authorities = values.path(Setting.CLUSTER_CA);
    Path certificate = values.path(Setting.CLUSTER_CERT);
    Path key = values.path(Setting.CLUSTER_KEY);
    if (authorities != null && certificate != null && key != null) {
      return new TlsFiles(List.of(authorities), certificate, key);
    } else if (authorities != null || certificate != null || key != null) {
      throw RefusedException.invalid("TLS for Raft needs cluster-ca, cluster-cert and cluster-key");
    }
    return null;
  }

  /** The leader's certificate comes from the same issuer as this node's, or from the cluster's. */
  private static @Nullable TlsFiles forwarding(SettingValues values) {
    Path certificate = values.path(Setting.TLS_CERT);
    return certificate == null
        ? null
        : new TlsFiles(
            Stream.of(certificate, values.path(Setting.CLUSTER_CA))
                .filter(Objects::nonNull)
                .toList(),
            certificate,
            values.path(Setting.TLS_KEY));
  }
}
