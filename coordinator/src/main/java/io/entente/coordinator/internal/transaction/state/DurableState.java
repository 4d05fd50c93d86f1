package io.entente.coordinator.internal.transaction.state;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the engine may read of the journal. */
public interface DurableState {

  /** The transaction that holds this xid, or null. */
  @Nullable TransactionState find(String xid);

  /** Gives the transactions that have not finished, oldest first. */
  void forEachOpen(Consumer<TransactionState> action);

  /** The facts whose places start with the prefix, which must be of the type. */
  <T extends Fact> List<T> facts(String prefix, Class<T> type);

  @Nullable Fact fact(String place);

  /** The highest {@code began} ever recorded, or 0. */
  long lastBegan();
}
