package io.entente.coordinator.internal.features.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.loop.LoopScenario;
import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.JobNames;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobTest {
  private static final long HOUR_MS = 3_600_000;
  private static final long YEAR_MS = 365 * 24 * HOUR_MS;
  private static final String ONE_TASK = "'plan': {'branches': [{'name': 'a', 'resource': 'r'}]}";

  private final LoopScenario scenario = new LoopScenario();
  private final long start = scenario.now();
  private Instance worker = scenario.serve(ResourceKind.ACTION, "r");

  private <T> T order(LoopStateMachine.Command<JobMachine, T> order) {
    List<Supplier<T>> results = new ArrayList<>();
    scenario.loop.command(JobMachine.class, order, results::add);
    scenario.settle();
    return results.get(0).get();
  }

  private JobViews.Job save(String fields) {
    JobDefinition job =
        JobDefinition.read(
            "j", new DocumentCodec(), Json.of(("{" + fields + "}").replace('\'', '"')));
    return order((jobs, now) -> jobs.save(job, null, false, Principal.ANYONE, "ops", now));
  }

  private JobViews.Job job() {
    return order((jobs, now) -> jobs.show("j", Principal.ANYONE));
  }

  private String startByHand(Long dueAt) {
    return order((jobs, now) -> jobs.startRun("j", dueAt, Principal.ANYONE, now));
  }

  private JobViews.Run run(String xid) {
    return order((jobs, now) -> jobs.run(xid, Principal.ANYONE));
  }

  private void restart(long clockStepMs) {
    scenario.restart(clockStepMs);
    worker = scenario.serve(ResourceKind.ACTION, "r");
  }

  /** Lets time pass with every task done at once, and returns the runs' due times in seconds. */
  private List<Long> work(long millis) {
    List<Long> due = new ArrayList<>();
    for (long left = millis; left > 0; left -= 10) {
      scenario.pass(10);
      scenario.calls.forEach(
          sent -> due.add((JobNames.dueAt(sent.call.xid()).toEpochMilli() - start) / 1000));
      scenario.answerAllDone();
    }
    return due;
  }

  @Test
  void eachDueTimeStartsOneRunLabelledWithItsJob() {
    save("'every': '2s', " + ONE_TASK);
    assertThat(work(6100)).containsExactly(2L, 4L, 6L);
    assertThat(scenario.stored("job:j:2027-01-15T08:00:02.000Z").plan().labels())
        .isEqualTo(Map.of("job", "j"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCrashAtTheStartOfARunNeitherLosesItNorDoublesIt(boolean synced) {
    save("'every': '2s', " + ONE_TASK);
    scenario.holdDisk();
    scenario.pass(2000);
    if (synced) {
      scenario.journal.sync();
    }
    scenario.restart(0);
    scenario.releaseDisk();
    scenario.serve(ResourceKind.ACTION, "r");
    assertThat(work(2100)).containsExactly(2L, 4L);
  }

  @Test
  void aClockThatIsSetBackRepeatsNothingEvenThroughADeletion() {
    save("'every': '2s', " + ONE_TASK);
    work(4100);
    restart(-4000);
    order((jobs, now) -> jobs.delete("j", Principal.ANYONE, "ops", now));
    assertThat(save("'every': '1s', " + ONE_TASK).version()).isEqualTo(2);
    assertThat(work(5000)).containsExactly(5L);
  }

  @Test
  void missedTimesRunInOrderUpToAHundred() {
    save("'every': '1m', " + ONE_TASK);
    restart(3 * HOUR_MS);
    assertThat(work(10_000))
        .isEqualTo(LongStream.rangeClosed(81, 180).mapToObj(minute -> 60 * minute).toList());
    assertThat(job().skippedAt()).isEqualTo(Instant.ofEpochMilli(start + 80 * 60_000));
  }

  @Test
  void orOnlyTheLatestOfThem() {
    save("'every': '1m', 'missed': 'latest', " + ONE_TASK);
    restart(HOUR_MS + 5000);
    assertThat(work(1000)).containsExactly(3600L);
  }

  @ParameterizedTest
  @CsvSource({"wait,0,2 3 4", "skip,0,4", "allow,2,4"})
  void timesThatFallDueDuringARunFollowTheOverlap(String overlap, int beside, String later) {
    save("'every': '1s', 'overlap': '" + overlap + "', " + ONE_TASK);
    scenario.pass(1500);
    restart(0);
    scenario.pass(2000);
    assertThat(scenario.calls).hasSize(1 + beside);
    assertThat(job().holdUp() != null).isEqualTo(overlap.equals("wait"));
    scenario.answerAllDone();
    assertThat(work(600)).map(String::valueOf).containsExactly(later.split(" "));
  }

  @Test
  void aPauseLeavesItsTimesOutButAnEditOfThePlanDoesNot() {
    save("'every': '1s', " + ONE_TASK);
    order((jobs, now) -> jobs.pause("j", true, Principal.ANYONE, now));
    restart(0);
    assertThat(work(2500)).isEmpty();
    order((jobs, now) -> jobs.pause("j", false, Principal.ANYONE, now));
    scenario.pass(2000);
    save("'every': '1s', " + ONE_TASK.replace("'a'", "'b'"));
    assertThat(work(400)).containsExactly(3L, 4L);
  }

  @Test
  void aRunThatCannotBeginWaitsAndSaysWhy() {
    save("'every': '10s', " + ONE_TASK);
    scenario.obstacle = new Response.Refusal(ErrorCode.OVERLOADED, "the disk is full");
    assertThat(work(12_000)).isEmpty();
    assertThat(job().holdUp()).isEqualTo("the disk is full");
    scenario.obstacle = null;
    assertThat(work(1100)).containsExactly(10L);
  }

  @Test
  void aTimeThatWasRunByHandIsNotRunAgain() {
    save("'every': '2s', " + ONE_TASK);
    String xid = startByHand(start + 2000);
    assertThat(startByHand(start + 2000)).isEqualTo(xid);
    assertThatThrownBy(() -> startByHand(null)).hasMessageContaining(xid + " has not finished");
    scenario.answerAllDone();
    assertThat(work(4100)).containsExactly(4L);
  }

  @Test
  void aFailedTaskShowsItsErrorAndRunsAgainAlone() {
    save(
        "'plan': {'branches': [{'name': 'a', 'resource': 'r'}, {'name': 'b', 'resource': 'r'},"
            + " {'name': 'c', 'resource': 'r', 'after': ['a', 'b']}]}");
    String xid = startByHand(null);
    scenario.expect("a", Phase.ACTION).done();
    for (int attempt = 0; attempt < 5; attempt++) {
      scenario.only().fail("boom");
      scenario.pass(1000L << attempt);
    }
    assertThat(run(xid).state()).isEqualTo(JobViews.RunState.FAILED);
    assertThat(run(xid).tasks())
        .map(task -> task.state() + " " + task.error())
        .containsExactly("done null", "failed boom", "waiting null");
    scenario.act(OperatorAct.Type.RETRY, xid);
    scenario.expect("b", Phase.ACTION).done();
    scenario.only().done();
    assertThat(run(xid).state()).isEqualTo(JobViews.RunState.DONE);
  }

  @Test
  void progressKeepsALongTaskAliveAndSilenceMovesIt() {
    save("'plan': {'branches': [{'name': 'a', 'resource': 'r', 'callTimeout': '30s'}]}");
    String xid = startByHand(null);
    LoopScenario.Sent task = scenario.only();
    Instance other = scenario.serve(ResourceKind.ACTION, "r");
    for (int i = 1; i <= 10; i++) {
      scenario.pass(20_000);
      scenario.loop.progressed(
          worker, new Message.Progress(task.call.began(), "a", Phase.ACTION, i / 20.0));
    }
    scenario.expectNoCall();
    assertThat(run(xid).tasks().get(0).progress()).isEqualTo(0.5);
    assertThat(scenario.loop.vitals().stuck()).isEmpty();
    assertThat(scenario.loop.vitals().oldest()).isEmpty();

    scenario.pass(20_000);
    scenario.loop.progressed(other, new Message.Progress(task.call.began(), "a", Phase.ACTION, 1));
    scenario.pass(11_000);
    assertThat(scenario.only().instance).isSameAs(other);
  }

  @Test
  void aRunThatNoInstanceServesIsStuck() {
    scenario.disconnect(worker);
    save(ONE_TASK);
    String xid = startByHand(null);
    scenario.pass(120_000);
    assertThat(scenario.loop.vitals().stuck()).containsExactly(xid);
  }

  @Test
  void partsGoWhereAThreadIsFreeAndMoveWhenAnInstanceDies() {
    Instance slow = scenario.instance();
    Instance fast = scenario.instance();
    Stream.of(slow, fast)
        .forEach(
            each ->
                scenario.announce(
                    each,
                    new Message.Announce(
                        "p", LoopScenario.STORE, ResourceKind.ACTION, null, 4, 1)));
    save(
        "'plan': {'branches': [{'name': 'a', 'resource': 'p', 'split': 6}, {'name': 'b',"
            + " 'resource': 'r', 'after': ['a']}]}");
    String xid = startByHand(null);
    scenario.expect("a:keys", Phase.ACTION).done();
    for (int part = 0; part < 5; part++) {
      assertThat(scenario.calls).hasSize(2);
      LoopScenario.Sent sent =
          scenario.calls.stream().filter(each -> each.instance == fast).findAny().orElseThrow();
      scenario.calls.remove(sent);
      sent.done();
    }
    JobViews.Task task = run(xid).tasks().get(0);
    assertThat(List.of(task.partsDone(), task.parts(), task.instances()))
        .containsExactly(5, 6, List.of(slow.id()));
    scenario.disconnect(slow);
    scenario.pass(1000);
    scenario.only().done();
    assertThat(scenario.only().call.results()).hasSize(6);
    assertThat(run(xid).tasks().get(1).after()).containsExactly("a");
  }

  @Test
  void aTimeThatWasWaitingKeepsItsRunThroughAPauseAndAnEditThatMovesNothing() {
    save("'every': '1s', " + ONE_TASK);
    scenario.pass(2500);
    order((jobs, now) -> jobs.pause("j", true, Principal.ANYONE, now));
    scenario.pass(2000);
    save("'every': 'PT1S', 'zone': 'UTC', " + ONE_TASK);
    order((jobs, now) -> jobs.pause("j", false, Principal.ANYONE, now));
    assertThat(work(600)).containsExactly(1L, 2L, 5L);
  }

  @Test
  void anEditOfTheTimesRecordsThoseThatItGivesUp() {
    save("'every': '1s', " + ONE_TASK);
    scenario.pass(3500);
    assertThat(save("'every': '1h', " + ONE_TASK).skippedAt())
        .isEqualTo(Instant.ofEpochMilli(start + 3000));
  }

  @Test
  void overlappingRunsAreBounded() {
    scenario.disconnect(worker);
    save("'every': '100ms', 'overlap': 'allow', " + ONE_TASK);
    scenario.pass(5000);
    assertThat(scenario.loop.load().open()).isEqualTo(10);
  }

  @Test
  void aJobThatSkipsOverlapsMakesUpTheLatestTime() {
    save("'every': '1m', 'overlap': 'skip', " + ONE_TASK);
    restart(HOUR_MS + 5000);
    assertThat(work(1000)).containsExactly(3600L);
  }

  @Test
  void aRunIsNotStartedAheadOfItsTime() {
    save(ONE_TASK);
    assertThatThrownBy(() -> startByHand(start + HOUR_MS))
        .hasMessageContaining("before its due time");
  }

  @Test
  void aRestartDoesNotMakeALongRunStuck() {
    save(ONE_TASK);
    startByHand(null);
    scenario.pass(90_000);
    scenario.restart(0);
    scenario.pass(1000);
    scenario.serve(ResourceKind.ACTION, "r");
    scenario.pass(90_000);
    assertThat(scenario.loop.vitals().stuck()).isEmpty();
  }

  @Test
  void aPlanThatWouldSwellIsRefusedBeforeItDoes() {
    String tasks =
        IntStream.range(0, 200)
            .mapToObj(i -> "{'name': 't%d', 'resource': 'r', 'after': ['a']}".formatted(i))
            .collect(Collectors.joining(","));
    assertThatThrownBy(
            () ->
                save(
                    "'plan': {'branches': [{'name': 'a', 'resource': 'r', 'split': 700}, "
                        + tasks
                        + "]}"))
        .hasMessageContaining("after 140000 parts");
  }

  @Test
  void afterAStartAYearAheadItGoesOnAtItsTimesAndRepeatsNoRun() {
    save("'every': '2s', 'missed': 'latest', " + ONE_TASK);
    assertThat(work(2100)).containsExactly(2L);
    restart(YEAR_MS);
    long year = YEAR_MS / 1000;
    assertThat(work(2000)).containsExactly(year + 2, year + 4);
    restart(-YEAR_MS);
    assertThat(work(4000)).containsExactly(6L, 8L);
    restart(YEAR_MS - 8000);
    assertThat(job().nextAt()).isEqualTo(Instant.ofEpochMilli(start + 10_000));
    scenario.journal.expireAll();
    assertThat(work(8000)).containsExactly(year, year + 6, year + 8);
  }

  @Test
  void aJobThatWasMadeOrResumedUnderAWrongClockRunsOnceThatIsRight() {
    restart(YEAR_MS);
    save("'every': '2s', " + ONE_TASK);
    order((jobs, now) -> jobs.pause("j", true, Principal.ANYONE, now));
    order((jobs, now) -> jobs.pause("j", false, Principal.ANYONE, now));
    restart(-YEAR_MS);
    assertThat(work(4100)).containsExactly(2L, 4L);
  }

  @Test
  void aStartAYearBehindLeavesNoTimesToCatchUpOn() {
    save("'every': '2s', " + ONE_TASK);
    work(2100);
    restart(-YEAR_MS);
    work(2000);
    restart(YEAR_MS);
    assertThat(work(2000)).containsExactly(4L, 6L);
  }

  @Test
  void aTaskThatWasGivenUpDoesNotReadAsDone() {
    save(ONE_TASK);
    String xid = startByHand(null);
    scenario.only().fail("broken");
    scenario.act(OperatorAct.Type.PARK, xid, "a", null);
    scenario.act(OperatorAct.Type.RESOLVE, xid, "a", null);
    assertThat(run(xid).tasks())
        .extracting(JobViews.Task::state, JobViews.Task::progress, JobViews.Task::error)
        .containsExactly(tuple(JobViews.TaskState.RESOLVED, 0.0, "broken"));
  }
}
