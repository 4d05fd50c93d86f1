package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import io.entente.spring.internal.advice.SetUpException;
import io.entente.spring.internal.propagation.CurrentTransaction;
import io.entente.testkit.TestCoordinator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The client, and the rest of the starter around it. */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
      "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
    })
@WhenOn(value = "entente.undo.survey", negated = true)
@EnableConfigurationProperties(EntenteProperties.class)
@Import({
  AdviceConfiguration.class,
  EscapeCheckConfiguration.class,
  StoreConfiguration.class,
  ClientConfiguration.class,
  PropagationConfiguration.class,
  ServletConfiguration.class,
  ReactiveConfiguration.class,
  HealthConfiguration.class,
  TelemetryConfiguration.class
})
public final class EntenteAutoConfiguration {
  /** Where an embedded coordinator listens. The testkit need not be on the class path. */
  record Embedded(String address) {}

  @Bean
  ResolvedSettings ententeSettings(EntenteProperties given, ApplicationContext context) {
    return ResolvedSettings.of(given, context);
  }

  @Bean
  Entente entente(
      ResolvedSettings settings,
      ObjectProvider<Embedded> embedded,
      ObjectProvider<SslBundles> bundles,
      CurrentTransaction current) {
    Embedded own = embedded.getIfAvailable();
    if (own == null && settings.given().embedded()) {
      throw new SetUpException(
          "entente.embedded needs io.entente:entente-testkit on the class path; add it, or set"
              + " entente.servers");
    }
    Entente entente =
        settings.connect(own == null ? settings.connection().address() : own.address(), bundles);
    current.setClient(entente);
    return entente;
  }

  @Bean
  @Conditional(ConfigFollower.Needed.class)
  ConfigFollower ententeConfigFollower(Entente entente, ConfigurableApplicationContext context) {
    return new ConfigFollower(entente, context);
  }

  @Bean
  ClientShutdown ententeShutdown(Entente entente, ApplicationContext context) {
    return new ClientShutdown(entente, context);
  }

  @Configuration(proxyBeanMethods = false)
  @WhenOn("entente.embedded")
  @ConditionalOnClass(TestCoordinator.class)
  static final class EmbeddedCoordinator {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedCoordinator.class);

    @Bean
    TestCoordinator ententeCoordinator() {
      TestCoordinator coordinator = TestCoordinator.start();
      LOG.warn(
          "entente.embedded is for development: its log ends with this process. Services connect to"
              + " {}, and the CLI with --server {}",
          coordinator.address(),
          coordinator.httpAddress());
      return coordinator;
    }

    @Bean
    Embedded ententeEmbedded(TestCoordinator ententeCoordinator) {
      return new Embedded(ententeCoordinator.address());
    }
  }
}
