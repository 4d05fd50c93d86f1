package io.entente.coordinator.internal.dispatch;

import io.entente.coordinator.internal.dispatch.policy.BreakerRule;
import io.entente.coordinator.internal.dispatch.policy.CanaryRule;
import io.entente.coordinator.internal.dispatch.policy.ResourceRules;
import io.entente.coordinator.internal.dispatch.policy.RoutingPolicy;
import io.entente.coordinator.internal.transaction.engine.Call;
import io.entente.coordinator.internal.transaction.engine.Destination;
import io.entente.coordinator.internal.transaction.engine.Timers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One resource or origin: its instances and its own queues, so that a dead one holds up no other.
 */
public final class CallTarget {
  /** Two gaps between sweeps, which make a second. */
  private static final int SWEEPS_BEHIND = 3;

  /** Without a bound, the first second of a flood would fill the heap. */
  private static final long BURST_FACTOR = 10;

  // Transactions that stand in a long queue cost the coordinator half as much again, so a flood
  // that has reached the limit is held to a part of it for two seconds.
  private static final int FLOOD_DIVISOR = 5;
  private static final int FLOOD_SWEEPS = 4;

  final String resource;

  /** Whether it is no resource. It then has one instance, for as long as it has calls. */
  final boolean isHttp;

  final List<Subscription> subscriptions = new ArrayList<>();
  final CallQueue<Call> forward = new CallQueue<>();
  final CallQueue<Call> phaseTwo = new CallQueue<>();
  public final CallQueue<DirectCall> direct = new CallQueue<>();
  final Map<Call, Timers.Timer> backingOff = new LinkedHashMap<>();

  /** Calls that are made although the origin is unreachable, since their policy counts attempts. */
  final Set<Call> counted = new LinkedHashSet<>();

  /** Why the latest connection to the origin failed, until one succeeds. */
  @Nullable String unreachable;

  /** Whether the previous sweep found no instance either. */
  boolean absentBefore;

  /** The calls queued since the last report of this absence; null before the first. */
  private @Nullable List<Call> unreported;

  /** How many sweeps in a row have found it behind. */
  private int behind;

  private int floodSweepsLeft;
  private boolean turnedAway;
  public ResourceRules rules;

  CallTarget(String resource, ResourceRules rules) {
    this.resource = resource;
    isHttp = Destination.parse(resource).isHttp();
    this.rules = rules;
  }

  /** Takes new rules, which hold for the calls that are waiting too. */
  void follow(RoutingPolicy book) {
    ResourceRules before = rules;
    rules = book.resource(resource);
    subscriptions.forEach(subscription -> follow(book, subscription));
    if (!Objects.equals(before.canary(), rules.canary())) {
      forward.sort(call -> VersionPool.of(call, rules.canary()));
      phaseTwo.sort(call -> VersionPool.of(call, rules.canary()));
      direct.sort(DirectCall::pool);
    }
  }

  /**
   * An origin is one subscription, however many servers are behind it, so no rule on instances
   * applies.
   */
  void follow(RoutingPolicy book, Subscription subscription) {
    if (isHttp) {
      return;
    }
    Instance instance = subscription.instance;
    subscription.standing =
        book.standing(instance.application(), instance.id(), instance.version());
    BreakerRule isolation = rules.isolation();
    if (!Objects.equals(
        isolation, subscription.isolation == null ? null : subscription.isolation.rule)) {
      subscription.isolation = isolation == null ? null : new LoopBreaker(isolation);
    }
  }

  private CallQueue<Call> queueOf(Call call) {
    return call.decided() ? phaseTwo : forward;
  }

  void remove(Call call) {
    queueOf(call).remove(call);
    counted.remove(call);
  }

  void becomeUnreachable(String why) {
    if (unreachable == null) {
      subscriptions.get(0).serving = false;
      for (Call call : queuedCalls()) {
        if (call.counted()) {
          queueOf(call).remove(call);
          counted.add(call);
        }
      }
    }
    unreachable = why;
  }

  boolean isUnused() {
    return waiting() == 0
        && (isHttp
            ? subscriptions.stream().allMatch(subscription -> subscription.inFlight() == 0)
            : subscriptions.isEmpty());
  }

  void enqueue(Call call) {
    if (unreachable != null && call.counted()) {
      counted.add(call);
      return;
    }
    queueOf(call).add(VersionPool.of(call, rules.canary()), call);
    if (unreported != null) {
      unreported.add(call);
    }
  }

  void endBackoff() {
    backingOff.forEach(
        (call, backoff) -> {
          backoff.cancel();
          enqueue(call);
        });
    backingOff.clear();
  }

  /** The queued calls whose wait for an instance has not been reported. */
  List<Call> takeUnreported() {
    List<Call> calls = unreported != null ? unreported : queuedCalls();
    unreported = new ArrayList<>();
    return calls;
  }

  void forgetReports() {
    unreported = null;
  }

  private List<Call> queuedCalls() {
    return Stream.concat(phaseTwo.all().stream(), forward.all().stream()).toList();
  }

  /** Whether an instance takes phase two. */
  boolean isServed() {
    for (Subscription subscription : subscriptions) {
      if (subscription.serving && !subscription.isBlocked()) {
        return true;
      }
    }
    return false;
  }

  /** Whether an instance takes new work of every sort. */
  boolean isOpen() {
    CanaryRule canary = rules.canary();
    for (Subscription subscription : subscriptions) {
      if (subscription.isActive()
          && (canary == null
              || canary.percent() == 100
              || !subscription.version.equals(canary.version()))) {
        return true;
      }
    }
    return false;
  }

  /** A queue that empties only because work is being refused has not caught up. */
  void noteBacklog() {
    behind =
        isOpen() && (turnedAway || forward.size() > 0) ? Math.min(behind + 1, SWEEPS_BEHIND) : 0;
    turnedAway = false;
    floodSweepsLeft = behind < SWEEPS_BEHIND ? 0 : Math.max(0, floodSweepsLeft - 1);
    Stream.of(forward, phaseTwo, direct).forEach(CallQueue::dropEmptyLines);
  }

  /** A burst may queue for longer. Only a queue that stands is held to the limit itself. */
  boolean turnsAway(int limit) {
    boolean standing = behind == SWEEPS_BEHIND;
    if (standing && forward.size() >= limit) {
      floodSweepsLeft = FLOOD_SWEEPS;
    }
    long most =
        !standing
            ? BURST_FACTOR * limit
            : floodSweepsLeft > 0 ? Math.max(1, limit / FLOOD_DIVISOR) : limit;
    boolean full = forward.size() >= most && isOpen();
    turnedAway |= full;
    return full;
  }

  /** The calls that would leave now if an instance had room. */
  int queued() {
    return forward.size() + phaseTwo.size() + direct.size() + counted.size();
  }

  int waiting() {
    return queued() + backingOff.size();
  }

  /** Sends the direct calls for which an instance has room. */
  public void drainDirect(long now) {
    direct.drain((pool, call) -> call.send(pool, now));
  }

  /** Ends the direct calls that no instance could take any more. */
  void giveUpStranded(long now) {
    for (DirectCall call : direct.all()) {
      direct.remove(call);
      if (call.hasInstance(now)) {
        direct.add(call.pool(), call);
      } else {
        call.stranded(now);
      }
    }
  }
}
