package io.entente.spring.internal.config;

import io.entente.protocol.internal.Text;
import io.entente.sdk.Config;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.spring.ConfigChangedEvent;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Keeps the imported configurations up to date through the application's client, and tells the
 * beans. It begins once they are all there, so they are made from one version, and miss no event.
 */
final class ConfigFollower implements ApplicationListener<ApplicationContextEvent>, DisposableBean {
  private static final Logger LOG = LoggerFactory.getLogger(ConfigFollower.class);
  private static final long PAUSE_MS = 1000;

  private final Entente entente;
  private final ConfigurableApplicationContext context;
  private final ConfigSources sources;

  /** The client's first question blocks while the coordinator is away. */
  private final ExecutorService asking =
      Executors.newCachedThreadPool(new CustomizableThreadFactory("entente-config-"));

  private volatile boolean closed;

  /** Whether there is anything to follow. */
  static final class Needed implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return context.getEnvironment() instanceof ConfigurableEnvironment environment
          && !new ConfigSources(environment).names().isEmpty();
    }
  }

  ConfigFollower(Entente entente, ConfigurableApplicationContext context) {
    this.entente = entente;
    this.context = context;
    sources = new ConfigSources(context.getEnvironment());
  }

  @Override
  public void onApplicationEvent(ApplicationContextEvent event) {
    if (!event.getApplicationContext().equals(context)) {
      return;
    }
    if (event instanceof ContextRefreshedEvent && !asking.isShutdown()) {
      sources.names().forEach(name -> asking.execute(() -> watch(name)));
      asking.shutdown();
    } else if (event instanceof ContextClosedEvent) {
      destroy();
    }
  }

  /** The watch ends with the client. */
  private void watch(String name) {
    for (boolean warned = false; !closed; warned = true) {
      try {
        entente.config(name).watch(snapshot -> take(name, snapshot));
        return;
      } catch (EntenteException e) {
        if (!warned && !closed) {
          LOG.warn(
              "cannot follow the configuration of {} yet: {}; trying again",
              name,
              Text.printable(Text.cause(e)));
        }
      }
      try {
        Thread.sleep(PAUSE_MS);
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  private void take(String name, Config.Snapshot snapshot) {
    Set<String> keys = closed ? Set.of() : sources.replace(name, snapshot.values());
    if (!keys.isEmpty()) {
      LOG.info("the configuration of {} is now {}", name, snapshot);
      context.publishEvent(new ConfigChangedEvent(name, snapshot.version(), keys));
    }
  }

  @Override
  public void destroy() {
    closed = true;
    asking.shutdownNow();
  }
}
