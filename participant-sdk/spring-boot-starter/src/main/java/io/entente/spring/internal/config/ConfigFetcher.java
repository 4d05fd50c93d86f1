package io.entente.spring.internal.config;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Text;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.spring.internal.advice.SetUpException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ssl.PropertiesSslBundle;
import org.springframework.boot.autoconfigure.ssl.SslProperties;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;

/**
 * Gives the imported configurations their first values, before there is a context. Its client lives
 * only for that, so a start that fails has nothing to close. {@link ConfigFollower} takes over.
 */
final class ConfigFetcher
    implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {
  /** After Boot has read its files, and before it sets up logging. */
  @Override
  public int getOrder() {
    return LoggingApplicationListener.DEFAULT_ORDER - 1;
  }

  @Override
  public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
    ConfigurableEnvironment environment = event.getEnvironment();
    List<ConfigImports.Import> imports = takeImports(environment);
    if (imports.isEmpty()) {
      return;
    }
    EntenteProperties given = properties(environment);
    ConnectionSettings connection = ConnectionSettings.of(given, environment);
    Map<String, Boolean> optional = new LinkedHashMap<>();
    for (ConfigImports.Import each : imports) {
      optional.merge(
          each.name.isEmpty() ? connection.application() : each.name,
          each.mayBeAway,
          Boolean::logicalAnd);
    }
    ConfigSources sources = new ConfigSources(environment);
    // An embedded coordinator starts later, and empty. A test may name its servers later too.
    if (given.embedded() || (given.servers().isEmpty() && !optional.containsValue(false))) {
      optional.keySet().forEach(name -> sources.add(name, Map.of()));
      return;
    }
    try (Entente client =
        connection
            .builder(connection.address(), name -> bundle(name, environment))
            .patience(given.patience())
            .connect()) {
      optional.forEach(
          (name, mayBeAway) ->
              sources.add(name, fetch(client, name, mayBeAway, event.getSpringApplication())));
    }
    if (!connection.equals(ConnectionSettings.of(properties(environment), environment))) {
      throw new SetUpException(
          "the coordinator's configuration changes the application's name, or how it connects;"
              + " remove those keys from "
              + optional.keySet());
    }
  }

  /** Lists the one that counts least first. */
  private static List<ConfigImports.Import> takeImports(ConfigurableEnvironment environment) {
    List<ConfigImports.Import> imports = new ArrayList<>();
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (source instanceof ConfigImports.Mark mark) {
        imports.add(mark.wanted);
        environment.getPropertySources().remove(mark.getName());
      }
    }
    Collections.reverse(imports);
    return imports;
  }

  private static EntenteProperties properties(Environment environment) {
    return Binder.get(environment).bindOrCreate("entente", EntenteProperties.class);
  }

  private static Map<String, String> fetch(
      Entente client, String name, boolean optional, SpringApplication application) {
    try {
      return client.config(name).current().values();
    } catch (EntenteException e) {
      String failure =
          "cannot import the configuration " + Text.quote(name) + ": " + e.getMessage();
      if (e.code() != ErrorCode.UNAVAILABLE) {
        throw new SetUpException(failure);
      } else if (!optional) {
        throw new SetUpException(
            failure
                + "; start the coordinator, or write optional:entente: to start without the values."
                + " With entente.config-folder, later starts can use a saved copy");
      }
      // Until Boot has set up logging, lines are dropped.
      application.addInitializers(
          context ->
              LoggerFactory.getLogger(ConfigFetcher.class)
                  .warn("{}; starting without it", Text.printable(failure)));
      return Map.of();
    }
  }

  /** Makes it as Boot will, once there is a context. */
  private static SslBundle bundle(String name, Environment environment) {
    SslProperties.Bundles bundles =
        Binder.get(environment).bindOrCreate("spring.ssl", SslProperties.class).getBundle();
    if (bundles.getPem().containsKey(name)) {
      return PropertiesSslBundle.get(bundles.getPem().get(name));
    } else if (bundles.getJks().containsKey(name)) {
      return PropertiesSslBundle.get(bundles.getJks().get(name));
    }
    throw new SetUpException(
        "importing entente: needs the SSL bundle "
            + Text.quote(name)
            + " before there are beans; define it under spring.ssl.bundle");
  }
}
