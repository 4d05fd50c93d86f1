package io.entente.coordinator.internal.features.alerts;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.monitor.AlertRule;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a webhook is told, and when. All that one rule holds for is one notice. It has no
 * clock and sends nothing, and one thread calls it.
 */
public final class AlertNotifier {
  /** New subjects are told after this many times the wait. */
  static final int UPDATE_FACTOR = 30;

  private final Settings settings;
  private final Map<AlertRule, Group> groups = new EnumMap<>(AlertRule.class);

  /**
   * When to speak.
   *
   * @param waitMs how long a rule must hold, or not hold, before that is told
   * @param repeatMs how often one that goes on holding is told again
   * @param console the address that links start with
   */
  public record Settings(long waitMs, long repeatMs, String console) {}

  private static final class Group {
    /** What the webhook takes to hold, once it has had the queue. */
    @Nullable Alert told;

    long toldAt;

    /** Since when the rule has differed from what was told, or -1. */
    long differsFrom = -1;

    /** At most a firing notice, and the one that ends it. */
    final Deque<AlertNotice> queue = new ArrayDeque<>();

    /** The latest alert of which the webhook may have heard, and not of its end. */
    @Nullable Alert owed;
  }

  /** Takes the alerts whose ends an earlier run still owed. */
  public AlertNotifier(Settings settings, List<Alert> owed, long now) {
    this.settings = settings;
    for (AlertRule rule : AlertRule.values()) {
      Group group = new Group();
      groups.put(rule, group);
      group.owed =
          owed.stream().filter(each -> each.rule().equals(rule.toString())).findAny().orElse(null);
      group.told = group.owed;
      // The earlier run may not have got through, so one that still holds is told again.
      group.toldAt = now - settings.repeatMs;
    }
  }

  public void take(AlertEvaluator.Evaluation verdict, long now) {
    groups.forEach(
        (rule, group) -> {
          Alert alert = verdict.holding().get(rule);
          Alert told = group.told;
          boolean moved = rule.needsEngine && !verdict.leads();
          boolean over = alert == null && (moved || !verdict.unsettled().contains(rule));
          boolean differs = told == null ? alert != null : over;
          group.differsFrom = !differs ? -1 : group.differsFrom < 0 ? now : group.differsFrom;
          boolean due = differs && now - group.differsFrom >= settings.waitMs;
          if (alert != null && (told == null ? due : isNews(alert, told, now - group.toldAt))) {
            fire(group, alert, now);
          } else if (told != null && due) {
            group.queue.add(
                AlertNotice.of(
                    moved ? AlertNotice.MOVED : AlertNotice.RESOLVED, told, settings.console, now));
            group.told = null;
            group.differsFrom = -1;
          }
        });
  }

  private boolean isNews(Alert alert, Alert told, long silentMs) {
    return silentMs >= settings.repeatMs
        || (silentMs >= UPDATE_FACTOR * settings.waitMs
            && !told.subjects().containsAll(alert.subjects()));
  }

  /** What has not been delivered is out of date now. */
  private void fire(Group group, Alert alert, long now) {
    group.queue.clear();
    group.queue.add(AlertNotice.of(AlertNotice.FIRING, alert, settings.console, now));
    group.told = alert;
    group.owed = alert;
    group.toldAt = now;
    group.differsFrom = -1;
  }

  /** For each rule, the next notice to deliver. Each stays until it is {@link #delivered}. */
  public List<AlertNotice> due() {
    return groups.values().stream()
        .filter(group -> !group.queue.isEmpty())
        .map(group -> group.queue.element())
        .toList();
  }

  public void delivered(AlertNotice notice) {
    Group group = requireNonNull(groups.get(AlertRule.named(notice.rule())));
    if (group.queue.remove(notice) && !notice.isFiring()) {
      group.owed = null;
    }
  }

  /** The alerts whose ends the webhook has yet to hear of. */
  public List<Alert> owed() {
    return groups.values().stream().flatMap(group -> Stream.ofNullable(group.owed)).toList();
  }
}
