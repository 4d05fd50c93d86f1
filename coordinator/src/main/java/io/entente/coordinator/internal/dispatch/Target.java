package io.entente.coordinator.internal.dispatch;

import io.entente.coordinator.internal.engine.Call;
import io.entente.coordinator.internal.engine.Timers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One resource or origin: its instances and its own queues, so that a dead one holds up no other.
 */
final class Target {
  /** Two gaps between sweeps, which make a second. */
  private static final int SWEEPS_BEHIND = 3;

  /** Without a bound, the first second of a flood would fill the heap. */
  private static final long BURST_FACTOR = 10;

  final String resource;
  final List<Seat> seats = new ArrayList<>();
  final Set<Call> forward = new LinkedHashSet<>();
  final Set<Call> phaseTwo = new LinkedHashSet<>();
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

  private boolean turnedAway;
  private int turn;

  Target(String resource) {
    this.resource = resource;
  }

  private Set<Call> queueOf(Call call) {
    return call.isDecided() ? phaseTwo : forward;
  }

  void remove(Call call) {
    queueOf(call).remove(call);
    counted.remove(call);
  }

  void becomeUnreachable(String why) {
    if (unreachable == null) {
      seats.get(0).serving = false;
      for (Set<Call> queue : List.of(phaseTwo, forward)) {
        queue.removeIf(call -> call.isCounted() && counted.add(call));
      }
    }
    unreachable = why;
  }

  /** An origin has one seat for as long as it has calls. "-" is that of phases with no URL. */
  static boolean isOrigin(String name) {
    return name.contains("/") || name.equals("-");
  }

  boolean isUnused() {
    return waiting() == 0
        && (isOrigin(resource)
            ? seats.stream().allMatch(seat -> seat.inFlight() == 0)
            : seats.isEmpty());
  }

  void enqueue(Call call) {
    if (unreachable != null && call.isCounted()) {
      counted.add(call);
      return;
    }
    queueOf(call).add(call);
    if (unreported != null) {
      unreported.add(call);
    }
  }

  /** The queued calls whose wait for an instance has not been reported. */
  List<Call> takeUnreported() {
    List<Call> calls =
        unreported != null
            ? unreported
            : Stream.concat(phaseTwo.stream(), forward.stream()).toList();
    unreported = new ArrayList<>();
    return calls;
  }

  void forgetReports() {
    unreported = null;
  }

  boolean isServed() {
    return seats.stream().anyMatch(seat -> seat.serving);
  }

  /** A queue that empties only because work is being refused has not caught up. */
  void noteBacklog() {
    behind =
        isServed() && (turnedAway || !forward.isEmpty()) ? Math.min(behind + 1, SWEEPS_BEHIND) : 0;
    turnedAway = false;
  }

  /** A burst may queue for longer. Only a queue that stands is held to the limit itself. */
  boolean turnsAway(int limit) {
    boolean full =
        forward.size() >= (behind == SWEEPS_BEHIND ? 1 : BURST_FACTOR) * limit && isServed();
    turnedAway |= full;
    return full;
  }

  int waiting() {
    return forward.size() + phaseTwo.size() + counted.size() + backingOff.size();
  }

  /** Takes seats in turn, and the one where the call last failed only if no other has room. */
  @Nullable Seat choose(Call call, boolean evenIfUnreachable) {
    Seat fallback = null;
    for (int i = 0; i < seats.size(); i++) {
      turn = (turn + 1) % seats.size();
      Seat seat = seats.get(turn);
      if ((seat.serving || evenIfUnreachable) && seat.hasRoom(call)) {
        if (!seat.instance.id().equals(call.lastInstance())) {
          return seat;
        }
        fallback = seat;
      }
    }
    return fallback;
  }
}
