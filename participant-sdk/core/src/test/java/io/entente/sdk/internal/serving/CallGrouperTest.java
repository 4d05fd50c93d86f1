package io.entente.sdk.internal.serving;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.BoundedExecutor;
import io.entente.sdk.internal.barrier.UngroupableException;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallGrouperTest implements CallGrouper.Runner {
  @AutoClose("shutdownGracefully")
  private final EventExecutor loop = new DefaultEventExecutor();

  private final Queue<Runnable> threads = new ArrayDeque<>();
  private final BoundedExecutor executor = new BoundedExecutor(threads::add, 4, 100, loop);
  private final List<String> runs = new ArrayList<>();
  private final Map<String, Answer> answers = new HashMap<>();
  private long now;
  private final CallGrouper grouper = new CallGrouper(this, executor, 4, () -> now);

  @Override
  public Answer alone(Invocation call) {
    runs.add(call.xid());
    return Answer.done(call.input());
  }

  @Override
  public @Nullable List<Answer> together(List<Invocation> calls) throws IOException {
    List<String> xids = calls.stream().map(Invocation::xid).toList();
    runs.add(xids.toString());
    now += 10;
    if (xids.contains("error")) {
      throw new IOException("deadlock");
    }
    if (xids.contains("savepoint")) {
      throw new UngroupableException("it has one");
    }
    return xids.contains("no")
        ? null
        : calls.stream().map(call -> Answer.done(call.input())).toList();
  }

  private void arrive(Phase phase, String... xids) {
    for (String xid : xids) {
      grouper.run(
          Invocation.local(
              xid, 1, BranchPlan.of("b", "r", Json.of('"' + xid + '"'), List.of()), phase),
          answer -> assertThat(answers.put(xid, answer)).isNull());
    }
  }

  private void run(String... xids) {
    arrive(Phase.TRY, xids);
    work();
  }

  private void work() {
    while (!threads.isEmpty()) {
      threads.remove().run();
    }
  }

  @Test
  void callsThatAreWaitingRunTogetherInTheOrderOfTheirInputs() {
    run("a");
    arrive(Phase.TRY, "d", "b", "c");
    assertThat(executor.queued()).isGreaterThanOrEqualTo(3);
    work();
    assertThat(runs).containsExactly("a", "[b, c, d]");
    assertThat(answers)
        .hasSize(4)
        .allSatisfy((xid, answer) -> assertThat(answer.result()).hasToString('"' + xid + '"'));
    assertThat(executor.queued()).isZero();
  }

  @Test
  void aGroupHasALargestSize() {
    run(
        IntStream.range(0, 2 * CallGrouper.MAX_GROUP + 1)
            .mapToObj(i -> "x" + i)
            .toArray(String[]::new));
    assertThat(runs).hasSize(3).endsWith("x64");
    assertThat(answers).hasSize(65);
  }

  @Test
  void aCancelWhoseTryIsInDoubtRunsAlone() {
    arrive(Phase.CANCEL, "a", "b");
    work();
    assertThat(runs).containsExactly("a", "b");
  }

  @ParameterizedTest
  @CsvSource({"no,20", "error,200"})
  void theCallsOfAGroupThatCameToNothingRunAloneAndSoDoOthersForAWhile(String culprit, long pause) {
    run("a", culprit);
    now += pause - 1;
    run("b", "c");
    now++;
    run("d", "e");
    assertThat(runs).containsExactly("[a, " + culprit + "]", "a", culprit, "b", "c", "[d, e]");
    assertThat(answers).hasSize(6);
  }

  @Test
  void ifTheExecutorRefusesEveryCallIsAnswered() {
    BoundedExecutor closed =
        new BoundedExecutor(
            task -> {
              throw new RejectedExecutionException();
            },
            4,
            100,
            loop);
    CallGrouper refused = new CallGrouper(this, closed, 4, () -> now);
    List<Answer> given = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      refused.run(
          Invocation.local("x" + i, 1, BranchPlan.of("b", "r", Json.NULL, List.of()), Phase.TRY),
          given::add);
    }
    assertThat(given).hasSize(3).containsOnly(CallRunner.NO_ROOM);
  }

  @Test
  void aHandlerThatCannotBeGroupedRunsAloneFromThenOn() {
    run("a", "savepoint");
    now += Long.MAX_VALUE / 2;
    run("b", "c");
    assertThat(runs).containsExactly("[a, savepoint]", "a", "savepoint", "b", "c");
  }

  @Test
  void itsQueueHasABound() {
    arrive(Phase.TRY, IntStream.range(0, 300).mapToObj(i -> "x" + i).toArray(String[]::new));
    assertThat(answers.values()).hasSizeGreaterThan(99).containsOnly(CallRunner.NO_ROOM);
    work();
    assertThat(answers).hasSize(300);
  }
}
