package io.entente.coordinator.internal.features.rules;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.transaction.engine.Timers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the meters of the rules' limits, and the lines at them. Those who wait are asked again only
 * from {@link #settle}, so no other method calls back.
 */
public final class Limiter {
  /** Past this, the meter of the label value that has gone unused for longest is forgotten. */
  static final int MAX_METERS = 20_000;

  private static final int MAX_WAITING = 10_000;
  private static final long MAX_WAITING_BYTES = 32 << 20;

  private final Timers timers = new Timers();
  private final Map<LimitRule.Scope, LimitMeter> fixed = new HashMap<>();
  private final Map<LimitRule.Scope, LimitMeter> perValue = new LinkedHashMap<>(16, 0.75f, true);
  private final Set<LimitMeter> freed = new LinkedHashSet<>();
  private final NavigableSet<WaitingWork> waiting =
      new TreeSet<>(Comparator.comparingLong(each -> each.number));
  private RuleBook book = RuleBook.EMPTY;
  private boolean rulesChanged;
  private long waitingBytes;
  private long arrivals;

  boolean hasLimits() {
    return !book.limits().isEmpty();
  }

  int meters() {
    return fixed.size() + perValue.size();
  }

  /** Takes new rules. A limit on the same scope as before goes on from what it had let in. */
  void follow(RuleBook next, long now) {
    book = next;
    Map<LimitRule.Scope, LimitRule> byScope = new HashMap<>();
    next.limits().forEach(limit -> byScope.put(limit.scope(), limit));
    for (Map<LimitRule.Scope, LimitMeter> meters : List.of(fixed, perValue)) {
      meters.values().removeIf(meter -> !byScope.containsKey(meter.limit.scope()));
      meters
          .values()
          .forEach(meter -> meter.follow(requireNonNull(byScope.get(meter.limit.scope())), now));
    }
    // Under the new rules' own scopes, a lookup need not compare their names.
    List<LimitMeter> kept = List.copyOf(fixed.values());
    fixed.clear();
    kept.forEach(meter -> fixed.put(meter.limit.scope(), meter));
    rulesChanged = true;
  }

  public WaitingWork arrive(ObjLongConsumer<WaitingWork> again, long deadline, long now) {
    return new WaitingWork(++arrivals, now, deadline, again);
  }

  /**
   * The meters that count this work, in a list that is the caller's. A new one is kept only once it
   * is {@link #hold held}, since until then the work's labels may be of any size.
   */
  public List<LimitMeter> metersOf(LimitedWork work, long now) {
    List<LimitMeter> meters = new ArrayList<>();
    for (LimitRule limit : book.limitsOn(work)) {
      LimitRule.Scope scope = limit.scope().narrowedTo(work);
      LimitMeter known = metersFor(limit).get(scope);
      meters.add(known != null ? known : new LimitMeter(scope, limit, now));
    }
    return meters;
  }

  private Map<LimitRule.Scope, LimitMeter> metersFor(LimitRule limit) {
    return limit.scope().isPerValue() ? perValue : fixed;
  }

  /** Those in use are bounded by the work that uses them, and go to the back. */
  private void forgetUnused() {
    for (int spared = 0; perValue.size() > MAX_METERS && spared < 4; ) {
      LimitMeter eldest = perValue.values().iterator().next();
      perValue.remove(eldest.scope);
      if (eldest.isInUse()) {
        perValue.put(eldest.scope, eldest);
        spared++;
      }
    }
  }

  /** Of the meters that have no room for it, the one that lets it wait least; or null. */
  public @Nullable LimitMeter obstacle(List<LimitMeter> meters, WaitingWork who, long now) {
    LimitMeter worst = null;
    for (LimitMeter meter : meters) {
      if ((!meter.hasRoom(now) || (hasLine(meter) && !who.hasWaited()))
          && (worst == null || meter.limit.waitMs() < worst.limit.waitMs())) {
        worst = meter;
      }
    }
    return worst;
  }

  /** Mostly nobody waits anywhere, and then no meter's line need be fetched from memory. */
  private boolean hasLine(LimitMeter meter) {
    return !waiting.isEmpty() && !meter.line.isEmpty();
  }

  /** Whether it has a chance within the limit's wait. If so, the caller may {@link #line} it up. */
  public boolean mayWait(LimitMeter meter, WaitingWork who, long now) {
    long leftMs = who.waitsUntil(meter) - now;
    return leftMs > 0
        && waiting.size() < MAX_WAITING
        && waitingBytes < MAX_WAITING_BYTES
        && meter.msUntil(who.hasWaited() ? 1 : meter.line.size() + 1, now) <= leftMs;
  }

  public void line(LimitMeter meter, WaitingWork who, long bytes) {
    who.waitingAt = meter;
    who.bytes = bytes;
    who.waitTimer = timers.at(who.waitsUntil(meter), then -> askAgain(who, then));
    meter.line.add(who);
    waiting.add(who);
    waitingBytes += bytes;
    freed.add(meter); // That sets its timer.
  }

  /** Counts work that has just been let in. */
  public void take(List<LimitMeter> meters) {
    meters.forEach(LimitMeter::charge);
    hold(meters);
  }

  /** Counts work as under way, until it is released. */
  void hold(List<LimitMeter> meters) {
    for (LimitMeter meter : meters) {
      meter.busy++;
      if (!meter.kept) {
        meter.kept = true;
        metersFor(meter.limit).put(meter.scope, meter);
      }
    }
    forgetUnused();
  }

  public void release(List<LimitMeter> meters) {
    for (LimitMeter meter : meters) {
      meter.busy--;
      if (hasLine(meter)) {
        freed.add(meter);
      }
    }
  }

  /** Asks again for those whose turn has come, or whose time is up. */
  void settle(long now) {
    if (rulesChanged) {
      rulesChanged = false;
      List.copyOf(waiting).forEach(each -> askAgain(each, now));
    }
    timers.runDue(now);
    while (!freed.isEmpty()) {
      LimitMeter meter = freed.iterator().next();
      wake(meter, now);
      freed.remove(meter);
    }
  }

  private void wake(LimitMeter meter, long now) {
    while (!meter.line.isEmpty() && meter.hasRoom(now)) {
      askAgain(meter.line.first(), now);
    }
    if (meter.wakeUp != null) {
      meter.wakeUp.cancel();
    }
    if (!meter.line.isEmpty() && !meter.isFull()) {
      meter.wakeUp = timers.at(now + meter.msUntil(1, now), then -> wake(meter, then));
    }
  }

  private void askAgain(WaitingWork who, long now) {
    requireNonNull(who.waitingAt).line.remove(who);
    requireNonNull(who.waitTimer).cancel();
    waiting.remove(who);
    waitingBytes -= who.bytes;
    who.again.accept(who, now);
  }
}
