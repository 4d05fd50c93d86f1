package io.entente.coordinator.internal.features.sequences;

import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.internal.plan.SequenceKind;

/**
 * A sequence.
 *
 * @param held whether it came from a backup, so that numbers from {@code next} on may be in use
 */
@Fact.Tag(2)
public record StoredSequence(String name, SequenceKind kind, long start, long next, boolean held)
    implements Fact {
  public static final String PREFIX = "sequence/";

  @Override
  public String place() {
    return PREFIX + name;
  }

  public StoredSequence at(long value, boolean hold) {
    return new StoredSequence(name, kind, start, value, hold);
  }
}
