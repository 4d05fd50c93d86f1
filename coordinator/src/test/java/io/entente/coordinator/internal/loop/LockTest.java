package io.entente.coordinator.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.Reason;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LockTest {
  private final LoopScenario scenario = new LoopScenario();

  @BeforeEach
  void serve() {
    scenario.serve(ResourceKind.UNDO, "db");
    scenario.announce(
        scenario.instance(), new Message.Announce("far", "db-2", ResourceKind.UNDO, null, 4));
  }

  private static Plan open(String xid) {
    return new Plan(
        xid, Mode.TCC, true, 0, Map.of(), List.of(), null, null, 0, null, null, List.of());
  }

  private LoopScenario.Reply lock(String xid, long waitMs, String... rows) {
    return scenario.ask(
        new Request.Lock(
            xid, 0, open(xid), "db", LoopScenario.STORE, List.of(rows), waitMs, false, null));
  }

  private LoopScenario.Reply lock(String xid, String... rows) {
    return lock(xid, 10_000, rows);
  }

  private static String obstacle(LoopScenario.Reply reply) {
    return reply.as(Response.LockState.class).obstacle();
  }

  private void write(String xid, String branch, String resource) {
    scenario.ask(
        new Request.AddBranch(
            xid,
            0,
            null,
            BranchPlan.of(branch, resource, Json.NULL, List.of()).runByCaller(),
            null,
            0));
    scenario.ask(new Request.Report(xid, 0, branch, Answer.done(null)));
  }

  private List<String> held() {
    List<String> all = new ArrayList<>();
    scenario.loop.locks(
        10,
        listing ->
            listing
                .locks()
                .forEach(lock -> all.add(lock.row() + " " + lock.xid() + " " + lock.waiters())));
    scenario.settle();
    return all;
  }

  @Test
  void aLockIsReentrantAndIsGivenOnlyOnceItIsDurable() {
    scenario.holdDisk();
    LoopScenario.Reply first = lock("x", "a", "a");
    LoopScenario.Reply again = lock("x", 0, "a", "b");
    assertThat(Stream.of(first, again)).allMatch(reply -> reply.response == null);
    scenario.releaseDisk();
    assertThat(Stream.of(first, again)).allMatch(reply -> obstacle(reply) == null);

    scenario.restart(0);
    assertThat(obstacle(lock("y", 0, "c", "b"))).isEqualTo("row b is locked by transaction \"x\"");
    assertThat(held()).containsExactly("a x []", "b x []");
  }

  @Test
  void aCommitPassesItsRowsOnAtTheDecisionAndInOrder() {
    lock("x", "a");
    write("x", "one", "db");
    LoopScenario.Reply impatient = lock("w", 50, "a");
    LoopScenario.Reply second = lock("y", "a", "b");
    LoopScenario.Reply third = lock("z", "a");
    scenario.pass(60);
    assertThat(obstacle(impatient)).contains("\"x\"");

    scenario.ask(new Request.Commit("x", 0, 0));
    assertThat(obstacle(second)).isNull();
    assertThat(third.response).isNull();
    assertThat(held()).containsExactly("a y [z]", "b y []");
    assertThat(lock("x", "c").refusal().code()).isEqualTo(ErrorCode.DECIDED);
  }

  @Test
  void aRollbackFreesEachStoreOnceItsBranchesAreRestoredLastFirst() {
    lock("x", "a");
    scenario.ask(new Request.Lock("x", 0, null, "far", "db-2", List.of("a"), 0, false, null));
    write("x", "one", "db");
    write("x", "far", "far");
    write("x", "two", "db");
    LoopScenario.Reply waiter = lock("y", "a");
    scenario.ask(new Request.Rollback("x", 0, "no", false, 0));

    scenario
        .expect("far", Phase.CANCEL)
        .answer(new Answer(Answer.Verdict.CONFLICT, Json.of("[1]"), "changed", 0));
    LoopScenario.Sent last = scenario.expect("two", Phase.CANCEL);
    scenario.expectNoCall();
    last.done();
    assertThat(waiter.response).isNull();
    scenario.expect("one", Phase.CANCEL).done();
    assertThat(obstacle(waiter)).isNull();

    scenario.restart(0);
    serve();
    assertThat(held()).containsExactly("a x []", "a y []");
    assertThat(scenario.act(OperatorAct.Type.KEEP, "x", "one", null).refusal())
        .isEqualTo(ErrorCode.CONFLICT);
    scenario.act(OperatorAct.Type.RESTORE, "x", "far", null);
    LoopScenario.Sent ruled = scenario.expect("far", Phase.CANCEL);
    assertThat(ruled.call.ruling()).isEqualTo(new Invocation.Ruling(true, Json.of("[1]")));
    ruled.done();
    assertThat(held()).containsExactly("a y []");
  }

  @Test
  void aTccBranchIsCancelledInItsTurnAmongTheUndosOfItsOwnStoreOnly() {
    scenario.serve(ResourceKind.TCC, "near");
    scenario.announce(
        scenario.instance(), new Message.Announce("pay", "db-3", ResourceKind.TCC, null, 4));
    lock("x", "a");
    write("x", "first", "near");
    write("x", "one", "db");
    write("x", "hold", "near");
    write("x", "charge", "pay");
    scenario.ask(new Request.Rollback("x", 0, "no", false, 0));

    scenario.expect("charge", Phase.CANCEL); // It never answers, and holds up nothing.
    LoopScenario.Sent hold = scenario.expect("hold", Phase.CANCEL);
    scenario.expectNoCall();
    hold.done();
    scenario.expect("one", Phase.CANCEL);
    scenario.expectNoCall();

    scenario.restart(0);
    serve();
    scenario.serve(ResourceKind.TCC, "near");
    LoopScenario.Sent one = scenario.expect("one", Phase.CANCEL);
    scenario.expectNoCall();
    one.done();
    assertThat(held()).isEmpty();
    scenario.expect("first", Phase.CANCEL);
  }

  @Test
  void theRequestThatClosesALongCycleIsRolledBackAtOnce() {
    int count = 2000;
    IntStream.range(0, count).forEach(i -> lock("x" + i, "r" + i));
    List<LoopScenario.Reply> waits =
        IntStream.range(0, count).mapToObj(i -> lock("x" + i, "r" + (i + 1) % count)).toList();

    assertThat(waits.get(count - 1).state().reason().code()).isEqualTo(Reason.Code.DEADLOCK);
    assertThat(obstacle(waits.get(count - 2))).isNull();
    assertThat(waits.subList(0, count - 2)).allMatch(reply -> reply.response == null);
  }

  @Test
  void aCycleThatAHandoverClosesIsFoundToo() {
    lock("x", "a");
    lock("z", "b");
    LoopScenario.Reply heir = lock("y", "a");
    LoopScenario.Reply behind = lock("z", "a");
    LoopScenario.Reply otherThread = lock("y", "b");
    scenario.ask(new Request.Commit("x", 0, 0));

    assertThat(obstacle(heir)).isNull();
    assertThat(otherThread.state().reason().code()).isEqualTo(Reason.Code.DEADLOCK);
    assertThat(obstacle(behind)).isNull();
  }

  @Test
  void aWrongRequestIsRefusedAndBeginsNothing() {
    scenario.serve("tcc");
    assertThat(
            scenario
                .ask(
                    new Request.Lock("x", 0, open("x"), "db", "db-2", List.of("a"), 0, false, null))
                .refusal()
                .code())
        .isEqualTo(ErrorCode.STORE_MISMATCH);
    assertThat(
            scenario
                .ask(
                    new Request.Lock(
                        "x", 0, open("x"), "tcc", LoopScenario.STORE, List.of("a"), 0, false, null))
                .refusal()
                .detail())
        .contains("a TCC resource");
    assertThat(lock("x", "r".repeat(201)).refusal().code()).isEqualTo(ErrorCode.INVALID);
    assertThat(
            lock(
                    "x",
                    IntStream.rangeClosed(0, 100_000).mapToObj(i -> "r" + i).toArray(String[]::new))
                .refusal()
                .code())
        .isEqualTo(ErrorCode.TOO_LARGE);
    assertThat(scenario.stored("x")).isNull();

    LoopScenario.Reply foreign = new LoopScenario.Reply();
    scenario.loop.request(
        new Request.Lock("x", 0, open("x"), "db", LoopScenario.STORE, List.of("a"), 0, false, null),
        new Principal("shop", Map.of(Principal.Role.CALLER, List.of("far"))),
        foreign);
    scenario.settle();
    assertThat(foreign.refusal().code()).isEqualTo(ErrorCode.FORBIDDEN);
  }

  @Test
  void aBranchThatComesWithItsLocksJoinsOnlyIfItGetsThem() {
    lock("x", "a");
    BranchPlan branch = BranchPlan.of("one", "db", Json.NULL, List.of()).runByCaller();
    Request request =
        new Request.Lock(
            "y", 0, open("y"), "db", LoopScenario.STORE, List.of("b", "a"), 0, false, branch);
    assertThat(obstacle(scenario.ask(request))).contains("row a");
    assertThat(scenario.stored("y").branches()).isEmpty();

    scenario.ask(new Request.Commit("x", 0, 0));
    lock("y", "a", "b");
    scenario.holdDisk();
    LoopScenario.Reply reply = scenario.ask(request);
    assertThat(reply.response).isNull();
    scenario.releaseDisk();
    assertThat(Stream.of(reply, scenario.ask(request))).allMatch(each -> obstacle(each) == null);
    assertThat(scenario.stored("y").branches()).hasSize(1);
  }
}
