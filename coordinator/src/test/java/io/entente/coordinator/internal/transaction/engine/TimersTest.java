package io.entente.coordinator.internal.transaction.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TimersTest {
  private record Pending(long due, int order) {}

  @Test
  void theyRunOnceByTimeAndThenByOrderUnlessCancelled() {
    Random random = new Random(7);
    Timers timers = new Timers();
    List<Timers.Timer> all = new ArrayList<>();
    List<Pending> pending = new ArrayList<>();
    List<Pending> ran = new ArrayList<>();
    for (long now = 0; now < 20_000; now += random.nextInt(4)) {
      for (int i = random.nextInt(4); i > 0; i--) {
        Pending timer = new Pending(now - 2 + random.nextInt(12), all.size());
        pending.add(timer);
        all.add(timers.at(timer.due, then -> ran.add(timer)));
      }
      if (!all.isEmpty()) {
        int order = Math.max(0, all.size() - 1 - random.nextInt(10));
        all.get(order).cancel();
        pending.removeIf(timer -> timer.order == order);
      }
      long time = now;
      List<Pending> due =
          pending.stream()
              .filter(timer -> timer.due <= time)
              .sorted(Comparator.comparingLong(Pending::due))
              .toList();
      pending.removeAll(due);
      timers.runDue(now);
      assertThat(ran).isEqualTo(due);
      ran.clear();
    }
  }

  @Test
  void anActionMaySetAndCancelOthersThatAreDue() {
    Timers timers = new Timers();
    List<String> ran = new ArrayList<>();
    Timers.Timer doomed = timers.at(6, now -> ran.add("doomed"));
    timers.at(7, now -> ran.add("last"));
    timers.at(
        5,
        now -> {
          doomed.cancel();
          timers.at(1, then -> ran.add("earlier"));
        });
    timers.runDue(7);
    assertThat(ran).containsExactly("earlier", "last");
  }
}
