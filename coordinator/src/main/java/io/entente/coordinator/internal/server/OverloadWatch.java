package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.monitor.AlertRule;
import java.util.concurrent.Future;

/** Raises the alert while an engine refuses new work for want of room. */
final class OverloadWatch implements AutoCloseable {
  /** A burst is refused for a moment, and is nobody's concern. */
  private static final int LOOKS_IN_A_ROW = 3;

  private final NodeServices services;
  private final Loop loop;
  private final Future<?> looks;
  private long refusals;
  private int refusingFor;

  OverloadWatch(NodeServices services, Loop loop) {
    this.services = services;
    this.loop = loop;
    refusals = services.budget().refusals();
    looks = services.loopThread().scheduleWithFixedDelay(this::look, 1, 1, SECONDS);
  }

  private void look() {
    long before = refusals;
    refusals = loop.overloads() + services.budget().refusals();
    refusingFor = refusals > before ? refusingFor + 1 : 0;
    String full =
        services.admission().isDiskLow()
            ? "the disk is nearly full (min-free-disk)"
            : loop.fullness();
    services
        .monitoring()
        .troubles
        .set(
            AlertRule.OVERLOADED,
            full != null
                ? "new transactions are refused: " + full
                : refusingFor >= LOOKS_IN_A_ROW
                    ? "some requests are refused, since they arrive faster than the disk, a"
                        + " participant or max-buffer-size allows"
                    : null,
            full != null);
  }

  @Override
  public void close() {
    looks.cancel(false);
    services
        .loopThread()
        .execute(() -> services.monitoring().troubles.set(AlertRule.OVERLOADED, null, false));
  }
}
