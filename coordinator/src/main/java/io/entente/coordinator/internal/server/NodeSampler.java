package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.loop.EngineVitals;
import io.entente.coordinator.internal.monitor.NodeReading;
import io.entente.coordinator.internal.monitor.RecentRates;
import io.entente.coordinator.internal.storage.journal.JournalReader;
import io.entente.protocol.internal.RefusedException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the server once a second, for the console's charts and for the features that watch it. */
final class NodeSampler {
  private static final Logger LOG = LoggerFactory.getLogger(NodeSampler.class);

  private final NodeServices services;
  private final NodeRole role;
  private final long loopThreadId;
  private final NodeMonitoring monitoring;

  NodeSampler(NodeServices services, NodeRole role) {
    this.services = services;
    this.role = role;
    monitoring = services.monitoring();

    loopThreadId =
        CompletableFuture.supplyAsync(() -> Thread.currentThread().getId(), services.loopThread())
            .join();
    monitoring.metrics.follow(
        "loop.cpu.seconds", "CPU time of the engine's one thread", () -> loopCpuMs() / 1000);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with its executor.
  void start(ScheduledExecutorService thread) {
    thread.scheduleWithFixedDelay(this::look, 1, 1, SECONDS);
  }

  private void look() {
    try {
      NodeReading reading = read();
      services
          .extensions()
          .readers
          .forEach(each -> each.accept(reading, () -> new JournalReader(role.store())));
    } catch (RuntimeException e) {
      LOG.error("cannot check the alerts", e); // Thrown on, it would end all later checks.
    }
  }

  private NodeReading read() {
    boolean leads = true;
    EngineVitals vitals = null;
    try {
      vitals = role.vitals();
      leads = vitals != null;
    } catch (RefusedException e) {
      LOG.debug("the engine gave no reading: {}", e.detail());
    }
    RecentRates.Totals totals = monitoring.rates.take(services.clock().getAsLong());
    Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    return new NodeReading(
        totals.at(),
        leads,
        role.knowsLeader(),
        vitals,
        totals.committed(),
        totals.rolledBack(),
        services.settings().data().toFile().getUsableSpace(),
        (double) cpu.toMillis() / Runtime.getRuntime().availableProcessors(),
        loopCpuMs());
  }

  private double loopCpuMs() {
    return (double) ManagementFactory.getThreadMXBean().getThreadCpuTime(loopThreadId) / 1e6;
  }
}
