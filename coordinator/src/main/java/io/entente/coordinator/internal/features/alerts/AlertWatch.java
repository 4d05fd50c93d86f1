package io.entente.coordinator.internal.features.alerts;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.query.Views;
import io.entente.coordinator.internal.features.NodeContext;
import io.entente.coordinator.internal.features.revisions.LatestRevision;
import io.entente.coordinator.internal.features.rules.RuleBook;
import io.entente.coordinator.internal.features.rules.RulesMachine;
import io.entente.coordinator.internal.monitor.AlertThresholds;
import io.entente.coordinator.internal.monitor.NodeReading;
import io.entente.coordinator.internal.settings.MonitoringSettings;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.protocol.internal.RefusedException;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Judges each reading of a node, and tells the log and the webhook. One thread gives it the
 * readings.
 */
final class AlertWatch {
  private static final Logger LOG = LoggerFactory.getLogger(AlertWatch.class);

  private final ServerSettings settings;
  private final AlertEvaluator evaluator;
  private final @Nullable AlertWebhook webhook;
  private @Nullable LatestRevision rulesVersion;
  private volatile List<Alert> firing = List.of();

  AlertWatch(NodeContext node) {
    settings = node.settings();
    MonitoringSettings monitoring = settings.monitoring();
    URI http = node.httpAddress();
    evaluator = new AlertEvaluator(thresholds(RuleBook.EMPTY), settings.node(), node.troubles());
    webhook =
        monitoring.webhook() == null
            ? null
            : new AlertWebhook(
                monitoring.webhook(),
                settings.network().calls(),
                Views.mapper(),
                RocksStore.alertsFile(settings.data()),
                new AlertNotifier.Settings(
                    monitoring.alertWaitMs(),
                    monitoring.alertRepeatMs(),
                    requireNonNullElse(monitoring.console(), ownAddress(settings, http))),
                node.clock().getAsLong());
    if (webhook != null) {
      evaluator.recall(webhook.owed());
      if (monitoring.console() == null
          && settings.cluster() == null
          && settings.network().bind().isAnyLocalAddress()) {
        LOG.warn("alerts will link to {}; set console-url to the address that people use", http);
      }
    }
  }

  /** Those that held at the latest reading. Any thread may ask. */
  List<Alert> firing() {
    return firing;
  }

  double failedAttempts() {
    return webhook == null ? 0 : webhook.failedAttempts();
  }

  void take(NodeReading reading, Supplier<DurableState> journal) {
    followRules(journal);
    AlertEvaluator.Evaluation evaluation = evaluator.evaluate(reading);
    List<Alert> now = List.copyOf(evaluation.holding().values());
    logChanges(firing, now);
    firing = now;
    if (webhook != null) {
      webhook.take(evaluation, reading.at());
    }
  }

  /** It reads its own copy, since a node with no leader judges itself too. */
  private void followRules(Supplier<DurableState> journal) {
    try {
      DurableState copy = journal.get();
      LatestRevision latest = LatestRevision.find(copy, RulesMachine.SUBJECT);
      if (!Objects.equals(latest, rulesVersion)) {
        evaluator.follow(thresholds(RulesMachine.storedRules(copy).book()));
        rulesVersion = latest;
      }
    } catch (RefusedException e) {
      LOG.debug("the rules cannot be read now: {}", e.detail());
    }
  }

  private static String ownAddress(ServerSettings settings, URI http) {
    return settings.cluster() == null
        ? http.toString()
        : http.getScheme() + "://" + settings.cluster().host() + ":" + http.getPort();
  }

  /** A disk on which new work is refused is low, whatever else has been set. */
  private AlertThresholds thresholds(RuleBook rules) {

    return rules
        .thresholds(settings.monitoring().thresholds())
        .withFreeDiskOfAtLeast(settings.minFreeDiskBytes());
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
