package io.entente.coordinator.internal.features.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.monitor.AlertRule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AlertNotifierTest {
  private static final AlertNotifier.Settings TERMS =
      new AlertNotifier.Settings(10_000, 3_600_000, "http://console");

  private long now = 1_000_000;
  private AlertNotifier notifier = new AlertNotifier(TERMS, List.of(), now);
  private boolean reachable = true;
  private boolean leads = true;
  private Set<AlertRule> unsettled = Set.of();

  /** Lets time pass with these transactions stuck, and gives what the webhook has heard in it. */
  private List<String> heardIn(int seconds, String... stuck) {
    List<String> heard = new ArrayList<>();
    Alert alert = new Alert("stuck", "a", Instant.EPOCH, "stuck", List.of(stuck), "/#/");
    for (int i = 0; i < seconds; i++) {
      now += 1000;
      notifier.take(
          new AlertEvaluator.Evaluation(
              stuck.length == 0 ? Map.of() : Map.of(AlertRule.STUCK, alert), unsettled, leads),
          now);
      for (AlertNotice notice : reachable ? notifier.due() : List.<AlertNotice>of()) {
        heard.add(notice.status() + " " + notice.subjects());
        notifier.delivered(notice);
      }
    }
    return heard;
  }

  @Test
  void whatHappensWithinTheWaitIsOneNoticeAndItsEndAnother() {
    assertThat(heardIn(5, "x")).isEmpty();
    assertThat(heardIn(100, "x", "y")).containsExactly("firing [x, y]");
    assertThat(heardIn(5000)).containsExactly("resolved [x, y]");
    assertThat(notifier.owed()).isEmpty();
  }

  @Test
  void aFlickerEitherWayIsNotTold() {
    assertThat(heardIn(9, "x")).isEmpty();
    assertThat(heardIn(60)).isEmpty();
    heardIn(11, "x");
    assertThat(heardIn(9)).isEmpty();
    assertThat(heardIn(60, "x")).isEmpty();
  }

  @Test
  void newSubjectsAreToldSparinglyAndTheSameOnesOnlyAtTheRepeat() {
    heardIn(11, "x");
    assertThat(heardIn(10 * AlertNotifier.UPDATE_FACTOR - 1, "x", "y")).isEmpty();
    assertThat(heardIn(1, "x", "y")).containsExactly("firing [x, y]");
    assertThat(heardIn(3599, "y")).isEmpty();
    assertThat(heardIn(1, "y")).containsExactly("firing [y]");
  }

  @Test
  void aWebhookThatWasDownHearsOfTheLatestEpisodeInOrder() {
    reachable = false;
    for (String xid : List.of("x", "y", "z")) {
      heardIn(20, xid);
      heardIn(20);
    }
    reachable = true;
    assertThat(heardIn(60)).containsExactly("firing [z]", "resolved [z]");
  }

  @Test
  void aRestartOwesTheEndButSaysItOnlyOnceItCanTell() {
    heardIn(11, "x");
    notifier = new AlertNotifier(TERMS, notifier.owed(), now);
    unsettled = Set.of(AlertRule.STUCK);
    assertThat(heardIn(60)).isEmpty();
    unsettled = Set.of();
    assertThat(heardIn(60)).containsExactly("resolved [x]");
  }

  @Test
  void aRestartTellsAgainWhatItMayNotHaveDelivered() {
    reachable = false;
    heardIn(11, "x");
    notifier = new AlertNotifier(TERMS, notifier.owed(), now);
    reachable = true;
    assertThat(heardIn(60, "x")).containsExactly("firing [x]");
  }

  @Test
  void aNodeThatNoLongerLeadsDoesNotClaimThatItIsResolved() {
    heardIn(11, "x");
    leads = false;
    unsettled = Set.of(AlertRule.STUCK);
    assertThat(heardIn(60)).containsExactly("moved [x]");
  }
}
