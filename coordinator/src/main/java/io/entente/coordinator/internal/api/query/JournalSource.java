package io.entente.coordinator.internal.api.query;

import io.entente.coordinator.internal.storage.journal.JournalVerifier;
import org.jspecify.annotations.Nullable;

/** A log that can be asked: a store in this process, or a server over HTTP. */
public interface JournalSource {
  Views.TransactionPage list(TransactionSearch search);

  /** Refuses with {@code NOT_FOUND} if there is no such transaction. */
  Views.TransactionView show(String xid);

  Views.RecordPage dump(@Nullable String after);

  JournalVerifier.Report verify();

  Views.Participants participants();

  Views.Sequences sequences();
}
