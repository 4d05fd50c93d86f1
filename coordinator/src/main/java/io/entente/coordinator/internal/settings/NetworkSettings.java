package io.entente.coordinator.internal.settings;

import io.entente.coordinator.internal.dispatch.http.SigningKey;
import io.entente.coordinator.internal.tls.TlsFiles;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Url;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Who may reach the server, and what it may reach.
 *
 * @param tokens the token file, or null to let everyone in
 * @param portFiles for both ports, or null
 * @param callFiles for calls to HTTPS participants, or null for the JVM's own
 */
public record NetworkSettings(
    InetAddress bind,
    @Nullable Path tokens,
    @Nullable TlsFiles portFiles,
    boolean needsClientCertificate,
    @Nullable TlsFiles callFiles,
    Set<String> hostNames,
    List<Url> allowedUrls,
    List<SigningKey> signingKeys,
    int maxConnections) {

  static NetworkSettings of(SettingValues values) {
    Path tokens = values.path(Setting.TOKENS);
    Path certificate = values.path(Setting.TLS_CERT);
    Path key = values.path(Setting.TLS_KEY);
    Path clients = values.path(Setting.TLS_CLIENT_CA);
    Path participants = values.path(Setting.CALL_CA);
    if ((certificate == null) != (key == null) || (clients != null && key == null)) {
      throw RefusedException.invalid("TLS needs both tls-cert and tls-key");
    }
    return new NetworkSettings(
        address(values, values.flag(Setting.INSECURE) || tokens != null),
        tokens,
        certificate == null
            ? null
            : new TlsFiles(Stream.ofNullable(clients).toList(), certificate, key),
        clients != null,
        certificate == null && participants == null
            ? null
            : new TlsFiles(Stream.ofNullable(participants).toList(), certificate, key),
        Set.copyOf(values.list(Setting.ALLOW_HOST, NetworkSettings::hostName)),
        values.list(Setting.ALLOW_URL, NetworkSettings::prefix),
        values.list(Setting.SIGNING_KEY, SigningKey::parse),
        values.count(Setting.MAX_CONNECTIONS, 1, 1_000_000));
  }

  public @Nullable SSLContext tls() {
    return portFiles == null ? null : portFiles.context();
  }

  public @Nullable SSLContext calls() {
    return callFiles == null ? null : callFiles.context();
  }

  private static String hostName(String text) {
    if (!text.matches("[\\w.-]+")) {
      throw RefusedException.invalid(
          Text.quote(text) + " is not a host name; leave out the scheme and the port");
    }
    return text.toLowerCase(Locale.ROOT);
  }

  private static Url prefix(String text) {
    Url prefix = Url.parse(text);
    if (!prefix.query().isEmpty() || prefix.userInfo() != null || prefix.path().contains("*")) {
      throw RefusedException.invalid(
          "a prefix has a scheme, a host, a port and a path, with no query, user or \"*\"");
    }
    return prefix;
  }

  @SuppressWarnings("AddressSelection") // A server listens on one address.
  private static InetAddress address(SettingValues values, boolean mayLeaveLoopback) {
    String name = values.text(Setting.BIND);
    InetAddress address;
    try {
      address = InetAddress.getByName(name);
    } catch (UnknownHostException e) {
      throw values.wrong(Setting.BIND, Text.quote(name) + " is not an address or a known host");
    }
    if (!address.isLoopbackAddress() && !mayLeaveLoopback) {
      throw values.wrong(
          Setting.BIND,
          name
              + " is not loopback, so it needs --tokens FILE (see entente token create), or"
              + " --insecure if the network is trusted");
    }
    return address;
  }
}
