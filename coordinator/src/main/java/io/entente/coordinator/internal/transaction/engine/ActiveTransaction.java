package io.entente.coordinator.internal.transaction.engine;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.transaction.state.BranchKind;
import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An open transaction, with the state around it that a restart loses and can do without. */
final class ActiveTransaction {
  final TransactionState transaction;

  /** Whether its calls may well take hours. */
  final boolean longRunning;

  /** The latest call of each branch that has had one. */
  final IdentityHashMap<BranchState, PendingCall> calls = new IdentityHashMap<>(2);

  final Set<WaitingRequests.Waiter> waiters = new LinkedHashSet<>(2);

  /** Its requests for locks that are queueing. */
  final List<GlobalLocks.Claim> claims = new ArrayList<>(0);

  /** The stores in which it holds locks now. */
  final List<String> lockedStores = new ArrayList<>(0);

  /** False while it is suspended on disk, and once its end is durable. */
  boolean inMemory;

  /** When it came into memory. */
  final long loadedAt;

  /** The number of its durable body's run that may add steps, or 0. */
  long run;

  /** For a durable body that has been suspended, when it came back, as a {@code began}. */
  long resumed;

  /** Whether it has had an act or a skip. Unlike a call, one whose record is lost may not recur. */
  boolean repliesDurably;

  /** For one that may wait, the {@code activeSince} by which it has its place among the oldest. */
  long rankedSince;

  /** The memory set aside for its results. */
  long reserved;

  /**
   * The next of these that applies: the deadline, the end of a wait, the raising of the stuck flag.
   */
  private Timers.@Nullable Timer alarm;

  ActiveTransaction(TransactionState transaction, boolean longRunning, long loadedAt) {
    this.loadedAt = loadedAt;
    this.transaction = transaction;
    this.longRunning = longRunning;
  }

  void setAlarm(Timers.@Nullable Timer next) {
    if (alarm != null) {
      alarm.cancel();
    }
    alarm = next;
  }

  /** The calls that are owed now, in the order of their branches. */
  List<PendingCall> openCalls() {
    return transaction.branches().stream()
        .filter(branch -> branch.owed() != null)
        .map(this::call)
        .toList();
  }

  /** The call that a branch's next one follows. A body's runs after a pause start afresh. */
  @Nullable PendingCall callBefore(BranchState branch) {
    PendingCall latest = calls.get(branch);
    return latest != null && latest.closed && branch.kind() == BranchKind.BODY ? null : latest;
  }

  /** The call of a branch that owes one. */
  PendingCall call(BranchState branch) {
    return requireNonNull(calls.get(branch));
  }

  /** Whether a participant may hold something for this branch that is yet to be settled. */
  boolean mayHold(BranchState branch) {
    return switch (branch.status()) {
      case PENDING -> transaction.isRestored();
      case TRYING, RUNNING -> call(branch).exposures > 0;
      case DONE -> !transaction.status().isDecided();
      case TRIED, CONFIRMING, CANCELLING, COMPENSATING -> true;
      case WAITING, CONFIRMED, CANCELLED, COMPENSATED, SKIPPED -> false;
    };
  }
}
