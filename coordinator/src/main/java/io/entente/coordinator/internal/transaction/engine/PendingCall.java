package io.entente.coordinator.internal.transaction.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.BranchUrls;
import io.entente.protocol.internal.plan.ForeignProtocol;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Plan;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One phase of one branch, through all its attempts. It lives in memory only. */
public final class PendingCall {
  final ActiveTransaction run;
  final BranchState branch;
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

  private int inFlight;
  private @Nullable String lastInstance;
  private double progress;

  /**
   * An attempt that is under way.
   *
   * @param progress the share of its work that its handler has said is done
   */
  public record Activity(String instance, double progress) {}

  PendingCall(
      ActiveTransaction run, BranchState branch, Phase phase, @Nullable PendingCall before) {
    this.run = run;
    version =
        branch.result() != null
            ? requireNonNullElse(branch.version(), "")
            : before == null ? null : before.version;
    this.branch = branch;
    this.phase = phase;
    decided = run.transaction.status().isDecided();
    attempts = branch.attempts();
  }

  public String resource() {
    return branch.plan().resource();
  }

  /** Whose queue it waits in: its resource's or, for an HTTP branch, that of its URL's origin. */
  public String target() {
    Url url = url();
    return url != null ? url.origin() : isHttp() ? "-" : resource();
  }

  public boolean isHttp() {
    return branch.plan().urls() != null;
  }

  /** Null unless it goes over HTTP, and its phase has something to do. */
  public @Nullable Url url() {
    BranchUrls urls = branch.plan().urls();
    return urls == null ? null : urls.of(phase);
  }

  public Plan plan() {
    return run.transaction.plan();
  }

  /** Whether its policy limits its attempts. */
  public boolean isCounted() {
    return counted;
  }

  /** Its attempts so far, with any that is leaving. */
  public int attempts() {
    return attempts;
  }

  public Phase phase() {
    return phase;
  }

  /** Whether it carries out the decision, and so cannot be refused. */
  public boolean isDecided() {
    return decided;
  }

  /** The time that one attempt may take, or 0 for the default. */
  public long timeoutMs() {
    ForeignProtocol manner = plan().manner();
    long own = branch.plan().callTimeoutMs();
    return own == 0 && manner != null ? manner.callTimeoutMs() : own;
  }

  /** The instance that had the latest attempt. */
  public @Nullable String lastInstance() {
    return lastInstance;
  }

  /** Notes the version, or "" for none, of the instance that has an attempt. */
  public void ranOn(String instanceVersion) {
    version = phase.isForward() ? instanceVersion : version;
  }

  /** For a later phase, the version that ran the forward call: "" for none, null if not known. */
  public @Nullable String triedOn() {
    return phase.isForward() ? null : version;
  }

  /** Whether it is still to be sent, so that it belongs in a queue. */
  public boolean isWanted() {
    return queued;
  }

  /**
   * Notes that an attempt is leaving, and returns what to send. Returns null if none is wanted any
   * more, and then nothing may be sent: a decision or an operator may already rely on that.
   */
  public @Nullable Invocation depart(String instance) {
    if (!queued) {
      return null;
    }
    queued = false;
    absenceRecorded = false;
    exposures = Math.max(exposures, exposures + 1); // Saturates.
    attempts = Math.max(attempts, attempts + 1);
    inFlight++;
    lastInstance = instance;
    progress = 0;
    TransactionState transaction = run.transaction;
    BranchPlan plan = branch.plan();
    Map<String, Json> results = new LinkedHashMap<>();
    for (String name : plan.after()) {
      Json result = transaction.existing(name).lastResult();
      // After a restore, a branch can be undone whose predecessor is not done.
      if (result != null) {
        results.put(name, result);
      }
    }
    return new Invocation(
        transaction.xid(),
        transaction.began(),
        plan.name(),
        plan.resource(),
        phase,
        decided,
        plan.input(),
        phase.isForward() ? null : branch.lastResult(),
        results,
        transaction.numbers(),
        branch.ruling(),
        transaction.plan().trace());
  }

  /** The bytes of inputs and results that an attempt carries. */
  public long payloadBytes() {
    long bytes = branch.plan().input().size() + size(branch.lastResult());
    for (String name : branch.plan().after()) {
      bytes += size(run.transaction.existing(name).lastResult());
    }
    return bytes;
  }

  private static long size(@Nullable Json json) {
    return json == null ? 0 : json.size();
  }

  /** Whether its transaction has finished, and would take this much memory if it were kept. */
  public boolean keepsFinished(long bytes) {
    return run.transaction.status().isFinished() && run.transaction.weight() >= bytes;
  }

  /** Notes that an attempt has been answered, or that its connection is gone. */
  public void land(boolean answered) {
    inFlight--;
    lost |= !answered;
  }

  /** Whether it may keep a handler busy for long. */
  public boolean isLongRunning() {
    return run.longRunning;
  }

  /** Takes a handler's word on its progress if it is about this call, and says whether it was. */
  public boolean take(Message.Progress news) {
    if (news.began() != run.transaction.began()
        || news.phase() != phase
        || !news.branch().equals(branch.name())) {
      return false;
    }
    progress = news.share() > 0 ? Math.min(1, news.share()) : 0;
    return true;
  }

  /** Whether an attempt is out, and nothing has given it up yet. */
  boolean isUnderWay() {
    return inFlight > 0 && !queued && !branch.isParked();
  }

  Activity activity() {
    return new Activity(requireNonNull(lastInstance), progress);
  }

  /** Work that runs in its caller's thread may always be under way. */
  boolean isUnanswered() {
    return inFlight > 0 || lost || isCallerRun() || phase == Phase.CHECK;
  }

  boolean isCallerRun() {
    return phase.isForward() && branch.plan().callerRun();
  }
}
