package io.entente.coordinator.internal.storage.journal;

/** Where changes become durable: on a single node's disk, or on a majority of a cluster's. */
public interface WriteSink {
  /** Returns once they are durable and the store shows them. After a throw, neither is known. */
  void write(StoreWrite changes);
}
