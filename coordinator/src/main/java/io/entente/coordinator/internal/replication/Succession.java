package io.entente.coordinator.internal.replication;

/**
 * Which batch may come next. Raft may commit the batch of a leader that has since been replaced, or
 * elected again, and that batch must not follow what a later engine has recovered.
 *
 * @param epoch the engine that may write, or 0 before the first
 * @param number how many batches it has written
 */
public record Succession(long epoch, long number) {
  public boolean accepts(long itsEpoch, long itsNumber) {
    return itsEpoch == epoch && itsNumber == number + 1;
  }

  public Succession next() {
    return new Succession(epoch, number + 1);
  }
}
