package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Closes the client after the web server and the executors have drained, and before any bean that a
 * handler needs is destroyed. A context that is only paused, as between tests, keeps its client.
 */
final class ClientShutdown implements SmartLifecycle, ApplicationListener<ContextClosedEvent> {
  private final Entente entente;
  private final ApplicationContext context;
  private volatile boolean running;
  private volatile boolean closing;

  ClientShutdown(Entente entente, ApplicationContext context) {
    this.entente = entente;
    this.context = context;
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (event.getApplicationContext().equals(context)) {
      closing = true;
    }
  }

  @Override
  public void start() {
    running = true;
  }

  @Override
  public void stop() {
    if (closing) {
      entente.close();
      running = false;
    }
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return 0;
  }
}
