package io.entente.coordinator.internal.storage.journal;

import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import java.util.List;
import java.util.Map;

/** The records that one sync makes durable. It has the latest fact of each place. */
public record RecordBatch(List<JournalEntry> entries, Map<String, Fact> facts) {}
