package io.entente.coordinator.internal.transaction.engine;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.transaction.state.BranchKind;
import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.Reason;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.ForeignProtocol;
import io.entente.protocol.internal.plan.Phase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves transactions along their graphs: makes the calls that are owed, decides, and finishes. */
final class TransactionDriver {
  /** After an outage that outlasted a call's policy, its participant has this long to come back. */
  private static final long RECONNECT_MS = 10_000;

  private final EngineSettings settings;
  private final ActiveTransactions transactions;
  private final ResourceBindings bindings;

  private final WaitingRequests waiters;
  private final GlobalLocks locks;
  private final Timers timers;
  private final EngineOutput output;
  private final EngineEnvironment environment;
  private long lastCallId;

  TransactionDriver(
      EngineSettings settings,
      ActiveTransactions transactions,
      ResourceBindings bindings,
      WaitingRequests waiters,
      GlobalLocks locks,
      Timers timers,
      EngineOutput output,
      EngineEnvironment environment) {
    this.settings = settings;
    this.transactions = transactions;
    this.bindings = bindings;

    this.waiters = waiters;
    this.locks = locks;
    this.timers = timers;
    this.output = output;
    this.environment = environment;
  }

  /** Takes charge of a transaction that is new, that was just decided, or that was recovered. */
  void drive(ActiveTransaction active, long now) {
    arm(active, now);
    proceed(active, now);
  }

  /** Starts the calls whose turn has come, and decides or finishes if nothing is outstanding. */
  void proceed(ActiveTransaction active, long now) {
    TransactionState transaction = active.transaction;
    do {
      startReady(active, now);
      Event.Signalled rejection = firstRejection(transaction);
      if (rejection != null) {
        String detail =
            rejection.result().equals(Json.NULL)
                ? "no reason given"
                : Text.detail(rejection.result().inWords());
        rollBack(active, new Reason(Reason.Code.REJECTED, rejection.name(), detail), now);
        return;
      }
    } while (endOneWait(active, now));
    if (transaction.status().isDecided()) {
      locks.settle(active, now);
    } else if (transaction.hasPassedPivot()) {
      commit(active, now);
      return;
    }
    if (!transaction.isCaughtUp()) {
      return;
    }
    if (transaction.status().isDecided()) {
      active.setAlarm(null);
      transactions.record(active, new Event.Finished(now));
    } else if (transaction.isCommitAsked()) {
      commit(active, now);
    }
  }

  /** Starts or skips the branches whose turn has come. */
  void startReady(ActiveTransaction active, long now) {
    TransactionState transaction = active.transaction;
    for (BranchState branch = transaction.nextReady();
        branch != null;
        branch = transaction.nextReady()) {
      if (BranchTurns.isSkipped(transaction, branch)) {
        active.repliesDurably = true;
        transactions.record(active, BranchTurns.skip(transaction, branch, now));
      } else {
        start(active, branch, now);
      }
    }
  }

  private static Event.@Nullable Signalled firstRejection(TransactionState transaction) {
    for (BranchState wait : transaction.waits().endable()) {
      Event.Signalled signal = BranchTurns.signal(transaction, wait);
      if (signal != null && signal.rejected()) {
        return signal;
      }
    }
    return null;
  }

  private boolean endOneWait(ActiveTransaction active, long now) {
    for (BranchState wait : active.transaction.waits().endable()) {
      Event outcome = BranchTurns.outcome(active.transaction, wait, now);
      if (outcome != null) {
        transactions.record(active, outcome);
        return true;
      }
    }
    return false;
  }

  /** Sets the alarm, and sends every call that may go and is not already on its way. */
  void resume(ActiveTransaction active, List<PendingCall> calls, long now) {
    arm(active, now);
    calls.forEach(call -> launch(call, now));
  }

  /** Each min() here guards against a wall clock that was set back across a restart. */
  private void arm(ActiveTransaction active, long now) {
    TransactionState transaction = active.transaction;
    active.setAlarm(null);
    if (transaction.waits().mayWait()) {
      transactions.noteChange(active); // The WaitDriver sets its alarm.
    } else if (transaction.awaitsDeadline()) {
      long deadline = Math.min(transaction.createdAt(), now) + transaction.timeoutMs();
      active.setAlarm(timers.at(deadline, then -> timeOut(active, then)));
    } else {
      // The participants of long work get their time to come back after a restart.
      armFlag(active, active.longRunning ? now : Math.min(transaction.waitingSince(), now));
    }
  }

  void timeOut(ActiveTransaction active, long now) {
    abort(active, timeoutReason(active), now);
  }

  private void armFlag(ActiveTransaction active, long start) {
    if (!active.transaction.isFlagged() && !active.transaction.isHeld()) {
      active.setAlarm(
          timers.at(start + settings.stuckAfterMs(), then -> flag(active, start, then)));
    }
  }

  /** A long-running transaction is stuck only once no call has moved since the last look. */
  private void flag(ActiveTransaction active, long lastLook, long now) {
    if (active.openCalls().stream()
        .anyMatch(call -> active.longRunning && (call.isUnderWay() || call.since > lastLook))) {
      armFlag(active, now);
    } else {
      transactions.record(active, new Event.Stuck(now));
      waiters.wake(active, false, now);
    }
  }

  private void start(ActiveTransaction active, BranchState branch, long now) {
    Phase phase = branch.owed();
    PendingCall before = active.callBefore(branch);
    if (phase == null || (before != null && before.phase() == phase)) {
      return;
    }
    PendingCall call = new PendingCall(++lastCallId, active, branch, phase, before);
    PendingCall latest = active.calls.put(branch, call);
    if (before != null) {
      close(before);
    } else if (latest != null) {
      latest.forget();
    }
    if (phase.isUndo() && before != null && before.exposures == 0 && branch.result() == null) {
      // Since the decision, its only attempt has turned out to have run nothing.
      record(call, null, now);
      return;
    }
    call.attempts = call.isCallerRun() ? 1 : call.attempts;
    call.exposures =
        call.isCallerRun() || phase == Phase.CHECK || active.transaction.isRestored() ? 1 : 0;
    if (branch.kind() == BranchKind.PIVOT) {
      arm(active, now);
    }
    launch(call, now);
  }

  /** Begins a call's attempts under its retry policy, unless something holds it back. */
  private void launch(PendingCall call, long now) {
    TransactionState transaction = call.active.transaction;
    if (call.closed
        || call.isCallerRun()
        || call.branch.isParked()
        || transaction.waits().isDelayed()
        || transaction.isHeld()
        || transaction.awaitsSender()) {
      return;
    }
    withdraw(call);
    call.since = Math.min(call.branch.since(), now);
    RetryPolicy policy = policy(call);
    call.counted = policy.attemptLimit().isPresent();
    policy
        .timeLimit()
        .ifPresent(
            limit ->
                call.expiry =
                    timers.at(
                        Math.max(
                            call.since + limit.toMillis(),
                            now + Math.min(limit.toMillis(), RECONNECT_MS)),
                        then -> expire(call, then)));
    dispatch(call, 0);
  }

  /** An attempt that is under way may still succeed; its failure will find the policy exhausted. */
  private void expire(PendingCall call, long now) {
    if (policy(call).timeLimit().filter(limit -> call.since + limit.toMillis() <= now).isEmpty()) {
      call.expiry =
          null; // The policy has changed since. The next failure is judged by the new one.
    } else if (call.queued) {
      exhaust(
          call,
          requireNonNullElse(
              environment.absence(call.target()),
              requireNonNullElse(call.branch.lastError(), "no instance had room for it")),
          now);
    }
  }

  /** The most specific one. */
  RetryPolicy policy(PendingCall call) {
    RetryPolicy policy = call.branch.plan().retry();
    policy = policy != null ? policy : call.active.transaction.plan().retry();
    policy = policy != null ? policy : environment.retry(call.resource());
    policy = policy != null ? policy : bindings.retry(call.resource());
    policy = policy != null ? policy : settings.retry();
    ForeignProtocol protocol = call.active.transaction.plan().foreign();
    return protocol != null && protocol.forwardAttempts() > 0 && !call.isDecided()
        ? policy.maxAttempts(protocol.forwardAttempts())
        : policy;
  }

  void dispatch(PendingCall call, long notBefore) {
    call.queue();
    output.release(new Effect.Dispatch(call.snapshot(), notBefore));
  }

  /** Stops a call's attempts. An answer to one that has left still counts. */
  void withdraw(PendingCall call) {
    if (call.expiry != null) {
      call.expiry.cancel();
      call.expiry = null;
    }
    if (call.queued) {
      call.queued = false;
      output.release(new Effect.Withdraw(call.snapshot()));
    }
  }

  void close(PendingCall call) {
    call.closed = true;
    withdraw(call);
  }

  void askCommit(ActiveTransaction active, long now) {
    TransactionState transaction = active.transaction;
    if (transaction.status().isDecided()) {
      return;
    }
    if (transaction.isCaughtUp()) {
      commit(active, now);
    } else if (transaction.plan().check() != null) {
      done(active.call(transaction.existing(BranchPlan.SENDER)), Json.NULL, false, now);
    } else if (!transaction.isCommitAsked()) {
      transactions.record(active, new Event.CommitAsked(now));
    }
  }

  /**
   * Rolls an undecided transaction back or, since only a fence rolls a message back, asks its
   * sender.
   */
  void abort(ActiveTransaction active, Reason reason, long now) {
    if (active.transaction.plan().check() == null) {
      rollBack(active, reason, now);
    } else if (active.transaction.awaitsSender()) {
      transactions.record(active, new Event.SenderAsked(now));
      resume(active, active.openCalls(), now);
    }
  }

  /** Takes a participant's or a person's word that a call has succeeded. */
  void done(PendingCall call, @Nullable Json result, boolean decisionIsDurable, long now) {
    record(call, result, now);
    proceed(call.active, now);
    waiters.wake(call.active, decisionIsDurable, now);
  }

  /** Takes the word that no attempt at a forward call has taken effect, and none will. */
  void rejected(PendingCall call, Reason.Code code, String detail, long now) {
    transactions.record(
        call.active, new Event.Rejected(now, call.branch.name(), call.attempts, detail));
    rollBack(call.active, new Reason(code, call.branch.name(), detail), now);
  }

  void giveUp(PendingCall call, String error, long now) {
    recordFailure(call, error, 0, now);
    rollBack(call.active, new Reason(Reason.Code.FAILED, call.branch.name(), error), now);
  }

  /** Ends a call's retries: with a rollback where that is allowed, and otherwise by parking it. */
  void exhaust(PendingCall call, String error, long now) {
    if (call.active.transaction.mayGiveUp()) {
      giveUp(call, Text.detail("retries are exhausted: " + error), now);
    } else {
      park(call, error, now);
    }
  }

  void park(PendingCall call, String error, long now) {
    recordFailure(call, error, 0, now);
    transactions.record(call.active, new Event.Exhausted(now, call.branch.name()));
    withdraw(call);
    waiters.wake(call.active, false, now);
  }

  /** Parks an undo that only an operator's ruling can finish. */
  void conflicted(PendingCall call, String error, Json conflict, long now) {
    recordFailure(call, error, 0, now);
    transactions.record(call.active, new Event.Conflicted(now, call.branch.name(), conflict));
    withdraw(call);
  }

  void recordFailure(PendingCall call, String error, long nextAttemptAt, long now) {
    transactions.record(
        call.active,
        new Event.Failed(
            now, call.branch.name(), call.phase(), call.attempts, error, nextAttemptAt));
  }

  private void record(PendingCall call, @Nullable Json result, long now) {
    close(call);
    String version = call.phase().isForward() && !"".equals(call.version) ? call.version : null;
    transactions.record(
        call.active,
        new Event.Done(now, call.branch.name(), call.phase(), call.attempts, result, version));
  }

  void rollBack(ActiveTransaction active, Reason reason, long now) {
    List<BranchState> undone =
        active.transaction.branches().stream()
            .filter(branch -> branch.kind().isUndoable() && active.mayHold(branch))
            .toList();
    active.openCalls().forEach(this::close);
    List<String> names = undone.stream().map(BranchState::name).toList();
    decide(active, new Event.RollbackDecided(now, reason, names, bindings.sharedWithUndo(undone)));
  }

  private void commit(ActiveTransaction active, long now) {
    decide(
        active,
        new Event.CommitDecided(now, environment.numbers().drawFor(active.transaction.plan())));
  }

  private void decide(ActiveTransaction active, Event decision) {
    transactions.record(active, decision);
    drive(active, decision.at());
    waiters.wake(active, false, decision.at());
  }

  /** Blames an absent resource if there is one, and otherwise the first branch that is not done. */
  private Reason timeoutReason(ActiveTransaction active) {
    String prefix = "timed out after " + Durations.format(active.transaction.timeoutMs()) + ": ";
    Reason reason = null;
    for (PendingCall call : active.openCalls()) {
      String absence = call.isCallerRun() ? null : environment.absence(call.target());
      if (absence != null) {
        return new Reason(Reason.Code.TIMEOUT, call.branch.name(), prefix + absence);
      }
      if (reason == null) {
        String silence =
            call.isCallerRun()
                ? "its caller did not report its " + call.phase()
                : call.phase() + " did not answer";
        reason =
            new Reason(
                Reason.Code.TIMEOUT,
                call.branch.name(),
                prefix + requireNonNullElse(call.branch.lastError(), silence));
      }
    }
    if (reason != null) {
      return reason;
    }
    List<BranchState> waits = active.transaction.waits().current();
    return waits.isEmpty()
        ? new Reason(Reason.Code.TIMEOUT, null, prefix + "the initiator did not commit")
        : new Reason(
            Reason.Code.TIMEOUT,
            waits.get(0).name(),
            prefix + "it was waiting for " + active.transaction.waits().description());
  }
}
