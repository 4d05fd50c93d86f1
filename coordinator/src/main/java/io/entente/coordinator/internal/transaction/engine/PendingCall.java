package io.entente.coordinator.internal.transaction.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.transaction.state.BarrierMarks;
import io.entente.coordinator.internal.transaction.state.BranchKind;
import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.BranchUrls;
import io.entente.protocol.internal.plan.Phase;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One phase of one branch, through all its attempts. It lives in memory only. */
final class PendingCall {
  final ActiveTransaction active;
  final BranchState branch;
  final long id;

  /** The branch's call before it, whose answer may still come. */
  private final @Nullable PendingCall before;

  private final Call.Handle handle = new Call.Handle();
  private final Phase phase;
  private final boolean decided;

  /** Attempts that may have reached a handler. Only with none may a rollback skip the branch. */
  int exposures;

  int attempts;
  boolean queued;
  boolean closed;
  boolean absenceRecorded;
  boolean counted;

  /** When its retry policy began to count, and the timer of the policy's limit on time. */
  long since;

  Timers.@Nullable Timer expiry;

  /** Whether an attempt's answer can no longer come, so that it may be running still. */
  boolean lost;

  /** The version that has run the branch's forward call: "" for none, and null if not known. */
  @Nullable String version;

  /** For a durable body, the steps whose results its next run may be told. */
  private List<String> finishedSteps = List.of();

  private int inFlight;
  private @Nullable String lastInstance;
  private double progress;

  PendingCall(
      long id,
      ActiveTransaction active,
      BranchState branch,
      Phase phase,
      @Nullable PendingCall before) {
    this.id = id;
    this.before = before;
    this.active = active;
    version =
        branch.result() != null
            ? requireNonNullElse(branch.version(), "")
            : before == null ? null : before.version;
    this.branch = branch;
    this.phase = phase;
    decided = active.transaction.status().isDecided();
    attempts = branch.attempts();
    handle.call = this;
  }

  String resource() {
    return branch.plan().resource();
  }

  String target() {
    return destination().name();
  }

  private Destination destination() {
    BranchUrls urls = branch.plan().urls();
    if (urls == null) {
      return new Destination(Destination.Kind.RESOURCE, resource());
    }
    Url url = urls.of(phase);
    return url == null
        ? Destination.NOWHERE
        : new Destination(Destination.Kind.ORIGIN, url.origin());
  }

  /** The call as it stands now, for the dispatcher. */
  Call snapshot() {
    return new Call(
        id,
        active.transaction.plan(),
        active.transaction.began(),
        BarrierMarks.of(active.transaction, branch),
        branch.plan(),
        phase,
        destination(),
        decided,
        active.longRunning,
        counted,
        attempts,
        lastInstance,
        phase.isForward() ? null : version,
        payloadBytes(),
        active.transaction.weight(),
        finishedSteps,
        handle);
  }

  /** Makes the engine ignore all reports of this call, and of the earlier ones of its branch. */
  void forget() {
    for (PendingCall each = this; each != null; each = each.before) {
      each.handle.call = null;
    }
  }

  Phase phase() {
    return phase;
  }

  /** Whether it carries out the decision, and so cannot be refused. */
  boolean isDecided() {
    return decided;
  }

  /** Notes the version, or "" for none, of the instance that has an attempt. */
  void ranOn(String instanceVersion) {
    version = phase.isForward() ? instanceVersion : version;
  }

  /** Notes that the attempt which was queued is leaving, and returns what to send. */
  Invocation depart(Call leaving, String instance, RandomGenerator random) {
    queued = false;
    absenceRecorded = false;
    exposures = Math.max(exposures, exposures + 1); // Saturates.
    attempts = Math.max(attempts, attempts + 1);
    inFlight++;
    lastInstance = instance;
    progress = 0;
    TransactionState transaction = active.transaction;
    BranchPlan plan = branch.plan();
    Map<String, Json> results = new LinkedHashMap<>();
    for (String name : branch.kind() == BranchKind.BODY ? leaving.finishedSteps() : plan.after()) {
      Json result = transaction.existing(name).lastResult();
      // After a restore, a branch can be undone whose predecessor is not done.
      if (result != null) {
        results.put(name, result);
      }
    }
    Invocation.Run run = branch.kind() == BranchKind.BODY ? nextRun(random) : null;
    return new Invocation(
        transaction.xid(),
        BarrierMarks.of(transaction, branch),
        plan.name(),
        plan.resource(),
        phase,
        decided,
        plan.input(),
        phase.isForward() ? null : branch.lastResult(),
        results,
        transaction.numbers(),
        branch.ruling(),
        transaction.plan().trace(),
        false,
        run,
        active.resumed);
  }

  /** Notes that an attempt is asked for. All that is recorded now is durable when that leaves. */
  void queue() {
    queued = true;
    if (branch.kind() == BranchKind.BODY) {
      finishedSteps =
          active.transaction.branches().stream()
              .filter(step -> step.result() != null)
              .map(BranchState::name)
              .toList();
    }
  }

  /** The number is random, so that no run from before a restart can have it. */
  private Invocation.Run nextRun(RandomGenerator random) {
    Map<String, Long> steps = new LinkedHashMap<>();
    for (BranchState step : active.transaction.branches()) {
      if (!step.equals(branch)) {
        steps.put(step.name(), step.fingerprint());
      }
    }
    active.run = random.nextLong() | 1;
    return new Invocation.Run(active.run, steps);
  }

  /** The bytes of inputs and results that an attempt carries. */
  private long payloadBytes() {
    if (branch.kind() == BranchKind.BODY) {
      return active.transaction.payloadBytes();
    }
    long bytes = branch.plan().input().size() + size(branch.lastResult());
    for (String name : branch.plan().after()) {
      bytes += size(active.transaction.existing(name).lastResult());
    }
    return bytes;
  }

  private static long size(@Nullable Json json) {
    return json == null ? 0 : json.size();
  }

  /** Notes that an attempt has been answered, or that its connection is gone. */
  void attemptEnded(boolean answered) {
    inFlight--;
    lost |= !answered;
  }

  void progressed(double share) {
    progress = share > 0 ? Math.min(1, share) : 0;
  }

  /** Whether an attempt is out, and nothing has given it up yet. */
  boolean isUnderWay() {
    return inFlight > 0 && !queued && !branch.isParked();
  }

  Call.Activity activity() {
    return new Call.Activity(requireNonNull(lastInstance), progress);
  }

  /** Work that runs in its caller's thread may always be under way. */
  boolean isUnanswered() {
    return inFlight > 0 || lost || isCallerRun() || phase == Phase.CHECK;
  }

  boolean isCallerRun() {
    return phase.isForward() && branch.plan().callerRun();
  }
}
