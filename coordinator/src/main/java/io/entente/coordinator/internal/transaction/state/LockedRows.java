package io.entente.coordinator.internal.transaction.state;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rows that one transaction has locked, by barrier store. */
public final class LockedRows {
  private final Map<String, List<String>> rows = new LinkedHashMap<>(2);
  private int count;

  /** Returns the weight that it adds. */
  long add(Event.Locked locked) {
    rows.computeIfAbsent(locked.store(), store -> new ArrayList<>()).addAll(locked.rows());
    count += locked.rows().size();
    return locked.rows().stream().mapToLong(SizeEstimator::ofLock).sum();
  }

  public int count() {
    return count;
  }

  public Map<String, List<String>> byStore() {
    return rows;
  }

  /** A commit frees every row, and a rollback those of each store that it has restored. */
  public static boolean areNeeded(TransactionState transaction, String store) {
    return !transaction.status().isDecided()
        || transaction.branches().stream()
            .anyMatch(
                branch ->
                    store.equals(branch.store()) && branch.status() == BranchStatus.CANCELLING);
  }
}
