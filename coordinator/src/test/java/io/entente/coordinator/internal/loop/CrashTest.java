package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.add;
import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.pivot;
import static io.entente.coordinator.internal.loop.TestPlans.saga;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Kills the coordinator at every step of a workload, and again at every step of its recovery. */
class CrashTest {
  static Stream<Arguments> workloads() {
    Request open = TestPlans.open("x");
    return Stream.of(
        Arguments.of("flat", Status.COMMITTED, List.of(tcc("x", branch("a"), branch("b")))),
        Arguments.of(
            "graph",
            Status.COMMITTED,
            List.of(tcc("x", branch("a"), branch("b", "a"), branch("c", "a")))),
        Arguments.of(
            "rejected",
            Status.ROLLED_BACK,
            List.of(tcc("x", branch("a"), branch("no"), branch("b", "a"), branch("c", "no")))),
        Arguments.of(
            "open",
            Status.COMMITTED,
            List.of(open, add("x", "a"), add("x", "b"), TestPlans.commit("x"))),
        Arguments.of(
            "abandoned", Status.ROLLED_BACK, List.of(open, add("x", "a"), TestPlans.rollback("x"))),
        Arguments.of(
            "saga",
            Status.COMMITTED,
            List.of(saga("x", branch("s"), pivot("p", "s"), branch("t", "p")))),
        Arguments.of(
            "saga with a rejected pivot",
            Status.ROLLED_BACK,
            List.of(saga("x", branch("s"), branch("t", "s"), pivot("nope", "t")))),
        Arguments.of(
            "mixed",
            Status.ROLLED_BACK,
            List.of(open, add("x", "s"), add("x", "a"), add("x", "nope"))),
        Arguments.of(
            "message",
            Status.COMMITTED,
            List.of(TestPlans.prepare("x", 0, branch("s"), branch("t")), TestPlans.sent("x"))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("workloads")
  void aCallerThatAsksAgainGetsTheSameOutcomeWhereverTheCrashesFall(
      String name, Status expected, List<Request> script) {
    int steps = new World(script).run(Integer.MAX_VALUE);
    assertThat(steps).isGreaterThan(10);
    for (int first = 0; first <= steps; first++) {
      for (int second = 0; second <= steps; second++) {
        World world = new World(script);
        world.run(first);
        world.crash(0);
        world.run(second);
        world.crash(0);
        world.run(Integer.MAX_VALUE);
        assertThat(world.check())
            .as("crashes after %d and %d steps", first, second)
            .isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("workloads")
  void whatWasAcceptedEndsUnmixedWhenTheCallerDiesTooAndTheDeadlinePasses(
      String name, Status unused, List<Request> script) {
    int steps = new World(script).run(Integer.MAX_VALUE);
    Set<Status> ends = new HashSet<>();
    for (int step = 0; step <= steps; step++) {
      World world = new World(script);
      world.run(step);
      world.script.clear();
      world.crash(LoopScenario.TIMEOUT_MS);
      world.run(Integer.MAX_VALUE);
      ends.add(world.check());
    }
    assertThat(ends).contains(null, Status.ROLLED_BACK);
  }

  /** A caller, a disk and participants behind a model of the barrier, moved a step at a time. */
  private static final class World {
    private final LoopScenario scenario = new LoopScenario();
    private final Deque<Request> script;
    private final Map<String, Phase> rows = new HashMap<>();
    private final Deque<Runnable> answers = new ArrayDeque<>();
    private final List<Status> told = new ArrayList<>();
    private LoopScenario.Reply awaited;
    private boolean synced;

    World(List<Request> script) {
      this.script = new ArrayDeque<>(script);
      serve();
      scenario.holdDisk();
    }

    private void serve() {
      scenario.serve("a", "b", "c", "no");
      scenario.serve(ResourceKind.STEP, "s", "t", "nope");
      scenario.serve(ResourceKind.ACTION, "p");
      scenario.serve(ResourceKind.OUTBOX, "outbox");
    }

    int run(int limit) {
      int steps = 0;
      while (steps < limit && step()) {
        steps++;
      }
      return steps;
    }

    /** A write and the news of it are two steps, and so are a call and its answer. */
    private boolean step() {
      if (synced) {
        synced = false;
        scenario.pass(1);
      } else if (awaited != null && awaited.response != null) {
        if (awaited.response instanceof Response.State state) {
          told.add(state.status());
        }
        awaited = null;
        script.remove();
      } else if (awaited == null && !script.isEmpty()) {
        if (script.element() instanceof Request.Report) {
          rows.put(BranchPlan.SENDER, Phase.ACTION); // The sender's local commit.
        }
        awaited = scenario.ask(script.element());
      } else if (!answers.isEmpty()) {
        answers.remove().run();
      } else if (!scenario.calls.isEmpty()) {
        LoopScenario.Sent sent = scenario.calls.remove(0);
        Answer answer = apply(sent.call);
        answers.add(() -> sent.answer(answer));
      } else {
        scenario.pass(20);
        synced = scenario.journal.sync();
        return synced;
      }
      return true;
    }

    private Answer apply(Invocation call) {
      Phase row = rows.get(call.branch());
      if (call.phase() == Phase.CHECK) {
        return rows.computeIfAbsent(call.branch(), fenced -> Phase.CANCEL) == Phase.ACTION
            ? Answer.done(Json.NULL)
            : Answer.rejected("fenced");
      } else if (call.phase().isForward()) {
        if (call.branch().startsWith("no") || (row != null && row.isUndo())) {
          return Answer.rejected("no");
        }
        rows.putIfAbsent(call.branch(), call.phase());
      } else {
        Phase forward = call.phase() == Phase.COMPENSATE ? Phase.ACTION : Phase.TRY;
        assertThat(row)
            .as("before %s", call)
            .isIn(forward, call.phase(), call.phase().isUndo() ? null : forward);
        rows.put(call.branch(), call.phase());
      }
      return Answer.done(Json.NULL);
    }

    /** Calls that had left still arrive, and their answers are lost. */
    void crash(long downMs) {
      scenario.calls.forEach(sent -> apply(sent.call));
      answers.clear();
      awaited = null;
      synced = false;
      scenario.restart(downMs);
      serve();
    }

    /** Holds the participants and the caller against the log, and returns how it ended. */
    Status check() {
      assertThat(script).isEmpty();
      TransactionState stored = scenario.journal.find("x");
      if (stored == null) {
        assertThat(rows).isEmpty();
        assertThat(told).isEmpty();
        return null;
      }
      boolean commit = stored.status().isCommit();
      assertThat(stored.status().isFinished()).isTrue();
      assertThat(rows.values())
          .isSubsetOf(
              commit
                  ? List.of(Phase.CONFIRM, Phase.ACTION)
                  : List.of(Phase.CANCEL, Phase.COMPENSATE));
      assertThat(told).allMatch(status -> !status.isDecided() || status.isCommit() == commit);
      if (commit) {
        assertThat(rows).hasSameSizeAs(stored.branches());
      }
      return stored.status();
    }
  }
}
