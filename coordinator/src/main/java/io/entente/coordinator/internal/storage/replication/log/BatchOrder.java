package io.entente.coordinator.internal.storage.replication.log;

/**
 * Which batch may come next. Raft may commit the batch of a leader that has since been replaced, or
 * elected again, and that batch must not follow what a later engine has recovered.
 *
 * @param epoch the engine that may write, or 0 before the first
 * @param number how many batches it has written
 */
public record BatchOrder(long epoch, long number) {
  public boolean accepts(long itsEpoch, long itsNumber) {
    return itsEpoch == epoch && itsNumber == number + 1;
  }

  public BatchOrder next() {
    return new BatchOrder(epoch, number + 1);
  }
}
