package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.journal.Store;
import io.entente.coordinator.internal.query.LogSource;
import io.entente.coordinator.internal.query.Queries;
import io.entente.protocol.internal.RefusedException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What every command has: its variables, its output, and the ways to a coordinator's log. */
abstract class Subcommand {
  final Map<String, String> environment;
  final Terminal terminal;

  Subcommand(Map<String, String> environment, Terminal terminal) {
    this.environment = environment;
    this.terminal = terminal;
  }

  final Remote remote(Credentials flags) {
    return new Remote(flags, environment);
  }

  /** Works on the server or the directory that the flags name. */
  final void read(SourceOptions options, Consumer<LogSource> work) {
    if (options.data != null && options.server != null) {
      throw RefusedException.invalid("give --server or --data, not both");
    }
    if (options.data == null) {
      work.accept(new RemoteSource(remote(options)));
    } else {
      try (Store store = Store.openToRead(options.data)) {
        work.accept(new Queries(store, store::catchUp, List::of));
      }
    }
  }
}
