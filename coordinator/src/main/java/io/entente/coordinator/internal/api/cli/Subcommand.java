package io.entente.coordinator.internal.api.cli;

import io.entente.coordinator.internal.api.query.JournalQueries;
import io.entente.coordinator.internal.api.query.JournalSource;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.protocol.internal.RefusedException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What every command has: its variables, its output, and the ways to a coordinator's log. */
public abstract class Subcommand {
  public final Map<String, String> environment;
  public final Terminal terminal;

  public Subcommand(Map<String, String> environment, Terminal terminal) {
    this.environment = environment;
    this.terminal = terminal;
  }

  public final ApiClient remote(ConnectionOptions flags) {
    return new ApiClient(flags, environment);
  }

  /** Works on the server or the directory that the flags name. */
  public final void read(SourceOptions options, Consumer<JournalSource> work) {
    if (options.data != null && options.server != null) {
      throw RefusedException.invalid("give --server or --data, not both");
    }
    if (options.data == null) {
      work.accept(new RemoteJournal(remote(options)));
    } else {
      try (RocksStore store = RocksStore.openToRead(options.data)) {
        work.accept(new JournalQueries(store, store::catchUp, List::of));
      }
    }
  }
}
