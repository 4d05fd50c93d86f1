package io.entente.simulation;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.barrier.BarrierRow;
import io.entente.sdk.internal.barrier.BarrierRules;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.barrier.GroupRules;
import io.entente.sdk.internal.barrier.OutboxRules;
import io.entente.sdk.internal.barrier.RowAccess;
import io.entente.sdk.internal.barrier.RowGroup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A participant's database behind the real barrier rules. A call is one local transaction, and
 * others can get in wherever the rules have let go of the row.
 */
final class SimulatedDatabase {
  final String name;

  private final SimulatedWorld world;
  private final InvariantChecker checker;
  private final Map<Key, BarrierRow> rows = new HashMap<>();

  /** Calls that have arrived, and that no thread has started. */
  private final List<Job> waiting = new ArrayList<>();

  private long horizon;

  private record Key(long began, String xid, String branch) {
    static Key of(Invocation call) {
      return new Key(call.began(), call.xid(), call.branch());
    }
  }

  private static final class Job {
    private final Key key;
    private final Runnable work;
    private final Invocation call;

    /** Where its answer goes, if it may be part of a group. */
    private final @Nullable Consumer<@Nullable Answer> grouped;

    Job(Invocation call, Runnable work, @Nullable Consumer<@Nullable Answer> grouped) {
      key = Key.of(call);
      this.call = call;
      this.grouped = grouped;
      this.work = work;
    }
  }

  /** The participant's process has died in the middle of a call. */
  private static final class Crash extends RuntimeException {
    Crash() {
      super("crash", null, false, false);
    }
  }

  SimulatedDatabase(String name, SimulatedWorld world, InvariantChecker checker) {
    this.name = name;
    this.world = world;
    this.checker = checker;
  }

  /** Runs a call soon, and gives its answer, or null if its process dies. */
  void serve(Invocation call, Consumer<@Nullable Answer> to) {
    queue(new Job(call, () -> to.accept(run(call)), GroupRules.isPredictable(call) ? to : null));
  }

  /** The same for a message's local transaction, which a check can overtake. */
  void send(Invocation call, Consumer<@Nullable Answer> to) {
    queue(
        new Job(
            call,
            () ->
                to.accept(
                    attempt(
                        call,
                        "the sender",
                        session -> OutboxRules.send(session, call, session::work))),
            null));
  }

  private void queue(Job job) {
    waiting.add(job);
    world.after(world.random.nextInt(world.chance(0.05) ? 1500 : 8), () -> start(job));
  }

  private void start(Job job) {
    if (!waiting.contains(job)) {
      return;
    }
    // As in the SDK, a copy of a call takes no second place in a group.
    Map<Key, Job> group = new LinkedHashMap<>(Map.of(job.key, job));
    if (job.grouped != null && world.chance(0.5)) {
      waiting.stream()
          .filter(each -> each.grouped != null && each.call.phase() == job.call.phase())
          .forEach(each -> group.putIfAbsent(each.key, each));
    }
    waiting.removeAll(group.values());
    if (group.size() == 1 || !runGroup(List.copyOf(group.values()))) {
      group.values().forEach(each -> each.work.run());
    }
  }

  /** Says whether the calls have ended, with answers or with their process. */
  private boolean runGroup(List<Job> jobs) {
    List<Session> sessions = jobs.stream().map(job -> new Session(job.call)).toList();
    List<Answer> answers;
    try {
      answers =
          GroupRules.run(
              new Group(sessions),
              sessions.stream()
                  .map(each -> new BarrierStore.Member(each.call, each::work))
                  .toList());
    } catch (Crash e) {
      jobs.forEach(job -> requireNonNull(job.grouped).accept(null));
      return true;
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      answers = null;
    }
    world.count(answers == null ? RareEvent.GROUP_UNDONE : RareEvent.GROUP_COMMITTED);
    for (int i = 0; answers != null && i < jobs.size(); i++) {
      Job job = jobs.get(i);
      report(job.call, job.call.phase() + " in a group", answers.get(i));
      requireNonNull(job.grouped).accept(answers.get(i));
    }
    return answers != null;
  }

  @Nullable Answer run(Invocation call) {
    return attempt(
        call,
        call.phase().toString(),
        session ->
            call.phase() == Phase.CHECK
                ? OutboxRules.check(session, call)
                : new BarrierRules(session, call, false, session::work).run());
  }

  private interface Rule {
    Answer apply(Session session) throws Exception;
  }

  private @Nullable Answer attempt(Invocation call, String what, Rule rule) {
    Answer answer;
    try {
      answer = rule.apply(new Session(call));
    } catch (Crash e) {
      answer = null;
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      answer = Answer.failed(Text.cause(e));
    }
    report(call, what, answer);
    return answer;
  }

  private void report(Invocation call, String what, @Nullable Answer given) {
    world.note(
        call.xid(),
        () ->
            name
                + " runs "
                + what
                + " of "
                + call.branch()
                + " ("
                + call.began()
                + "): "
                + Objects.toString(given, "it dies"));
    if (given != null) {
      checker.handled(call, given);
    }
  }

  /** With no margin at all below the watermark, which is the hardest case. */
  void purge(long watermark) {
    horizon = Math.max(horizon, watermark);
    rows.keySet().removeIf(key -> key.began < watermark);
  }

  /** Purges further, as the SDK does: it asks whose rows to spare. */
  void purge(Response.PurgeMarks marks, SimulatedNode node) {
    purge(marks.all());
    horizon = Math.max(horizon, marks.unlessWaited());
    List<Key> old =
        rows.keySet().stream()
            .filter(key -> key.began < marks.unlessWaited())
            .sorted(Comparator.comparingLong(Key::began))
            .limit(Request.CheckUnused.MAX_XIDS)
            .toList();
    node.send(
        "",
        new Request.FindWaited(old.stream().map(Key::xid).toList()),
        response -> {
          for (Key key : old) {
            if (((Response.Waited) response).xids().contains(key.xid)) {
              world.count(RareEvent.ROWS_SPARED);
            } else {
              rows.remove(key);
            }
          }
        });
  }

  private void commitAll(List<Session> sessions) {
    if (world.strikes(RareEvent.PARTICIPANT_CRASH_BEFORE_COMMIT, 0.004)) {
      throw new Crash();
    }
    for (Session session : sessions) {
      rows.put(session.key, requireNonNull(session.written));
      if (session.worked) {
        checker.effect(session.call);
      }
    }
    if (world.strikes(RareEvent.PARTICIPANT_CRASH_AFTER_COMMIT, 0.004)) {
      throw new Crash();
    }
  }

  private final class Group implements RowGroup {
    private final List<Session> sessions;

    Group(List<Session> sessions) {
      this.sessions = sessions;
    }

    @Override
    public boolean lock() {
      return sessions.stream()
          .allMatch(
              each ->
                  each.lock(true)
                      .equals(
                          each.call.phase().isForward()
                              ? BarrierRow.NONE
                              : new BarrierRow(BarrierRow.State.TRIED, each.call.result())));
    }

    @Override
    public Object local() {
      return this;
    }

    @Override
    public long horizon() {
      return horizon;
    }

    @Override
    public void store(List<Answer> answers) {
      for (int i = 0; i < answers.size(); i++) {
        Session session = sessions.get(i);
        session.store(
            session.lock(true).state(),
            GroupRules.stateAfter(session.call.phase()),
            answers.get(i).result());
      }
    }

    @Override
    public void commit() {
      commitAll(sessions);
    }
  }

  private final class Session implements RowAccess {
    private final Invocation call;
    private final Key key;
    private @Nullable BarrierRow written;
    private boolean worked;

    Session(Invocation call) {
      this.call = call;
      key = Key.of(call);
    }

    Answer work(@Nullable Object local, @Nullable Json stored) throws IOException {
      worked = true;
      if (call.phase() == Phase.CANCEL
          && call.resource().endsWith("undo")
          && call.ruling() == null
          && world.strikes(RareEvent.ROW_CHANGED_FROM_OUTSIDE, 0.1)) {
        return new Answer(Answer.Verdict.CONFLICT, Json.of("{}"), "changed", 0);
      } else if (!world.isCalm() && world.chance(0.04)) {
        throw new IOException("the handler failed");
      } else if (call.phase() != Phase.CHECK
          && !(call.decided() && world.isCalm())
          && world.chance(0.05)) {
        return Answer.rejected("no");
      }
      return Answer.done(
          call.phase().isForward()
              ? InvariantChecker.resultOf(checker.began(call), call.branch())
              : null);
    }

    @Override
    public BarrierRow lock(boolean create) {
      return rows.getOrDefault(key, BarrierRow.NONE);
    }

    @Override
    public BarrierRow lockAfter(BarrierStore.Work work) throws Exception {
      work.run(this, null);
      letOthersIn();
      return lock(true);
    }

    @Override
    public void store(BarrierRow.State from, BarrierRow.State to, @Nullable Json answer) {
      written = new BarrierRow(to, answer == null ? lock(false).answer() : answer);
    }

    @Override
    public long horizon() {
      if (call.began() < horizon) {
        world.count(RareEvent.BELOW_PURGE_HORIZON);
      }
      return horizon;
    }

    @Override
    public Object local() {
      return this;
    }

    @Override
    public void commit() {
      commitAll(List.of(this));
    }

    @Override
    public void rollback() {
      written = null;
      worked = false;
      letOthersIn();
    }

    private void letOthersIn() {
      waiting.stream()
          .filter(job -> job.key.equals(key))
          .findFirst()
          .ifPresent(
              job -> {
                world.count(RareEvent.CALLS_RACING_IN_THE_BARRIER);
                start(job);
              });
    }
  }
}
