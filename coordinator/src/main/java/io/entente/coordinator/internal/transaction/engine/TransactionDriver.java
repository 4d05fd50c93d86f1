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

  private final EngineSettings terms;
  private final ActiveTransactions ledger;
  private final ResourceBindings bindings;

  private final WaitingRequests waiters;
  private final GlobalLocks locks;
  private final Timers timers;
  private final EngineOutput output;
  private final EngineEnvironment surroundings;
  private long lastCallId;

  TransactionDriver(
      EngineSettings terms,
      ActiveTransactions ledger,
      ResourceBindings bindings,
      WaitingRequests waiters,
      GlobalLocks locks,
      Timers timers,
      EngineOutput output,
      EngineEnvironment surroundings) {
    this.terms = terms;
    this.ledger = ledger;
    this.bindings = bindings;

    this.waiters = waiters;
    this.locks = locks;
    this.timers = timers;
    this.output = output;
    this.surroundings = surroundings;
  }

  /** Takes charge of a transaction that is new, that was just decided, or that was recovered. */
  void drive(ActiveTransaction run, long now) {
    arm(run, now);
    proceed(run, now);
  }

  /** Starts the calls whose turn has come, and decides or finishes if nothing is outstanding. */
  void proceed(ActiveTransaction run, long now) {
    TransactionState transaction = run.transaction;
    for (BranchState branch = transaction.nextReady();
        branch != null;
        branch = transaction.nextReady()) {
      start(run, branch, now);
    }
    if (transaction.status().isDecided()) {
      locks.settle(run, now);
    }
    if (!transaction.isCaughtUp()) {
      return;
    }
    if (transaction.status().isDecided()) {
      run.setAlarm(null);
      ledger.record(run, new Event.Finished(now));
    } else if (transaction.isCommitAsked()) {
      commit(run, now);
    }
  }

  /** Sets the alarm, and sends every call that may go and is not already on its way. */
  void resume(ActiveTransaction run, List<PendingCall> calls, long now) {
    arm(run, now);
    calls.forEach(call -> launch(call, now));
  }

  /** Each min() here guards against a wall clock that was set back across a restart. */
  private void arm(ActiveTransaction run, long now) {
    TransactionState transaction = run.transaction;
    run.setAlarm(null);
    if (transaction.awaitsDeadline()) {
      long deadline = Math.min(transaction.createdAt(), now) + transaction.timeoutMs();
      run.setAlarm(timers.at(deadline, then -> abort(run, timeoutReason(run), then)));
      return;
    }
    long since = Math.min(transaction.waitingSince(), now);
    if (transaction.status().isCommit() && run.delayEnd == 0) {
      run.delayEnd = since + transaction.delayMs();
    }
    long start = transaction.status().isCommit() ? run.delayEnd : since;
    ledger.setDelayed(run, start > now);
    if (run.delayed) {
      run.setAlarm(
          timers.at(
              start,
              then -> {
                ledger.setDelayed(run, false);
                armFlag(run, start);
                run.openCalls().forEach(call -> launch(call, then));
              }));
    } else {
      // The participants of long work get their time to come back after a restart.
      armFlag(run, run.longRunning ? now : start);
    }
  }

  private void armFlag(ActiveTransaction run, long start) {
    if (!run.transaction.isFlagged() && !run.transaction.isHeld()) {
      run.setAlarm(timers.at(start + terms.stuckAfterMs(), then -> flag(run, start, then)));
    }
  }

  /** A long-running transaction is stuck only once no call has moved since the last look. */
  private void flag(ActiveTransaction run, long lastLook, long now) {
    if (run.openCalls().stream()
        .anyMatch(call -> run.longRunning && (call.isUnderWay() || call.since > lastLook))) {
      armFlag(run, now);
    } else {
      ledger.record(run, new Event.Stuck(now));
      waiters.wake(run, false, now);
    }
  }

  private void start(ActiveTransaction run, BranchState branch, long now) {
    Phase phase = branch.owed();
    PendingCall before = run.calls.get(branch);
    if (phase == null || (before != null && before.phase() == phase)) {
      return;
    }
    PendingCall call = new PendingCall(++lastCallId, run, branch, phase, before);
    run.calls.put(branch, call);
    if (before != null) {
      close(before);
    }
    if (phase.isUndo() && before != null && before.exposures == 0 && branch.result() == null) {
      // Since the decision, its only attempt has turned out to have run nothing.
      record(call, null, now);
      return;
    }
    call.attempts = call.isCallerRun() ? 1 : call.attempts;
    call.exposures =
        call.isCallerRun() || phase == Phase.CHECK || run.transaction.isRestored() ? 1 : 0;
    if (branch.part() == BranchKind.PIVOT) {
      arm(run, now);
    }
    launch(call, now);
  }

  /** Begins a call's attempts under its retry policy, unless something holds it back. */
  private void launch(PendingCall call, long now) {
    TransactionState transaction = call.run.transaction;
    if (call.closed
        || call.isCallerRun()
        || call.branch.isParked()
        || call.run.delayed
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
              surroundings.absence(call.target()),
              requireNonNullElse(call.branch.lastError(), "no instance had room for it")),
          now);
    }
  }

  /** The most specific one. */
  RetryPolicy policy(PendingCall call) {
    RetryPolicy policy = call.branch.plan().retry();
    policy = policy != null ? policy : call.run.transaction.plan().retry();
    policy = policy != null ? policy : surroundings.retry(call.resource());
    policy = policy != null ? policy : bindings.retry(call.resource());
    policy = policy != null ? policy : terms.retry();
    ForeignProtocol manner = call.run.transaction.plan().manner();
    return manner != null && manner.forwardAttempts() > 0 && !call.isDecided()
        ? policy.maxAttempts(manner.forwardAttempts())
        : policy;
  }

  void dispatch(PendingCall call, long notBefore) {
    call.queued = true;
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

  private void close(PendingCall call) {
    call.closed = true;
    withdraw(call);
  }

  void askCommit(ActiveTransaction run, long now) {
    TransactionState transaction = run.transaction;
    if (transaction.status().isDecided()) {
      return;
    }
    if (transaction.isCaughtUp()) {
      commit(run, now);
    } else if (transaction.plan().check() != null) {
      done(run.call(transaction.existing(BranchPlan.SENDER)), Json.NULL, false, now);
    } else if (!transaction.isCommitAsked()) {
      ledger.record(run, new Event.CommitAsked(now));
    }
  }

  /**
   * Rolls an undecided transaction back or, since only a fence rolls a message back, asks its
   * sender.
   */
  void abort(ActiveTransaction run, Reason reason, long now) {
    if (run.transaction.plan().check() == null) {
      rollBack(run, reason, now);
    } else if (run.transaction.awaitsSender()) {
      ledger.record(run, new Event.SenderAsked(now));
      resume(run, run.openCalls(), now);
    }
  }

  /** Takes a participant's or a person's word that a call has succeeded. */
  void done(PendingCall call, @Nullable Json result, boolean decisionIsDurable, long now) {
    record(call, result, now);
    proceed(call.run, now);
    waiters.wake(call.run, decisionIsDurable, now);
  }

  /** Takes the word that no attempt at a forward call has taken effect, and none will. */
  void rejected(PendingCall call, Reason.Code code, String detail, long now) {
    ledger.record(call.run, new Event.Rejected(now, call.branch.name(), call.attempts, detail));
    rollBack(call.run, new Reason(code, call.branch.name(), detail), now);
  }

  void giveUp(PendingCall call, String error, long now) {
    recordFailure(call, error, 0, now);
    rollBack(call.run, new Reason(Reason.Code.FAILED, call.branch.name(), error), now);
  }

  /** Ends a call's retries: with a rollback where that is allowed, and otherwise by parking it. */
  void exhaust(PendingCall call, String error, long now) {
    if (call.run.transaction.mayGiveUp()) {
      giveUp(call, Text.detail("retries are exhausted: " + error), now);
    } else {
      recordFailure(call, error, 0, now);
      ledger.record(call.run, new Event.Exhausted(now, call.branch.name()));
      withdraw(call);
      waiters.wake(call.run, false, now);
    }
  }

  /** Parks an undo that only an operator's ruling can finish. */
  void conflicted(PendingCall call, String error, Json conflict, long now) {
    recordFailure(call, error, 0, now);
    ledger.record(call.run, new Event.Conflicted(now, call.branch.name(), conflict));
    withdraw(call);
  }

  void recordFailure(PendingCall call, String error, long nextAttemptAt, long now) {
    ledger.record(
        call.run,
        new Event.Failed(
            now, call.branch.name(), call.phase(), call.attempts, error, nextAttemptAt));
  }

  private void record(PendingCall call, @Nullable Json result, long now) {
    close(call);
    String version = call.phase().isForward() && !"".equals(call.version) ? call.version : null;
    ledger.record(
        call.run,
        new Event.Done(now, call.branch.name(), call.phase(), call.attempts, result, version));
  }

  private void rollBack(ActiveTransaction run, Reason reason, long now) {
    List<BranchState> undone =
        run.transaction.branches().stream()
            .filter(branch -> branch.part().isUndoable() && run.mayHold(branch))
            .toList();
    run.openCalls().forEach(this::close);
    List<String> names = undone.stream().map(BranchState::name).toList();
    decide(run, new Event.RollbackDecided(now, reason, names, bindings.sharedWithUndo(undone)));
  }

  private void commit(ActiveTransaction run, long now) {
    decide(
        run, new Event.CommitDecided(now, surroundings.numbers().drawFor(run.transaction.plan())));
  }

  private void decide(ActiveTransaction run, Event decision) {
    ledger.record(run, decision);
    drive(run, decision.at());
    waiters.wake(run, false, decision.at());
  }

  /** Blames an absent resource if there is one, and otherwise the first branch that is not done. */
  private Reason timeoutReason(ActiveTransaction run) {
    String prefix = "timed out after " + Durations.format(run.transaction.timeoutMs()) + ": ";
    Reason reason = null;
    for (PendingCall call : run.openCalls()) {
      String absence = call.isCallerRun() ? null : surroundings.absence(call.target());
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
    return reason != null
        ? reason
        : new Reason(Reason.Code.TIMEOUT, null, prefix + "the initiator did not commit");
  }
}
