package io.entente.sdk.internal.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Repeats the coordinator's refusal of a plan, for a moment, to others that call the same
 * resources. A flood that the coordinator had to read and refuse would take the time that accepted
 * work needs. Any thread may call it.
 */
public final class RefusalCache {
  private static final long HOLD_NANOS = MILLISECONDS.toNanos(10);

  private final Map<List<String>, Hold> holds = new ConcurrentHashMap<>();
  private final LongSupplier nanos;

  private record Hold(long since, RefusedException refusal) {}

  public RefusalCache(LongSupplier nanos) {
    this.nanos = nanos;
  }

  /** Hears of any refusal. Only overload says something about other plans. */
  public void apply(Plan plan, RefusedException refusal) {
    if (refusal.code() == ErrorCode.OVERLOADED) {
      holds.values().removeIf(this::isOver);
      holds.put(key(plan), new Hold(nanos.getAsLong(), refusal));
    }
  }

  /** The refusal that stands for this plan, or null if the plan should be sent. */
  public @Nullable RefusedException refusal(Plan plan) {
    // A message is taken even when its resource is behind.
    Hold hold = holds.isEmpty() || plan.mode() == Mode.MESSAGE ? null : holds.get(key(plan));
    return hold == null || isOver(hold) ? null : hold.refusal;
  }

  private boolean isOver(Hold hold) {
    return nanos.getAsLong() - hold.since >= HOLD_NANOS;
  }

  private static List<String> key(Plan plan) {
    return plan.branches().stream().map(BranchPlan::resource).toList();
  }
}
