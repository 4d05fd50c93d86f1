package io.entente.coordinator.internal.dispatch;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.dispatch.policy.InstanceRule;
import org.jspecify.annotations.Nullable;

/**
 * One instance as a server of one resource. Calls before the decision and after it have a window
 * each.
 */
public final class Subscription {
  public final Instance instance;
  final CallTarget target;

  /** "" where the instance has none. */
  final String version;

  /** How many calls its instance runs side by side in each window. The rest queue there. */
  final int concurrency;

  private final int window;
  private final Window forward = new Window();
  private final Window phaseTwo = new Window();

  /** False until the resource's binding is durable, and again once the instance is leaving. */
  boolean serving;

  boolean leaving;
  InstanceRule.Standing standing = InstanceRule.Standing.USUAL;

  /** Null unless the rules isolate failing instances. */
  @Nullable LoopBreaker isolation;

  /** The attempts that have ended here, and those of them that failed. */
  long calls;

  long failures;

  /**
   * Its part in one kind of call. Were the two balanced as one, all Tries could go to one
   * subscription.
   */
  static final class Window {
    int inFlight;

    /** Those of them that have timed out. */
    int overdue;

    /** The balancer's count when it was last chosen. */
    long chosenAt;

    /** By how much it has had less than its weight. */
    long credit;
  }

  Subscription(Instance instance, CallTarget target, int window, int concurrency) {
    this.instance = instance;
    this.target = target;
    this.window = window;
    this.concurrency = concurrency;
    version = requireNonNullElse(instance.version(), "");
  }

  Window share(boolean decided) {
    return decided ? phaseTwo : forward;
  }

  boolean hasRoom(boolean decided) {
    return share(decided).inFlight < window && instance.connection.hasRoom();
  }

  /** Whether its window is full of calls that may never end, so that to wait for it is no use. */
  boolean isHung(boolean decided) {
    return share(decided).overdue > 0 && share(decided).inFlight >= window;
  }

  int inFlight() {
    return forward.inFlight + phaseTwo.inFlight;
  }

  boolean isActive() {
    return serving && standing.state() == InstanceRule.State.ACTIVE;
  }

  boolean isBlocked() {
    return standing.state() == InstanceRule.State.BLOCKED;
  }

  boolean isIsolated() {
    return isolation != null && !isolation.isClosed();
  }
}
