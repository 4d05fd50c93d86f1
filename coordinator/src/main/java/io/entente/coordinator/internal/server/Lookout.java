package io.entente.coordinator.internal.server;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.alert.Alert;
import io.entente.coordinator.internal.alert.Judge;
import io.entente.coordinator.internal.alert.Notifier;
import io.entente.coordinator.internal.alert.Reading;
import io.entente.coordinator.internal.alert.Webhook;
import io.entente.coordinator.internal.engine.DurableState;
import io.entente.coordinator.internal.engine.Fact;
import io.entente.coordinator.internal.govern.Governor;
import io.entente.coordinator.internal.journal.LogReader;
import io.entente.coordinator.internal.journal.Store;
import io.entente.coordinator.internal.loop.Vitals;
import io.entente.coordinator.internal.monitor.Pulse;
import io.entente.coordinator.internal.query.Views;
import io.entente.coordinator.internal.rules.RuleBook;
import io.entente.coordinator.internal.rules.Thresholds;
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
final class Lookout {
  private static final Logger LOG = LoggerFactory.getLogger(Lookout.class);

  private final Commons commons;
  private final Role role;
  private final Judge judge;
  private final @Nullable Webhook webhook;
  private final long loopThreadId;
  private final Observatory observatory;
  private @Nullable Fact rulesHead;

  Lookout(Commons commons, Role role, URI http) {
    this.commons = commons;
    this.role = role;
    observatory = commons.observatory();
    Settings settings = commons.settings();
    Monitoring terms = settings.monitoring();
    judge = new Judge(thresholds(RuleBook.EMPTY), settings.node(), observatory.troubles);
    webhook =
        terms.webhook() == null
            ? null
            : new Webhook(
                terms.webhook(),
                settings.exposure().calls(),
                Views.mapper(),
                Store.alertsFile(settings.data()),
                new Notifier.Terms(
                    terms.alertWaitMs(),
                    terms.alertRepeatMs(),
                    requireNonNullElse(terms.console(), ownAddress(settings, http))),
                commons.clock().getAsLong());
    if (webhook != null) {
      judge.recall(webhook.owed());
      if (terms.console() == null
          && settings.cluster() == null
          && settings.exposure().bind().isAnyLocalAddress()) {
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

  private static String ownAddress(Settings settings, URI http) {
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
      Reading reading = read();
      Judge.Verdict verdict = judge.judge(reading);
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
      DurableState copy = new LogReader(role.store());
      Fact head = copy.fact(Fact.HEADS + Fact.Revision.RULES);
      if (!Objects.equals(head, rulesHead)) {
        judge.follow(thresholds(Governor.storedRules(copy).book()));
        rulesHead = head;
      }
    } catch (RefusedException e) {
      LOG.debug("the rules cannot be read now: {}", e.detail());
    }
  }

  /** A disk on which new work is refused is low, whatever else has been set. */
  private Thresholds thresholds(RuleBook rules) {
    Settings settings = commons.settings();
    return rules
        .thresholds(settings.monitoring().thresholds())
        .withFreeDiskOfAtLeast(settings.minFreeDiskBytes());
  }

  private Reading read() {
    boolean leads = true;
    Vitals vitals = null;
    try {
      vitals = role.vitals();
      leads = vitals != null;
    } catch (RefusedException e) {
      LOG.debug("the engine gave no reading: {}", e.detail());
    }
    Pulse.Totals totals = observatory.pulse.take(commons.clock().getAsLong());
    Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    return new Reading(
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
