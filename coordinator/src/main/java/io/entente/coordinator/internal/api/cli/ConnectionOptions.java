package io.entente.coordinator.internal.api.cli;

import io.entente.protocol.internal.Pem;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags by which a command reaches a running coordinator, and proves who it is. */
public class ConnectionOptions {
  public static final Set<String> VARIABLES =
      Set.of("ENTENTE_SERVER", "ENTENTE_TOKEN", "ENTENTE_CA", "ENTENTE_CERT", "ENTENTE_CERT_KEY");

  @Option(
      names = "--server",
      order = 92,
      paramLabel = "URL",
      description =
          "A running coordinator, or a cluster's nodes with commas between. Default:"
              + " ENTENTE_SERVER, or "
              + ApiClient.DEFAULT_SERVER)
  @Nullable String server;

  @Option(
      names = "--token",
      order = 93,
      paramLabel = "TOKEN",
      description =
          "The token, if the coordinator needs one. Default: ENTENTE_TOKEN, which is"
              + " safer, since other users of the machine can see a flag.")
  @Nullable String token;

  @Option(
      names = "--ca",
      order = 94,
      paramLabel = "FILE",
      description = "For https, the PEM certificates to trust. Default: ENTENTE_CA, or the JVM's.")
  @Nullable Path authorities;

  @Option(
      names = "--cert",
      order = 95,
      paramLabel = "FILE",
      description = "A client certificate, in PEM. Default: ENTENTE_CERT")
  @Nullable Path certificate;

  @Option(
      names = "--cert-key",
      order = 96,
      paramLabel = "FILE",
      description = "The key of --cert. Default: ENTENTE_CERT_KEY")
  @Nullable Path key;

  /** The flag if it was given, then the variable, and otherwise null. */
  public static @Nullable String pick(
      @Nullable Object flag, Map<String, String> environment, String variable) {
    String value = Objects.toString(flag, environment.getOrDefault(variable, "")).strip();
    return value.isEmpty() ? null : value;
  }

  SSLContext tls(Map<String, String> environment) {
    return Pem.context(
        path(pick(authorities, environment, "ENTENTE_CA")),
        path(pick(certificate, environment, "ENTENTE_CERT")),
        path(pick(key, environment, "ENTENTE_CERT_KEY")));
  }

  private static @Nullable Path path(@Nullable String name) {
    return name == null ? null : Path.of(name);
  }
}
