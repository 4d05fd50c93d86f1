package io.entente.coordinator.internal.storage.journal;

import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import java.util.List;
import java.util.Map;

/** What the owner of some facts adds to a restore and to a verification. */
public interface FactRules {
  /** The facts to write into a restored journal, since more may have happened after its backup. */
  default List<Fact> afterRestore(DurableState backup, long now) {
    return List.of();
  }

  /**
   * Returns the problems in its facts. It is asked last, since a live journal moves on meanwhile.
   *
   * @param highestNumbers by name, the highest number that a stored commit has drawn
   */
  default List<String> verify(JournalReader journal, Map<String, Long> highestNumbers) {
    return List.of();
  }
}
