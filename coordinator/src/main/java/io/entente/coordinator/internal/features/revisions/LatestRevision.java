package io.entente.coordinator.internal.features.revisions;

import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import org.jspecify.annotations.Nullable;

/** The latest version of a subject. */
@Fact.Tag(6)
public record LatestRevision(String subject, long version) implements Fact {
  public static final String PREFIX = "head/";

  @Override
  public String place() {
    return PREFIX + subject;
  }

  /** Null if the subject has no version. */
  public static @Nullable LatestRevision find(DurableState state, String subject) {
    return state.fact(PREFIX + subject, LatestRevision.class);
  }
}
