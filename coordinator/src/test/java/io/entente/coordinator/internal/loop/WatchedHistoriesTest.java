package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static io.entente.protocol.internal.plan.Phase.CONFIRM;
import static io.entente.protocol.internal.plan.Phase.TRY;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WatchedHistoriesTest {
  private static final List<String> NOT_SEEN = List.of("not seen");

  private final LoopScenario scenario = new LoopScenario();
  private final Plan plan = ((Request.Submit) tcc("x", branch("a"))).plan();

  @BeforeEach
  void serve() {
    scenario.serve("a");
  }

  /** Returns a list that gets the names of the events that are shown with the response. */
  private List<String> submit(long waitMs) {
    List<String> shown = new ArrayList<>();
    WatchedHistories.Watch watch = scenario.loop.histories().watch("x");
    scenario.loop.request(
        new Request.Submit(plan, null, waitMs),
        Principal.ANYONE,
        response -> shown.addAll(names(watch.end(response))));
    scenario.settle();
    return shown;
  }

  private static List<String> names(WatchedHistories.History history) {
    return history == null
        ? NOT_SEEN
        : history.entries().stream().map(each -> each.event().getClass().getSimpleName()).toList();
  }

  @Test
  void aFinishedTransactionIsShownWholeAfterTwoSyncs() {
    scenario.holdDisk();
    List<String> shown = submit(TestPlans.WAIT_MS);
    scenario.syncOnce();
    scenario.expect("a", TRY).done();
    scenario.syncOnce();
    assertThat(shown).isEmpty();
    scenario.expect("a", CONFIRM).done();
    assertThat(shown).containsExactly("Began", "Done", "CommitDecided", "Done", "Finished");
  }

  @Test
  void aDecisionThatIsNotDurableIsNotShown() {
    List<String> shown = submit(100);
    scenario.holdDisk();
    scenario.ask(tcc("other", branch("a"))); // Its batch keeps the disk busy.
    scenario.pass(100);
    scenario.expect("a", TRY).done();
    assertThat(shown).isEmpty();
    scenario.syncOnce();
    assertThat(shown).containsExactly("Began");
  }

  @Test
  void aRepeatedSubmissionIsLeftToTheJournal() {
    assertThat(submit(0)).containsExactly("Began");
    List<String> second = submit(TestPlans.WAIT_MS);
    List<String> third = submit(TestPlans.WAIT_MS);
    scenario.answerAllDone();
    assertThat(second).isEqualTo(NOT_SEEN);
    assertThat(third).isEqualTo(NOT_SEEN);
    assertThat(submit(0)).isEqualTo(NOT_SEEN);
  }

  @Test
  void aLargeHistoryIsLeftToTheJournal() {
    List<String> shown = submit(TestPlans.WAIT_MS);
    scenario.expect("a", TRY).answer(Answer.done(Json.of('"' + "r".repeat(100_000) + '"')));
    scenario.answerAllDone();
    assertThat(shown).isEqualTo(NOT_SEEN);
  }
}
