package io.entente.coordinator.internal.storage.journal;

import io.entente.coordinator.internal.transaction.state.Fact;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The id by which barrier stores know their coordinator. It lasts exactly as long as the log. */
public final class CoordinatorId {
  private CoordinatorId() {}

  /** Null until an engine has run on the log. */
  public static @Nullable String read(RocksStore store) {
    return new JournalReader(store).fact(Fact.IDENTITY) instanceof Fact.Identity stored
        ? stored.id()
        : null;
  }

  /**
   * Reads the id, or gives the log one and waits until that is durable. Call it before an engine
   * starts to write through the sink.
   */
  public static String readOrCreate(RocksStore store, WriteSink sink) {
    String stored = read(store);
    if (stored != null) {
      return stored;
    }
    Fact.Identity created = new Fact.Identity(UUID.randomUUID().toString());
    RocksJournal.write(store, sink, created);
    return created.id();
  }
}
