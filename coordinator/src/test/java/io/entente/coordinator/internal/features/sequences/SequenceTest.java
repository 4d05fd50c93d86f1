package io.entente.coordinator.internal.features.sequences;

import static io.entente.protocol.ErrorCode.CONFLICT;
import static io.entente.protocol.ErrorCode.INVALID;
import static io.entente.protocol.ErrorCode.NOT_FOUND;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.loop.LoopScenario;
import io.entente.coordinator.internal.loop.TestPlans;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.SequenceKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SequenceTest {
  private final LoopScenario scenario = new LoopScenario();

  @BeforeEach
  void define() {
    scenario.serve("a");
    scenario.ask(new Request.DefineSequence("invoice", SequenceKind.GAPLESS, 100L));
    scenario.ask(new Request.DefineSequence("ticket", SequenceKind.INCREASING, null));
  }

  private static Request numbered(String xid, String sequence) {
    return new Request.Submit(
        new Plan(
            xid,
            Mode.TCC,
            false,
            0,
            Map.of(),
            List.of(TestPlans.branch("a")),
            null,
            null,
            0,
            null,
            null,
            List.of(sequence)),
        null,
        TestPlans.WAIT_MS);
  }

  private long draw(String sequence, String key, int count) {
    return scenario.ask(new Request.Draw(sequence, key, count)).as(Response.Drawn.class).first();
  }

  @Test
  void noNumberIsHeardOfBeforeItIsDurableAndAKeyAskedTwiceMeanwhileGetsOne() {
    assertThat(List.of(draw("ticket", null, 10), draw("ticket", null, 1))).containsExactly(1L, 11L);
    scenario.holdDisk();
    List<LoopScenario.Reply> replies =
        Stream.of("k", "k", "K")
            .map(key -> scenario.ask(new Request.Draw("invoice", key, 1)))
            .toList();
    assertThat(replies).allMatch(reply -> reply.response == null);
    scenario.releaseDisk();
    assertThat(replies)
        .map(reply -> reply.as(Response.Drawn.class).first())
        .containsExactly(100L, 100L, 101L);
  }

  @Test
  void throughCrashesAndRollbacksGaplessNumbersHaveNoGapAndIncreasingOnesNeverGoBack() {
    Random random = new Random(39);
    List<LoopScenario.Reply> tickets = new ArrayList<>();
    Map<String, Set<Long>> confirmed = new HashMap<>();
    scenario.holdDisk();
    for (int step = 0; step < 4000; step++) {
      int dice = random.nextInt(100);
      if (dice < 15) {
        scenario.ask(numbered("x" + random.nextInt(300), "invoice"));
      } else if (dice < 25) {
        scenario.ask(new Request.Draw("invoice", "k" + random.nextInt(50), 1));
        tickets.add(scenario.ask(new Request.Draw("ticket", null, 1)));
      } else if (dice < 27) {
        scenario.restart(0);
        scenario.serve("a");
      } else if (dice < 60 || scenario.calls.isEmpty()) {
        scenario.syncOnce();
      } else {
        LoopScenario.Sent sent = scenario.calls.remove(random.nextInt(scenario.calls.size()));
        assertThat(sent.call.numbers().isEmpty()).isEqualTo(sent.call.phase() != Phase.CONFIRM);
        sent.call
            .numbers()
            .values()
            .forEach(
                number ->
                    confirmed.computeIfAbsent(sent.call.xid(), xid -> new HashSet<>()).add(number));
        sent.answer(
            dice < 70 && sent.call.phase() == Phase.TRY
                ? Answer.rejected("no")
                : Answer.done(null));
      }
    }
    scenario.releaseDisk();
    scenario.answerAllDone();
    List<Long> numbers = new ArrayList<>();
    IntStream.range(0, 50).forEach(i -> numbers.add(draw("invoice", "k" + i, 1)));
    IntStream.range(0, 300)
        .mapToObj(i -> scenario.stored("x" + i))
        .filter(Objects::nonNull)
        .forEach(each -> numbers.addAll(each.numbers().values()));
    assertThat(numbers)
        .hasSizeGreaterThan(150)
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(100, draw("invoice", "last", 1)).boxed().toList());
    confirmed.forEach(
        (xid, seen) ->
            assertThat(seen).containsExactly(scenario.stored(xid).numbers().get("invoice")));
    assertThat(
            tickets.stream()
                .filter(reply -> reply.response != null)
                .map(reply -> reply.as(Response.Drawn.class).first()))
        .hasSizeGreaterThan(100)
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void whatMakesNoSenseIsRefusedAndDrawsNothing() {
    assertThat(
            Stream.of(
                    new Request.Draw("nope", null, 1),
                    numbered("x", "nope"),
                    numbered("x", "ticket"),
                    new Request.Draw("invoice", null, 1),
                    new Request.Draw("invoice", "", 1),
                    new Request.Draw("invoice", "k", 2),
                    new Request.Draw("ticket", null, 0),
                    new Request.DefineSequence("ticket", SequenceKind.GAPLESS, null),
                    new Request.DefineSequence("ticket", SequenceKind.INCREASING, 5L),
                    new Request.DefineSequence("big", SequenceKind.INCREASING, Long.MAX_VALUE),
                    new Request.ReleaseSequence("invoice", 500))
                .map(request -> scenario.ask(request).refusal().code()))
        .containsExactly(
            NOT_FOUND, NOT_FOUND, INVALID, INVALID, INVALID, INVALID, INVALID, CONFLICT, CONFLICT,
            INVALID, CONFLICT);
    assertThat(List.of(draw("invoice", "k", 1), draw("ticket", null, 1))).containsExactly(100L, 1L);
  }

  @Test
  void leasesOfAWorkerNeverOverlapWhateverTheClockDoes() {
    Random random = new Random(7);
    List<Response.Lease> granted = new ArrayList<>();
    for (int step = 0; step < 3000; step++) {
      Response.Lease old =
          granted.isEmpty() || random.nextBoolean()
              ? new Response.Lease(-1, 0, 0)
              : granted.get(Math.max(0, granted.size() - 1 - random.nextInt(20)));
      if (scenario.ask(new Request.LeaseWorker(old.worker(), old.until())).response
          instanceof Response.Lease lease) {
        granted.add(lease);
      }
      if (step % 50 == 0) {
        scenario.restart(random.nextInt(-3_600_000, 3_600_000));
      }
    }
    Map<Integer, Long> ends = new HashMap<>();
    assertThat(granted)
        .hasSizeGreaterThan(1000)
        .allSatisfy(
            lease ->
                assertThat(requireNonNullElse(ends.put(lease.worker(), lease.until()), 0L))
                    .isLessThanOrEqualTo(lease.from()));
  }

  @Test
  void workerNumbersThatWereLeasedAYearAheadAreNotLostForAYear() {
    long yearMs = 365 * 86_400_000L;
    scenario.restart(yearMs);
    Map<Integer, Long> ends = new HashMap<>();
    for (int i = 0; i < 512; i++) {
      Response.Lease lease = scenario.ask(new Request.LeaseWorker(-1, 0)).as(Response.Lease.class);
      ends.put(lease.worker(), lease.until());
    }
    scenario.restart(-yearMs);
    Response.Lease lease = scenario.ask(new Request.LeaseWorker(-1, 0)).as(Response.Lease.class);
    assertThat(lease.from()).isGreaterThanOrEqualTo(ends.get(lease.worker()));
  }
}
