package io.entente.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SimulationTest {
  @Test
  void everyPromiseHoldsAndEveryFaultAndRareStateIsReached() {
    Set<RareEvent> missed = EnumSet.allOf(RareEvent.class);
    for (long seed = 1; seed <= 500; seed++) {
      Simulation.Result result = Simulation.run(seed, null);
      if (result.failure() != null) {
        throw new AssertionError(Simulate.explain(seed));
      }
      missed.removeAll(result.counts().keySet());
    }
    assertThat(missed).isEmpty();
  }

  @Test
  void aSeedReplaysExactly() {
    List<String> first = new ArrayList<>();
    List<String> second = new ArrayList<>();
    assertThat(Simulation.run(7, first))
        .isEqualTo(Simulation.run(7, second))
        .isEqualTo(Simulation.run(7, null));
    assertThat(first).hasSizeGreaterThan(1000).isEqualTo(second);
  }
}
