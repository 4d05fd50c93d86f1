package io.entente.coordinator.internal.api.cli;

import io.entente.coordinator.internal.api.query.JournalSource;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.coordinator.internal.storage.journal.JournalVerifier;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A running coordinator's log, over its HTTP API. */
final class RemoteJournal implements JournalSource {
  private final ApiClient remote;

  RemoteJournal(ApiClient remote) {
    this.remote = remote;
  }

  @Override
  public Views.TransactionPage list(TransactionSearch search) {
    return remote.get(ApiClient.searching("/v1/transactions", search), Views.TransactionPage.class);
  }

  @Override
  public Views.TransactionView show(String xid) {
    return remote.get(ApiClient.transaction(xid), Views.TransactionView.class);
  }

  @Override
  public Views.RecordPage dump(@Nullable String after) {
    return remote.get("/v1/log?after=" + Objects.toString(after, ""), Views.RecordPage.class);
  }

  @Override
  public JournalVerifier.Report verify() {
    // It takes as long as the log is.
    return remote.ask("GET", "/v1/log/verify", null, JournalVerifier.Report.class, 0);
  }

  @Override
  public Views.Participants participants() {
    return remote.get("/v1/participants", Views.Participants.class);
  }

  @Override
  public Views.Sequences sequences() {
    return remote.get("/v1/sequences", Views.Sequences.class);
  }
}
