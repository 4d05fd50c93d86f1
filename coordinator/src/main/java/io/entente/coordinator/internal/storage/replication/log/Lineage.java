package io.entente.coordinator.internal.storage.replication.log;

import org.jspecify.annotations.Nullable;

/**
 * Which history a member is in. Raft tells entries apart only by term and index, and members that
 * were put back to old copies of their directories give those to other entries. Component names are
 * the stored format.
 *
 * @param epoch the index at which its latest epoch began
 * @param nonce that epoch's, unless release 1.0 has applied its start
 * @param index how far it has applied the log
 */
public record Lineage(long epoch, @Nullable Long nonce, long index) {
  /** Two members that are both past both starts must be in one epoch. */
  public boolean contradicts(Lineage other) {
    return index >= other.epoch
        && other.index >= epoch
        && (epoch != other.epoch
            || (nonce != null && other.nonce != null && !nonce.equals(other.nonce)));
  }
}
