package io.entente.coordinator.internal.features.sequences;

import io.entente.coordinator.internal.transaction.state.Fact;

/** The timestamps below {@code until} have been given out for a Snowflake worker number. */
@Fact.Tag(4)
public record WorkerMark(int number, long until) implements Fact {
  static final String PREFIX = "worker/";

  @Override
  public String place() {
    return PREFIX + number;
  }
}
