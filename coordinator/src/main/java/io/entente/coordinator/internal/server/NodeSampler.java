package io.entente.coordinator.internal.server;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.api.query.Views;
import io.entente.coordinator.internal.features.alerts.Alert;
import io.entente.coordinator.internal.features.alerts.AlertEvaluator;
import io.entente.coordinator.internal.features.alerts.AlertNotifier;
import io.entente.coordinator.internal.features.alerts.AlertWebhook;
import io.entente.coordinator.internal.features.rules.RuleBook;
import io.entente.coordinator.internal.features.rules.RulesMachine;
import io.entente.coordinator.internal.loop.EngineVitals;
import io.entente.coordinator.internal.monitor.AlertThresholds;
import io.entente.coordinator.internal.monitor.NodeReading;
import io.entente.coordinator.internal.monitor.RecentRates;
import io.entente.coordinator.internal.settings.MonitoringSettings;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.storage.journal.JournalReader;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.internal.RefusedException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the server once a second, for the console's charts and for the alerts. */
final class NodeSampler {
  private static final Logger LOG = LoggerFactory.getLogger(NodeSampler.class);

  private final NodeServices commons;
  private final NodeRole role;
  private final AlertEvaluator judge;
  private final @Nullable AlertWebhook webhook;
  private final long loopThreadId;
  private final NodeMonitoring observatory;
  private @Nullable Fact rulesHead;

  NodeSampler(NodeServices commons, NodeRole role, URI http) {
    this.commons = commons;
    this.role = role;
    observatory = commons.monitoring();
    ServerSettings settings = commons.settings();
    MonitoringSettings terms = settings.monitoring();
    judge = new AlertEvaluator(thresholds(RuleBook.EMPTY), settings.node(), observatory.troubles);
    webhook =
        terms.webhook() == null
            ? null
            : new AlertWebhook(
                terms.webhook(),
                settings.network().calls(),
                Views.mapper(),
                RocksStore.alertsFile(settings.data()),
                new AlertNotifier.Settings(
                    terms.alertWaitMs(),
                    terms.alertRepeatMs(),
                    requireNonNullElse(terms.console(), ownAddress(settings, http))),
                commons.clock().getAsLong());
    if (webhook != null) {
      judge.recall(webhook.owed());
      if (terms.console() == null
          && settings.cluster() == null
          && settings.network().bind().isAnyLocalAddress()) {
        LOG.warn("alerts will link to {}; set console-url to the address that people use", http);
      }
    }
    observatory.metrics.follow(
        "alerts.webhook.failures",
        "Attempts at a notice that failed",
        () -> webhook == null ? 0 : webhook.failedAttempts());
    loopThreadId =
        CompletableFuture.supplyAsync(() -> Thread.currentThread().getId(), commons.loopThread())
            .join();
    observatory.metrics.follow(
        "loop.cpu.seconds", "CPU time of the engine's one thread", () -> loopCpuMs() / 1000);
  }

  private static String ownAddress(ServerSettings settings, URI http) {
    return settings.cluster() == null
        ? http.toString()
        : http.getScheme() + "://" + settings.cluster().host() + ":" + http.getPort();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with its executor.
  void start(ScheduledExecutorService thread) {
    thread.scheduleWithFixedDelay(this::look, 1, 1, SECONDS);
  }

  private void look() {
    try {
      followRules();
      NodeReading reading = read();
      AlertEvaluator.Evaluation verdict = judge.evaluate(reading);
      List<Alert> now = List.copyOf(verdict.holding().values());
      logChanges(observatory.alerts, now);
      observatory.alerts = now;
      if (webhook != null) {
        webhook.take(verdict, reading.at());
      }
    } catch (RuntimeException e) {
      LOG.error("cannot check the alerts", e); // Thrown on, it would end all later checks.
    }
  }

  /** From its own copy, since a node with no leader judges itself too. */
  private void followRules() {
    try {
      DurableState copy = new JournalReader(role.store());
      Fact head = copy.fact(Fact.HEADS + Fact.Revision.RULES);
      if (!Objects.equals(head, rulesHead)) {
        judge.follow(thresholds(RulesMachine.storedRules(copy).book()));
        rulesHead = head;
      }
    } catch (RefusedException e) {
      LOG.debug("the rules cannot be read now: {}", e.detail());
    }
  }

  /** A disk on which new work is refused is low, whatever else has been set. */
  private AlertThresholds thresholds(RuleBook rules) {
    ServerSettings settings = commons.settings();
    return rules
        .thresholds(settings.monitoring().thresholds())
        .withFreeDiskOfAtLeast(settings.minFreeDiskBytes());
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
    RecentRates.Totals totals = observatory.pulse.take(commons.clock().getAsLong());
    Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    return new NodeReading(
        totals.at(),
        leads,
        role.knowsLeader(),
        vitals,
        totals.committed(),
        totals.rolledBack(),
        commons.settings().data().toFile().getUsableSpace(),
        (double) cpu.toMillis() / Runtime.getRuntime().availableProcessors(),
        loopCpuMs());
  }

  private double loopCpuMs() {
    return (double) ManagementFactory.getThreadMXBean().getThreadCpuTime(loopThreadId) / 1e6;
  }

  private static void logChanges(List<Alert> before, List<Alert> now) {
    for (Alert alert : now) {
      if (before.stream().noneMatch(each -> each.rule().equals(alert.rule()))) {
        LOG.warn("alert {}: {}", alert.rule(), alert.summary());
      }
    }
    for (Alert alert : before) {
      if (now.stream().noneMatch(each -> each.rule().equals(alert.rule()))) {
        LOG.info("alert {} has ended on this node", alert.rule());
      }
    }
  }
}
