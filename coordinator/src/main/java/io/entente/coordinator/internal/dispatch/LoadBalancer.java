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
  private final List<Subscription> candidates = new ArrayList<>();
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
      List<Subscription> tried) {}

  LoadBalancer(RandomGenerator random, BooleanSupplier mayCall) {
    this.mayCall = mayCall;
    this.random = random;
  }

  /**
   * Returns null if the attempt must wait. It waits for the best subscriptions that there are, and
   * takes no worse one for their being full: a burst must not spill into a canary or a failing
   * instance.
   */
  public @Nullable Subscription choose(CallTarget target, Request need, long now) {
    int best = UNFIT;
    candidates.clear();
    for (Subscription subscription : target.subscriptions) {
      int rank = rank(subscription, need, now);
      if (rank < best) {
        best = rank;
        candidates.clear();
      }
      if (rank == best && rank != UNFIT && hasRoom(subscription, need)) {
        candidates.add(subscription);
      }
    }
    if (need.last != null
        && !candidates.stream().allMatch(subscription -> isLast(subscription, need))) {
      candidates.removeIf(subscription -> isLast(subscription, need));
    }
    if (candidates.isEmpty() || !mayCall.getAsBoolean()) {
      return null;
    }
    Subscription chosen = pick(target.rules.balance(), need.decided);
    candidates.clear();
    chosen.share(need.decided).chosenAt = ++choices;
    if (chosen.isolation != null && need.first && !need.decided && chosen.isolation.admits(now)) {
      chosen.isolation.admitted(now);
    }
    return chosen;
  }

  /** Whether any subscription could take the attempt, now or when it has room. */
  public boolean hasInstance(CallTarget target, Request need, long now) {
    for (Subscription subscription : target.subscriptions) {
      if (rank(subscription, need, now) != UNFIT) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasRoom(Subscription subscription, Request need) {
    return subscription.hasRoom(need.decided)
        && (!need.task || subscription.share(need.decided).inFlight < subscription.concurrency);
  }

  private static boolean isLast(Subscription subscription, Request need) {
    return subscription.instance.id().equals(need.last);
  }

  /** Lower is better. Phase two finds only a blocked instance unfit. */
  private static int rank(Subscription subscription, Request need, long now) {
    boolean meant = need.pool.holds(subscription);
    boolean fit =
        need.decided
            ? subscription.serving && !subscription.isBlocked()
            : subscription.isActive() && (meant || !need.pool.inverted());
    if (!fit) {
      return UNFIT;
    }
    boolean probes = need.first && !need.decided;
    boolean isolated =
        subscription.isolation != null
            && subscription.isIsolated()
            && !(probes && subscription.isolation.admits(now));
    return (subscription.isHung(need.decided) ? 16 : 0)
        + (isolated ? 8 : 0)
        + (need.tried.contains(subscription) ? 4 : 0)
        + (meant ? 0 : 2)
        + (subscription.isActive() ? 0 : 1);
  }

  private Subscription pick(ResourceRules.Balance balance, boolean decided) {
    return switch (balance) {
      case ROUND_ROBIN -> longestUnchosen(decided);
      case RANDOM -> candidates.get(random.nextInt(candidates.size()));
      case WEIGHTED -> mostOwed(decided);
      case LEAST_IN_FLIGHT -> {
        int least = candidates.stream().mapToInt(Subscription::inFlight).min().orElseThrow();
        candidates.removeIf(subscription -> subscription.inFlight() > least);
        yield longestUnchosen(decided);
      }
    };
  }

  private Subscription longestUnchosen(boolean decided) {
    Subscription chosen = candidates.get(0);
    for (Subscription subscription : candidates) {
      chosen =
          subscription.share(decided).chosenAt < chosen.share(decided).chosenAt
              ? subscription
              : chosen;
    }
    return chosen;
  }

  /** Each is credited its weight, and the richest pays for all, which spreads its turns evenly. */
  private Subscription mostOwed(boolean decided) {
    Subscription chosen = candidates.get(0);
    long total = 0;
    for (Subscription subscription : candidates) {
      total += subscription.standing.weight();
      subscription.share(decided).credit += subscription.standing.weight();
      chosen =
          subscription.share(decided).credit > chosen.share(decided).credit ? subscription : chosen;
    }
    chosen.share(decided).credit -= total;
    return chosen;
  }
}
