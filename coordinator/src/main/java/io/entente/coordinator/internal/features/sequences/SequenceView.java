package io.entente.coordinator.internal.features.sequences;

import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.plan.SequenceKind;
import java.util.List;

/**
 * A sequence. Component names, here and below, are the fields of the HTTP API.
 *
 * @param held whether it came from a backup, and waits for an operator
 */
@ApiSchema("Sequence")
public record SequenceView(String name, SequenceKind kind, long start, long next, boolean held) {
  /** The sequences, by name. */
  public record All(List<SequenceView> sequences) {}

  static SequenceView of(StoredSequence stored) {
    return new SequenceView(
        stored.name(), stored.kind(), stored.start(), stored.next(), stored.held());
  }

  /** Those that the principal may see. */
  static All all(DurableState journal, Principal who) {
    return new All(
        journal.facts(StoredSequence.PREFIX, StoredSequence.class).stream()
            .filter(each -> who.covers(Principal.Role.VIEWER, each.name()))
            .map(SequenceView::of)
            .toList());
  }
}
