package io.entente.coordinator.internal.journal;

/** Where changes become durable: on a single node's disk, or on a majority of a cluster's. */
public interface Sink {
  /** Returns once they are durable and the store shows them. After a throw, neither is known. */
  void write(Changes changes);
}
