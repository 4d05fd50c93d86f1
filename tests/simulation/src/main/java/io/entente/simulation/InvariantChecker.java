package io.entente.simulation;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusalCodes;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.BranchRole;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.Status;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds the promises against everything that becomes durable, leaves the coordinator or takes
 * effect.
 */
final class InvariantChecker {
  final SequenceChecker numbers;
  final JobWorkload scheduler;
  final RestoreChecker restores;

  private final LockChecker locks;
  private final SimulatedWorld world;
  private final Map<Long, TransactionTrace> stories = new LinkedHashMap<>();

  /** The transactions that history has, by xid. */
  private final Map<String, TransactionTrace> kept = new HashMap<>();

  private final Map<String, TransactionTrace> latest = new HashMap<>();
  private final Set<TransactionTrace> open = new LinkedHashSet<>();
  private long lastBegan;

  /** A request, with the transaction that had its xid when it arrived. */
  record Question(String xid, Request request, @Nullable TransactionTrace holder) {}

  InvariantChecker(SimulatedWorld world) {
    this.world = world;
    numbers = new SequenceChecker(world);
    scheduler = new JobWorkload(world);
    restores = new RestoreChecker(world);
    locks = new LockChecker(world);
  }

  static Json resultOf(long began, String branch) {
    return Json.of("\"" + began + branch + '"');
  }

  int transactions() {
    return stories.size();
  }

  List<String> openXids() {
    return open.stream().map(trace -> trace.plan.xid()).toList();
  }

  List<String> resources(String xid) {
    TransactionTrace trace = latest.get(xid);
    return trace == null
        ? List.of()
        : trace.actors.values().stream().map(actor -> actor.plan.resource()).toList();
  }

  void restored() {
    restores.restored(open.stream().mapToLong(trace -> trace.began).min().orElse(lastBegan + 1));
  }

  void durable(JournalEntry entry) {
    Event event = entry.event();
    if (event instanceof Event.Began began) {
      begin(new TransactionTrace(entry.began(), began.plan()));
      return;
    }
    TransactionTrace trace = story(entry.xid(), entry.began());
    trace.require(!trace.finished, "a record follows its end");
    if (event instanceof Event.BranchAdded added) {
      trace.require(trace.commits == null, "one decision: a branch joins after it");
      trace.add(added.branch());
    } else if (event instanceof Event.Locked locked) {
      locks.durable(trace, locked);
    } else if (event instanceof Event.Done done && done.phase().isForward()) {
      trace.require(
          trace.actor(done.branch()).ran(),
          "one outcome: a branch is recorded as done, and never ran");
      trace.actor(done.branch()).durablyDone = true;
    } else if (event instanceof Event.CommitDecided commit) {
      decide(trace, true);
      trace.numbers = commit.numbers();
      numbers.committed(trace);
    } else if (event instanceof Event.RollbackDecided) {
      decide(trace, false);
    } else if (event instanceof Event.Finished) {
      trace.requireSettled("nothing is dropped: it has finished", true);
      trace.finished = true;
      open.remove(trace);
    } else if (event instanceof Event.Acted acted && acted.act() == OperatorAct.Type.RESOLVE) {
      trace.actor(String.valueOf(acted.branch())).resolved = true;
    }
    FilteredActChecker.durable(world, trace, event);
    RareEventCounter.count(world, trace, event);
  }

  private void begin(TransactionTrace trace) {
    trace.require(
        kept.put(trace.plan.xid(), trace) == null,
        "the xid is the key: it begins while history has another under its xid");
    trace.require(trace.began > lastBegan, "the xid is the key: began does not increase");
    lastBegan = trace.began;
    stories.put(trace.began, trace);
    open.add(trace);
    trace.require(open.size() <= SimulatedNode.MAX_OPEN, "bounded: too many transactions are open");
    if (latest.put(trace.plan.xid(), trace) != null) {
      world.count(RareEvent.XID_REUSED);
    }
  }

  private static void decide(TransactionTrace trace, boolean commit) {
    trace.require(trace.commits == null, "one decision: it is decided twice");
    trace.commits = commit;
    for (TransactionTrace.Actor actor : trace.actors.values()) {
      trace.require(
          !commit || !actor.early || actor.ran(),
          "one outcome: it commits with a branch that never ran");
      trace.require(
          commit || actor.undoable || !actor.ran(),
          "one outcome: it rolls back a branch that cannot be undone");
    }
  }

  /** Each phase of a branch keeps two failures at most, however long it fails. */
  void historyLength(JournalEntry entry, List<JournalEntry> log) {
    if (entry.event() instanceof Event.Failed failed) {
      story(entry.xid(), entry.began())
          .require(
              log.stream()
                      .filter(
                          each ->
                              each.event() instanceof Event.Failed other
                                  && other.branch().equals(failed.branch())
                                  && other.phase() == failed.phase())
                      .count()
                  <= 2,
              "bounded: its history grows with its attempts");
    }
  }

  void inFlight(Invocation call, int count) {
    story(call.xid(), call.began())
        .require(
            count <= SimulatedNode.WINDOW,
            "bounded: an instance gets more calls than it asked for");
  }

  void expired(String xid) {
    world.count(RareEvent.HISTORY_EXPIRED);
    kept.remove(xid);
  }

  /** A call leaves the coordinator. */
  void called(Invocation call) {
    world.note(
        call.xid(),
        () -> "calls " + call.phase() + " of " + call.branch() + " (" + call.began() + ")");
    TransactionTrace trace = story(call.xid(), call.began());
    TransactionTrace.Actor actor = trace.actor(call.branch());
    if (call.phase().isForward() && actor.early) {
      trace.require(
          !call.decided() && trace.commits == null, "one decision: a forward call follows it");
    } else {
      boolean commit = !call.phase().isUndo() && actor.plan.role() != BranchRole.AFTER_ROLLBACK;
      trace.require(
          call.decided() && trace.decided(commit),
          "durable first: a call leaves without the decision that it carries out");
      trace.require(
          call.numbers().equals(trace.numbers), "a call has other numbers than the commit drew");
    }
    if (call.phase().isForward()) {
      for (String name : actor.plan.after()) {
        trace.require(
            trace.actor(name).durablyDone,
            "durable first: a step starts before its predecessor is done");
        requireResult(trace, name, call.results().get(name));
      }
    }
  }

  /** A participant's local transaction has committed a handler's work. */
  void effect(Invocation call) {
    TransactionTrace trace = story(call.xid(), call.began());
    TransactionTrace.Actor actor = trace.actor(call.branch());
    if (call.phase().isForward()) {
      trace.require(!actor.fenced, "effects once: a forward call takes effect after its Cancel");
      trace.require(
          !trace.finished && (actor.undoable || !actor.early || !trace.decided(false)),
          "one outcome: a branch takes effect after a rollback that will not undo it");
    } else {
      trace.require(actor.ran(), "effects once: a branch is confirmed or undone, and never ran");
      trace.require(
          trace.decided(call.phase() == Phase.CONFIRM),
          "one outcome: an effect goes against the decision");
    }
    trace.require(actor.effects.add(call.phase()), "effects once: a phase takes effect twice");
    checkOrder(trace, actor, call.phase());
  }

  private void checkOrder(TransactionTrace trace, TransactionTrace.Actor actor, Phase phase) {
    if (actor.plan.isCallback()) {
      trace.requireSettled("a callback runs early", false);
      world.count(RareEvent.CALLBACK_RAN);
    } else if (phase == Phase.CANCEL && LockChecker.isUndo(actor.plan)) {
      LockChecker.restored(trace, actor);
    } else if (phase == Phase.COMPENSATE) {
      boolean later = false;
      for (TransactionTrace.Actor other : trace.actors.values()) {
        boolean dependent =
            other.plan.after().contains(actor.plan.name()) || (later && trace.plan.open());
        trace.require(
            !dependent || !other.undoable || other.ran() == other.undone(),
            "a step is compensated before one that follows it");
        later |= other.equals(actor);
      }
    }
  }

  /** A participant has answered a call. */
  void handled(Invocation call, Answer answer) {
    TransactionTrace.Actor actor = story(call.xid(), call.began()).actor(call.branch());
    if (call.phase().isUndo() && answer.verdict() == Answer.Verdict.DONE) {
      actor.fenced = true;
      if (!actor.ran()) {
        world.count(RareEvent.CANCEL_BEFORE_TRY);
      }
    } else if (call.phase().isForward()
        && answer.verdict() == Answer.Verdict.REJECTED
        && actor.fenced) {
      world.count(RareEvent.LATE_TRY_REFUSED);
    }
  }

  Question asked(String xid, Request request) {
    if (request instanceof Request.CommitDone commit) {
      requireNonNull(commit.done())
          .forEach(name -> story(xid, commit.began()).actor(name).reportedBare = true);
    }
    return new Question(xid, request, kept.get(xid));
  }

  /** A response leaves the coordinator. */
  void answered(Question question, Response response) {
    Request request = question.request;
    if (response instanceof Response.State state) {
      checkState(question, story("", state.began()), state);
      story("", state.began()).requireFirstRun(request);
    } else if (response instanceof Response.OtherRun other) {
      story("", other.began()).requireSecondRun(request);
      world.count(RareEvent.SECOND_RUN);
    } else if (response instanceof Response.BranchState state) {
      String name =
          request instanceof Request.AddBranch add
              ? add.branch().name()
              : ((Request.Report) request).branch();
      TransactionTrace trace = story("", state.began());
      trace.requireFirstRun(request);
      trace.require(
          meant(request, trace) == trace.began,
          "the xid is the key: a request is answered for another transaction");
      trace.require(
          trace.actor(name).durablyDone || state.result() == null,
          "durable first: a result is told before it is durable");
    } else if (response instanceof Response.LockState state) {
      story("", state.began()).requireFirstRun(request);
      locks.answered(story("", state.began()), (Request.Lock) request, state);
    } else if (response instanceof Response.Drawn drawn) {
      numbers.told((Request.Draw) request, drawn.first());
    } else if (response instanceof Response.Watermark mark) {
      restores.told(mark.began());
      open.forEach(
          trace ->
              trace.require(
                  trace.began >= mark.began(),
                  "nothing is dropped: its rows may be purged while it is open"));
    } else if (response instanceof Response.Refusal refusal) {
      checkRefusal(question, refusal);
    }
  }

  /** An operator hears what came of an act. */
  void acted(OperatorAct.Type type, OperatorAct.Result result) {
    TransactionTrace trace = latest.get(result.xid());
    boolean accepted = result.refusal() == null;
    if (trace == null) {
      if (result.refusal() != ErrorCode.NOT_FOUND) {
        throw new InvariantViolation(result.xid(), "durable first: an operator acts on nothing");
      }
    } else if (type == OperatorAct.Type.ROLLBACK && trace.plan.check() == null && accepted) {
      trace.require(
          trace.decided(false), "truthful answers: an operator's rollback is not durable");
    } else if (result.refusal() == ErrorCode.DECIDED && type != OperatorAct.Type.RESOLVE) {
      trace.require(
          trace.decided(type == OperatorAct.Type.ROLLBACK),
          "truthful answers: an operator hears a decision that is not the durable one");
    } else if (type == OperatorAct.Type.RESOLVE && accepted) {
      trace.require(
          trace.actors.values().stream().anyMatch(actor -> actor.resolved),
          "truthful answers: an operator's resolve is not durable");
    }
  }

  private static void checkState(Question question, TransactionTrace trace, Response.State state) {
    trace.require(
        meant(question.request, trace) == trace.began
            && (question.holder == null || question.holder.equals(trace)),
        "the xid is the key: a request is answered for another transaction");
    if (question.request instanceof Request.Submit submit) {
      trace.require(
          isSame(submit.plan(), trace.plan), "the xid is the key: another plan is taken for it");
    }
    if (state.status() != Status.ACTIVE) {
      trace.require(
          trace.decided(state.status() == Status.COMMITTING || state.status() == Status.COMMITTED),
          "truthful answers: a caller hears a decision that is not the durable one");
      trace.require(
          state.numbers().equals(trace.numbers),
          "truthful answers: a caller hears other numbers than were drawn");
      state.results().forEach((name, result) -> requireResult(trace, name, result));
    }
    if (state.status() == Status.COMMITTED || state.status() == Status.ROLLED_BACK) {
      trace.requireSettled("truthful answers: a caller hears that it has finished", true);
    }
  }

  private void checkTurnedAway(Question question, ErrorCode code) {
    if (question.holder != null && question.request instanceof Request.Submit) {
      throw question.holder.broken("truthful answers: a rule turns away what has been accepted");
    }
    world.count(code == ErrorCode.LIMITED ? RareEvent.LIMITED : RareEvent.CUT_OFF);
  }

  private void checkRefusal(Question question, Response.Refusal refusal) {
    TransactionTrace holder = question.holder;
    if (refusal.code() == ErrorCode.OVERLOADED || refusal.code() == ErrorCode.NOT_FOUND) {
      if (holder != null
          && meant(question.request, holder) == holder.began
          && !refusal.detail().contains("sequence")) {
        throw holder.broken("truthful answers: a caller hears that it does not exist");
      } else if (refusal.code() == ErrorCode.OVERLOADED) {
        world.count(RareEvent.OVERLOADED);
      }
    } else if (RefusalCodes.turnsAway(refusal.code())) {
      checkTurnedAway(question, refusal.code());
    } else if (refusal.code() == ErrorCode.CONFLICT
        && holder != null
        && question.request instanceof Request.Submit submit) {
      holder.require(
          !isSame(submit.plan(), holder.plan), "the xid is the key: the same plan is a conflict");
      world.count(RareEvent.CONFLICT);
    } else if (refusal.code() == ErrorCode.DECIDED) {
      checkTooLate(question);
    } else if (refusal.code() == ErrorCode.INVALID && question.request instanceof Request.Submit) {
      throw new InvariantViolation(question.xid, "a valid plan is refused: " + refusal.detail());
    }
  }

  private void checkTooLate(Question question) {
    TransactionTrace trace = question.holder != null ? question.holder : latest.get(question.xid);
    if (trace == null || !trace.decided(true)) {
      throw new InvariantViolation(
          question.xid, "truthful answers: a branch hears of a commit that is not durable");
    }
    world.count(RareEvent.TOO_LATE);
  }

  /** The transaction that a request is for, if it says. */
  private static long meant(Request request, TransactionTrace otherwise) {
    long began = 0;
    if (request instanceof Request.AddBranch add) {
      began = add.began();
    } else if (request instanceof Request.Lock lock) {
      began = lock.began();
    } else if (request instanceof Request.Report report) {
      began = report.began();
    } else if (request instanceof Request.Commit commit) {
      began = commit.began();
    } else if (request instanceof Request.CommitDone commit) {
      began = commit.began();
    } else if (request instanceof Request.Rollback rollback) {
      began = rollback.began();
    } else if (request instanceof Request.Await await) {
      began = await.began();
    }
    return began == 0 ? otherwise.began : began;
  }

  private static boolean isSame(Plan one, Plan other) {
    Function<Plan, List<?>> work =
        plan ->
            List.of(
                plan.mode(),
                plan.open(),
                plan.numbers(),
                plan.targets().stream().map(branch -> branch.withRetry(null)).toList());
    return work.apply(one).equals(work.apply(other));
  }

  /** A branch that a person has resolved has no result, nor has one that a commit has reported. */
  private static void requireResult(TransactionTrace trace, String name, @Nullable Json result) {
    trace.require(
        resultOf(trace.began, name).equals(result)
            || ((trace.actor(name).resolved || trace.actor(name).reportedBare)
                && Json.NULL.equals(result)),
        "truthful answers: a result is not the one that its branch gave");
    trace.require(
        trace.actor(name).ran(), "truthful answers: a branch that never ran has a result");
  }

  /** Once every fault has stopped and every late call has run. */
  void atTheEnd() {
    stories
        .values()
        .forEach(
            trace -> {
              trace.require(trace.finished, "nothing is dropped: it never ends");
              trace.requireSettled("one outcome", true);
            });
  }

  private TransactionTrace story(String xid, long began) {
    TransactionTrace trace = stories.get(began);
    if (trace == null) {
      throw new InvariantViolation(
          xid, "durable first: transaction " + began + " is in use before it is durable");
    }
    return trace;
  }
}
