package io.entente.coordinator.internal.dispatch;

import io.entente.coordinator.internal.dispatch.policy.ResourceRules;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Chooses the instance for an attempt. */
public final class LoadBalancer {
  private static final int UNFIT = Integer.MAX_VALUE;

  private final RandomGenerator random;
  private final BooleanSupplier mayCall;
  private final List<ResourceInstance> candidates = new ArrayList<>();
  private long choices;

  /**
   * What an attempt needs.
   *
   * @param task whether it is long, and so should not queue at an instance while another may free
   *     up
   * @param first whether it is its call's first, and so may probe an isolated instance
   * @param last the instance where it has just failed, which gets it only if no other has room
   * @param tried instances that get it only if no other could, however long that takes
   */
  public record Request(
      VersionPool pool,
      boolean decided,
      boolean task,
      boolean first,
      @Nullable String last,
      List<ResourceInstance> tried) {}

  LoadBalancer(RandomGenerator random, BooleanSupplier mayCall) {
    this.mayCall = mayCall;
    this.random = random;
  }

  /**
   * Returns null if the attempt must wait. It waits for the best seats that there are, and takes no
   * worse one for their being full: a burst must not spill into a canary or a failing instance.
   */
  public @Nullable ResourceInstance choose(CallTarget target, Request need, long now) {
    int best = UNFIT;
    candidates.clear();
    for (ResourceInstance seat : target.instances) {
      int rank = rank(seat, need, now);
      if (rank < best) {
        best = rank;
        candidates.clear();
      }
      if (rank == best && rank != UNFIT && hasRoom(seat, need)) {
        candidates.add(seat);
      }
    }
    if (need.last != null && !candidates.stream().allMatch(seat -> isLast(seat, need))) {
      candidates.removeIf(seat -> isLast(seat, need));
    }
    if (candidates.isEmpty() || !mayCall.getAsBoolean()) {
      return null;
    }
    ResourceInstance chosen = pick(target.rules.balance(), need.decided);
    candidates.clear();
    chosen.share(need.decided).chosenAt = ++choices;
    if (chosen.isolation != null && need.first && !need.decided && chosen.isolation.admits(now)) {
      chosen.isolation.admitted(now);
    }
    return chosen;
  }

  /** Whether any seat could take the attempt, now or when it has room. */
  public boolean hasInstance(CallTarget target, Request need, long now) {
    for (ResourceInstance seat : target.instances) {
      if (rank(seat, need, now) != UNFIT) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasRoom(ResourceInstance seat, Request need) {
    return seat.hasRoom(need.decided)
        && (!need.task || seat.share(need.decided).inFlight < seat.concurrency);
  }

  private static boolean isLast(ResourceInstance seat, Request need) {
    return seat.instance.id().equals(need.last);
  }

  /** Lower is better. Phase two finds only a blocked instance unfit. */
  private static int rank(ResourceInstance seat, Request need, long now) {
    boolean meant = need.pool.holds(seat);
    boolean fit =
        need.decided
            ? seat.serving && !seat.isBlocked()
            : seat.isActive() && (meant || !need.pool.inverted());
    if (!fit) {
      return UNFIT;
    }
    boolean probes = need.first && !need.decided;
    boolean isolated =
        seat.isolation != null && seat.isIsolated() && !(probes && seat.isolation.admits(now));
    return (seat.isHung(need.decided) ? 16 : 0)
        + (isolated ? 8 : 0)
        + (need.tried.contains(seat) ? 4 : 0)
        + (meant ? 0 : 2)
        + (seat.isActive() ? 0 : 1);
  }

  private ResourceInstance pick(ResourceRules.Balance balance, boolean decided) {
    return switch (balance) {
      case ROUND_ROBIN -> longestUnchosen(decided);
      case RANDOM -> candidates.get(random.nextInt(candidates.size()));
      case WEIGHTED -> mostOwed(decided);
      case LEAST_IN_FLIGHT -> {
        int least = candidates.stream().mapToInt(ResourceInstance::inFlight).min().orElseThrow();
        candidates.removeIf(seat -> seat.inFlight() > least);
        yield longestUnchosen(decided);
      }
    };
  }

  private ResourceInstance longestUnchosen(boolean decided) {
    ResourceInstance chosen = candidates.get(0);
    for (ResourceInstance seat : candidates) {
      chosen = seat.share(decided).chosenAt < chosen.share(decided).chosenAt ? seat : chosen;
    }
    return chosen;
  }

  /** Each is credited its weight, and the richest pays for all, which spreads its turns evenly. */
  private ResourceInstance mostOwed(boolean decided) {
    ResourceInstance chosen = candidates.get(0);
    long total = 0;
    for (ResourceInstance seat : candidates) {
      total += seat.standing.weight();
      seat.share(decided).credit += seat.standing.weight();
      chosen = seat.share(decided).credit > chosen.share(decided).credit ? seat : chosen;
    }
    chosen.share(decided).credit -= total;
    return chosen;
  }
}
