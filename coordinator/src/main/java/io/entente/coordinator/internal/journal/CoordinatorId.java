package io.entente.coordinator.internal.journal;

import io.entente.coordinator.internal.engine.Fact;
import java.util.UUID;

/** The id by which barrier stores know their coordinator. It lasts exactly as long as the log. */
public final class CoordinatorId {
  private CoordinatorId() {}

  /**
   * Reads the id, or gives the log one and waits until that is durable. Call it before an engine
   * starts to write through the sink.
   */
  public static String readOrCreate(Store store, Sink sink) {
    if (new LogReader(store).fact(Fact.IDENTITY) instanceof Fact.Identity stored) {
      return stored.id();
    }
    Fact.Identity created = new Fact.Identity(UUID.randomUUID().toString());
    RocksJournal.write(store, sink, created);
    return created.id();
  }
}
