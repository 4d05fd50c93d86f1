package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.journal.Verifier;
import io.entente.coordinator.internal.query.LogSource;
import io.entente.coordinator.internal.query.Search;
import io.entente.coordinator.internal.query.Views;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A running coordinator's log, over its HTTP API. */
final class RemoteSource implements LogSource {
  private final Remote remote;

  RemoteSource(Remote remote) {
    this.remote = remote;
  }

  @Override
  public Views.TransactionPage list(Search search) {
    return remote.get(Remote.searching("/v1/transactions", search), Views.TransactionPage.class);
  }

  @Override
  public Views.TransactionView show(String xid) {
    return remote.get(Remote.transaction(xid), Views.TransactionView.class);
  }

  @Override
  public Views.RecordPage dump(@Nullable String after) {
    return remote.get("/v1/log?after=" + Objects.toString(after, ""), Views.RecordPage.class);
  }

  @Override
  public Verifier.Report verify() {
    // It takes as long as the log is.
    return remote.ask("GET", "/v1/log/verify", null, Verifier.Report.class, 0);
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
