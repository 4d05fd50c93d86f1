package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import io.entente.sdk.EntenteBuilder;
import io.entente.spring.internal.advice.SetUpException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.core.env.Environment;

/** Who connects to where: the same for the client bean and for the first fetch of configuration. */
record ConnectionSettings(
    String application,
    boolean embedded,
    List<String> servers,
    @Nullable String token,
    @Nullable String sslBundle,
    @Nullable String configFolder) {
  static ConnectionSettings of(EntenteProperties given, Environment environment) {
    String application =
        given.application() == null
            ? environment.getProperty("spring.application.name")
            : given.application();
    if (application == null) {
      throw new SetUpException(
          "the service has no name; set spring.application.name or entente.application");
    }
    // An embedded coordinator's empty configuration must not replace a saved copy.
    return given.embedded()
        ? new ConnectionSettings(application, true, List.of(), null, null, null)
        : new ConnectionSettings(
            application,
            false,
            given.servers(),
            given.token(),
            given.sslBundle(),
            given.configFolder());
  }

  String address() {
    if (servers.isEmpty()) {
      throw new SetUpException(
          "there is no coordinator to connect to; set entente.servers=host:port, or"
              + " entente.embedded=true for development");
    }
    return String.join(",", servers);
  }

  EntenteBuilder builder(String address, Function<String, SslBundle> bundles) {
    EntenteBuilder builder = Entente.builder(address, application);
    if (token != null && !token.isBlank()) {
      builder.token(token);
    }
    if (sslBundle != null) {
      builder.tls(bundles.apply(sslBundle).createSslContext());
    }
    if (configFolder != null && !configFolder.isBlank()) {
      builder.configFolder(Path.of(configFolder));
    }
    return builder;
  }

  @Override
  public String toString() {
    return application + " at " + servers; // And not the token.
  }
}
