package io.entente.coordinator.internal.transaction.engine;

import io.entente.coordinator.internal.transaction.state.BranchKind;
import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.coordinator.internal.transaction.state.ResourceBinding;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.Reason;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of all open transactions. One thread calls it. Any exception that leaves a
 * method is a broken invariant, and the engine must then be discarded.
 */
public final class Engine {
  /** The requests that {@link #handle} serves. */
  public static final Set<Class<? extends Request>> REQUESTS =
      Set.of(
          Request.Submit.class,
          Request.AddBranch.class,
          Request.Lock.class,
          Request.Report.class,
          Request.Commit.class,
          Request.CommitDone.class,
          Request.Rollback.class,
          Request.Await.class,
          Request.CheckUnused.class,
          Request.SettleRestore.class,
          Request.GetWatermark.class);

  private final EngineSettings terms;
  private final DurableState durable;
  private final EngineOutput output;
  private final Timers timers = new Timers();
  private final ActiveTransactions ledger;
  private final ResourceBindings bindings;
  private final RestoreHold restoreHold;
  private final ResultMemory headroom;
  private final GlobalLocks locks;
  private final TransactionDriver driver;
  private final AnswerHandler answers;
  private final RequestAuthorizer permits;
  private final PlanValidator checks;
  private final RequestHandler requests;
  private final OperatorActHandler repairs;

  /** It has no transactions until {@link #recover}. */
  public Engine(
      EngineSettings terms,
      DurableState durable,
      EngineEnvironment surroundings,
      EngineOutput output,
      RandomGenerator random) {
    this.durable = durable;
    this.terms = terms;
    this.output = output;
    ledger = new ActiveTransactions(output, durable, surroundings);
    bindings =
        new ResourceBindings(durable.facts(Fact.BINDINGS, ResourceBinding.class), ledger, output);

    restoreHold = new RestoreHold(durable, output);

    headroom = new ResultMemory(terms, ledger);
    WaitingRequests waiters = new WaitingRequests(output, timers);
    locks = new GlobalLocks(ledger, timers, output, waiters, this::abort);
    driver =
        new TransactionDriver(
            terms, ledger, bindings, waiters, locks, timers, output, surroundings);
    answers = new AnswerHandler(terms.limits(), driver, headroom, surroundings, random);
    checks = new PlanValidator(terms, ledger, bindings, locks, surroundings);
    requests = new RequestHandler(ledger, bindings, checks, waiters, locks, driver, answers);
    permits = new RequestAuthorizer(ledger);
    repairs = new OperatorActHandler(ledger, driver, surroundings);
  }

  /** Takes up the open transactions of the journal, and sets them going. */
  public void recover(long now) {
    durable.forEachOpen(transaction -> recover(transaction, now));
  }

  private void abort(ActiveTransaction run, Reason reason, long now) {
    driver.abort(run, reason, now);
  }

  private void recover(TransactionState transaction, long now) {
    ActiveTransaction run = ledger.adopt(transaction);
    locks.recover(run);
    driver.drive(run, now);
    // Attempts are not logged when they leave, so every call that was owed may have been sent.
    for (PendingCall call : run.openCalls()) {
      if (!run.delayed && (transaction.isRestored() || bindings.kind(call.branch.plan()) != null)) {
        call.exposures = 1;
        call.lost = true;
      }
    }
  }

  /** Serves a request. Exactly one reply goes to {@code to}. */
  public void handle(Request request, Principal who, Consumer<Response> to, long now) {
    tick(now);
    try {
      if (request instanceof Request.GetWatermark) {
        reply(to, new Response.Watermark(restoreHold.limit(ledger.watermark())));
      } else if (request instanceof Request.SettleRestore) {
        reply(to, restoreHold.settle(who, now));
      } else if (request instanceof Request.CheckUnused check) {
        who.require(Principal.Role.CALLER);
        ledger.checkUnused(check.xids());
        output.releaseAbsence(new Effect.Reply(to, new Response.Ok()));

      } else {
        requests.serve(request, who, permits.check(request, who, to), now);
      }
    } catch (RefusedException e) {
      output.refuse(to, e);
    }
  }

  /** Whether the journal came from a backup, and an operator has yet to settle what that missed. */
  public boolean isRestoreUnsettled() {
    return restoreHold.holds();
  }

  /** Throws what {@link #beginOwn} would for the plan's own faults. It changes nothing. */
  public void checkOwn(Plan plan, long now) {
    checks.draftOwn(plan, null, now);
  }

  /** Refuses a plan of so many branches, before they are made. */
  public void checkSize(int branches) {
    terms.limits().checkTotals(branches, 0);
  }

  /**
   * Begins a plan of the coordinator's own, or throws why it cannot now. Its xid must be free, and
   * may be one that callers may not use.
   */
  public void beginOwn(Plan plan, @Nullable String owner, long now) {
    tick(now);
    requests.begin(checks.draftOwn(plan, owner, now), now);
  }

  /** By branch, the calls of an open transaction that an instance is working on. */
  public Map<String, Call.Activity> activity(String xid) {
    ActiveTransaction run = ledger.inMemory(xid);
    return run == null
        ? Map.of()
        : run.openCalls().stream()
            .filter(PendingCall::isUnderWay)
            .collect(Collectors.toMap(call -> call.branch.name(), PendingCall::activity));
  }

  /** Carries out an operator's act. The result holds once what has been recorded is durable. */
  public OperatorAct.Result act(OperatorAct act, long now) {
    tick(now);
    return repairs.act(act, now);
  }

  /**
   * Takes a resource's announcement, and replies once that is durable.
   *
   * @param hasInstances whether an instance is connected for the resource already
   * @return whether the reply will accept
   */
  public boolean bind(
      ResourceBinding binding, boolean hasInstances, Consumer<Response> to, long now) {
    ResourceKind before = bindings.kind(binding.resource());
    try {
      Names.check("resource", binding.resource(), terms.limits().nameLength());
      Names.check("barrier store", binding.store(), Names.LONGEST);
      bindings.bind(binding, hasInstances);
    } catch (RefusedException e) {
      reply(to, Response.Refusal.of(e));
      return false;
    }
    if (before != binding.kind()) {
      ledger.runs().forEach(run -> refit(run, binding, now));
    }
    reply(to, new Response.Ok());
    return true;
  }

  /**
   * Applies the checks of admission to branches that came before their resource's kind was known.
   */
  private void refit(ActiveTransaction run, ResourceBinding binding, long now) {
    TransactionState transaction = run.transaction;
    for (BranchState branch : transaction.branches()) {
      if (transaction.status().isDecided()
          || !branch.plan().resource().equals(binding.resource())) {
        continue;
      }
      BranchKind part =
          transaction.plan().open() ? branch.part().adaptedTo(binding.kind()) : branch.part();
      String misfit = bindings.misfit(branch.plan(), part);
      if (part != branch.part()) {
        ledger.record(run, new Event.Recast(now, branch.name(), part));
        driver.proceed(run, now);
      } else if (misfit != null && transaction.mayGiveUp()) {
        driver.abort(run, new Reason(Reason.Code.FAILED, branch.name(), misfit), now);
      }
    }
  }

  /** Whether a call is still to be sent, so that it belongs in a queue. */
  public boolean isWanted(Call call) {
    PendingCall pending = ledger.call(call);
    return pending != null && pending.queued;
  }

  public boolean hasFinished(Call call) {
    PendingCall pending = ledger.call(call);
    return pending == null || pending.run.transaction.status().isFinished();
  }

  /**
   * Notes that an attempt is leaving for an instance. Returns null if none is wanted any more, and
   * then nothing may be sent: a decision or an operator may already rely on that.
   *
   * @param version the instance's, or "" if it has none
   */
  public Call.@Nullable Departure depart(Call call, String instance, String version) {
    PendingCall pending = ledger.call(call);
    if (pending == null || !pending.queued) {
      return null;
    }
    Invocation invocation = pending.depart(instance);
    pending.ranOn(version);
    return new Call.Departure(pending.snapshot(), invocation);
  }

  public void report(CallReport report, long now) {
    PendingCall call = ledger.call(report.call());
    if (call == null) {
      return;
    }
    if (report instanceof CallReport.Answered answered) {
      if (answered.version() != null) {
        call.ranOn(answered.version());
      }
      tick(now);
      answers.answered(call, answered.answer(), now);
    } else if (report instanceof CallReport.AttemptEnded ended) {
      call.attemptEnded(ended.heard());
    } else if (report instanceof CallReport.Progressed progressed) {
      call.progressed(progressed.share());
    } else if (report instanceof CallReport.Unsent) {
      answers.unsent(call, now);
    } else {
      answers.unserved(call, now);
    }
  }

  public void tick(long now) {
    timers.runDue(now);
  }

  /**
   * Hears that an entry is on disk. A finished transaction leaves memory only then, and is
   * returned.
   */
  public @Nullable TransactionState durable(JournalEntry entry) {
    Event event = entry.event();
    if (event instanceof Event.CommitDecided || event instanceof Event.RollbackDecided) {
      headroom.release(ledger.existing(entry.xid()));
    } else if (event instanceof Event.Finished) {
      ActiveTransaction run = ledger.forget(entry.xid());
      headroom.release(run);
      PendingCall next = headroom.nextTurnedAway();
      if (next != null) {
        driver.dispatch(next, 0);
      }
      return run.transaction;
    }
    return null;
  }

  public @Nullable TransactionState find(String xid) {
    ActiveTransaction run = ledger.find(xid);
    return run == null ? null : run.transaction;
  }

  /** Like {@link #find}, but reads no disk, and so may miss one that has finished. */
  public @Nullable TransactionState findOpen(String xid) {
    ActiveTransaction run = ledger.inMemory(xid);
    return run == null ? null : run.transaction;
  }

  /** Null if the resource has never been served. */
  public @Nullable ResourceKind kind(String resource) {
    return bindings.kind(resource);
  }

  public Stream<TransactionState> open() {
    return ledger.runs().stream().map(run -> run.transaction);
  }

  /** Throws the refusal that the principal's token alone would bring. It changes nothing. */
  public void checkPermit(Request request, Principal who) {
    permits.check(request, who, unused -> {});
  }

  public GlobalLocks.Listing locks(int limit) {
    return locks.list(limit);
  }

  /** Why no new transaction fits in memory, or null. */
  public @Nullable String fullness() {
    return checks.fullness();
  }

  public int openCount() {
    return ledger.runs().size();
  }

  public int stuckCount() {
    return ledger.stuck().size();
  }

  /** The xids of the oldest that are stuck. */
  public List<String> stuck(int limit) {
    return ledger.stuck().stream().limit(limit).toList();
  }

  /** Since when a transaction has been open. A message's delay does not count. */
  public record Age(String xid, long since) {}

  /**
   * Those that have been open for longest, and are neither waiting out a delay nor long-running.
   */
  public List<Age> oldest(int limit) {
    return ledger.moving().stream()
        .limit(limit)
        .map(run -> run.transaction)
        .map(
            each ->
                new Age(
                    each.xid(), each.createdAt() + (each.status().isCommit() ? each.delayMs() : 0)))
        .toList();
  }

  private void reply(Consumer<Response> to, Response response) {
    output.release(new Effect.Reply(to, response));
  }
}
