package io.entente.coordinator.internal.api.query;

import io.entente.coordinator.internal.storage.journal.StoredTransaction;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One page of a search, which ends when it is full or has spent its budget. */
final class SearchPage {
  /** A transaction that is passed over costs one, as does a decoded event. */
  private static final int BUDGET = 15_000;

  private static final int BYTES_FOR_ONE = 4096;

  private final TransactionSearch search;
  private final Predicate<TransactionState> filter;
  private final Consumer<TransactionState> found;
  private int count;
  private long spent;
  private long last;
  private @Nullable String next;

  SearchPage(
      TransactionSearch search,
      Predicate<TransactionState> filter,
      Consumer<TransactionState> found) {
    this.filter = filter;
    this.found = found;
    this.search = search;
  }

  /** Returns whether the page goes on. */
  boolean visit(StoredTransaction records) {

    if (count == search.limit() || spent >= BUDGET) {
      next = Long.toString(last);
      return false;
    }
    last = records.began();
    spent += 1 + records.bytes() / BYTES_FOR_ONE;
    if (search.mayMatch(records)) {
      List<JournalEntry> entries = records.decode();
      spent += entries.size();
      TransactionState transaction = TransactionState.replay(entries);
      if (search.matches(transaction) && filter.test(transaction)) {
        count++;
        found.accept(transaction);
      }
    }
    return true;
  }

  /** The cursor of the next page, if there may be one. */
  @Nullable String next() {
    return next;
  }
}
