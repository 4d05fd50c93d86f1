package io.entente.coordinator.internal.features.alerts;

import io.entente.coordinator.internal.loop.EngineVitals;
import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.coordinator.internal.monitor.AlertThresholds;
import io.entente.coordinator.internal.monitor.NodeReading;
import io.entente.coordinator.internal.monitor.NodeTroubles;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.protocol.internal.Durations;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Applies the rules to each reading. It has no clock, and one thread calls it. */
public final class AlertEvaluator {
  /** With fewer decisions in the window, a share says nothing. */
  static final int MIN_DECISIONS = 20;

  private static final int MAX_SUBJECTS = 20;

  /** The rules that other parts of the server judge. */
  private static final Set<AlertRule> REPORTED =
      Set.of(
          AlertRule.OVERLOADED,
          AlertRule.MEMBER_BEHIND,
          AlertRule.NOT_REPLICATING,
          AlertRule.CLOCK_STEP,
          AlertRule.UNSETTLED_RESTORE,
          AlertRule.CERTIFICATE);

  private final NodeTroubles troubles;
  private AlertThresholds limits;
  private final String node;
  private final AbsentResources absences = new AbsentResources();

  /** From the latest that is a whole window old, or from the first. */
  private final Deque<NodeReading> window = new ArrayDeque<>();

  private final Map<AlertRule, Alert> holding = new EnumMap<>(AlertRule.class);
  private long startedAt = -1;
  private long leaderKnownAt;
  private long answeredAt;

  /** When it began to lead, or -1. */
  private long ledFrom = -1;

  /**
   * What one reading shows.
   *
   * @param unsettled the rules that have not been watched for long enough to say that they do not
   *     hold
   */
  public record Evaluation(
      Map<AlertRule, Alert> holding, Set<AlertRule> unsettled, boolean leads) {}

  public AlertEvaluator(AlertThresholds limits, String node, NodeTroubles troubles) {
    this.troubles = troubles;
    this.limits = limits;
    this.node = node;
  }

  /** Judges by these from the next reading on. */
  public void follow(AlertThresholds next) {
    limits = next;
  }

  /** Takes an earlier run's alerts, so that a resource that it missed is still missed. */
  public void recall(List<Alert> alerts) {
    alerts.stream()
        .filter(alert -> alert.rule().equals(AlertRule.NO_INSTANCE.toString()))
        .forEach(alert -> absences.recall(alert.subjects()));
  }

  public Evaluation evaluate(NodeReading now) {
    if (startedAt < 0) {
      startedAt = now.at();
      leaderKnownAt = now.at();
      answeredAt = now.at();
    }
    NodeReading then = slide(now);
    ledFrom = !now.leads() ? -1 : ledFrom < 0 ? now.at() : ledFrom;
    if (!now.leads()) {
      holding.keySet().removeIf(rule -> rule.needsEngine);
      absences.forget();
    } else if (now.vitals() != null) {
      judgeTransactions(now, now.vitals());
      judgeRollbacks(now, then);
    }
    judgeNode(now, then);
    for (AlertRule rule : REPORTED) {
      String summary = rule.needsEngine && !now.leads() ? null : troubles.summary(rule);
      set(rule, now, summary != null, String.valueOf(summary), List.of());
    }
    return new Evaluation(new EnumMap<>(holding), unsettled(now), now.leads());
  }

  private NodeReading slide(NodeReading now) {
    window.add(
        new NodeReading(
            now.at(),
            now.leads(),
            now.knowsLeader(),
            null,
            now.committed(),
            now.rolledBack(),
            0,
            now.processCpuMs(),
            now.loopCpuMs()));
    NodeReading then = window.remove();
    while (!window.isEmpty() && now.at() - window.element().at() >= limits.windowMs()) {
      then = window.remove();
    }
    window.push(then);
    return then;
  }

  private Set<AlertRule> unsettled(NodeReading now) {
    Set<AlertRule> rules = EnumSet.noneOf(AlertRule.class);
    for (AlertRule rule : AlertRule.values()) {
      long needsMs =
          switch (rule) {
            case ROLLBACK_RATE, HIGH_CPU -> limits.windowMs();
            case NO_INSTANCE, MEMBER_BEHIND, NOT_REPLICATING -> 2 * limits.graceMs();
            case STUCK,
                OLD,
                INVALID_DOCUMENT,
                LOW_DISK,
                NO_LEADER,
                STALLED,
                OVERLOADED,
                CLOCK_STEP,
                UNSETTLED_RESTORE,
                CERTIFICATE ->
                0;
          };
      boolean blind =
          rule.needsEngine
              ? now.vitals() == null
              : rule == AlertRule.NO_LEADER && !now.knowsLeader();
      if (blind || now.at() - (rule.needsEngine ? ledFrom : startedAt) < needsMs) {
        rules.add(rule);
      }
    }
    return rules;
  }

  private void judgeTransactions(NodeReading now, EngineVitals vitals) {
    int stuck = vitals.load().stuck();
    set(
        AlertRule.STUCK,
        now,
        stuck > 0,
        count(stuck, "transaction is", "transactions are") + " stuck",
        vitals.stuck());
    List<String> old =
        vitals.oldest().stream()
            .filter(each -> now.at() - each.since() >= limits.oldAfterMs())
            .map(Engine.Age::xid)
            .toList();
    set(
        AlertRule.OLD,
        now,
        !old.isEmpty(),
        (old.size() == EngineVitals.FEW ? "at least " : "")
            + count(old.size(), "transaction has", "transactions have")
            + " been open for over "
            + Durations.format(limits.oldAfterMs()),
        old);
    List<String> missing = absences.missing(vitals.resources(), now.at(), limits.graceMs());
    set(
        AlertRule.NO_INSTANCE,
        now,
        !missing.isEmpty(),
        count(missing.size(), "resource has", "resources have") + " no instance",
        missing);
    set(
        AlertRule.INVALID_DOCUMENT,
        now,
        !vitals.invalid().isEmpty(),
        count(vitals.invalid().size(), "stored job or rule is", "stored jobs or rules are")
            + " no longer valid, and not in force",
        vitals.invalid());
  }

  private void judgeRollbacks(NodeReading now, NodeReading then) {
    double rollbacks = now.rolledBack() - then.rolledBack();
    double decisions = rollbacks + now.committed() - then.committed();
    set(
        AlertRule.ROLLBACK_RATE,
        now,
        decisions >= MIN_DECISIONS && rollbacks / decisions > limits.rollbackShare(),
        percent(rollbacks / decisions)
            + " of "
            + Math.round(decisions)
            + " transactions rolled back"
            + lately(),
        List.of());
  }

  private void judgeNode(NodeReading now, NodeReading then) {
    set(
        AlertRule.LOW_DISK,
        now,
        now.freeDiskBytes() < limits.freeDiskBytes(),
        "the data directory's disk has " + (now.freeDiskBytes() >> 20) + " MiB free",
        List.of());
    long elapsedMs = now.at() - then.at();
    double process = (now.processCpuMs() - then.processCpuMs()) / (double) elapsedMs;
    double loop = (now.loopCpuMs() - then.loopCpuMs()) / (double) elapsedMs;
    set(
        AlertRule.HIGH_CPU,
        now,
        elapsedMs >= limits.windowMs() && Math.max(process, loop) > limits.cpuShare(),
        "the server used "
            + percent(process)
            + " of its cores, and its engine "
            + percent(loop)
            + " of one,"
            + lately(),
        List.of());
    leaderKnownAt = now.knowsLeader() ? now.at() : leaderKnownAt;
    set(
        AlertRule.NO_LEADER,
        now,
        now.at() - leaderKnownAt >= limits.graceMs(),
        "this node knows no leader: most nodes are down, empty or out of its reach; see \"entente"
            + " cluster status\"",
        List.of());
    answeredAt = now.leads() && now.vitals() == null ? answeredAt : now.at();
    set(
        AlertRule.STALLED,
        now,
        now.at() - answeredAt >= limits.graceMs(),
        "the engine does not answer, so no transaction moves",
        List.of());
  }

  private void set(
      AlertRule rule, NodeReading now, boolean holds, String summary, List<String> subjects) {
    Alert before = holding.remove(rule);
    if (holds && !limits.off().contains(rule)) {
      holding.put(
          rule,
          new Alert(
              rule.toString(),
              node,
              before == null ? Instant.ofEpochMilli(now.at()) : before.since(),
              summary,
              subjects.stream().limit(MAX_SUBJECTS).toList(),
              rule.link));
    }
  }

  private String lately() {
    return " in the last " + Durations.format(limits.windowMs());
  }

  private static String count(int count, String one, String many) {
    return count + " " + (count == 1 ? one : many);
  }

  private static String percent(double share) {
    return Math.round(100 * share) + "%";
  }
}
