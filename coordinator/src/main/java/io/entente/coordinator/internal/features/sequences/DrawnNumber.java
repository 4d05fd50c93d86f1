package io.entente.coordinator.internal.features.sequences;

import io.entente.coordinator.internal.transaction.state.Fact;

/** The number that a key has drawn. It is kept for ever. */
@Fact.Tag(3)
public record DrawnNumber(String sequence, String key, long value) implements Fact {
  static final String PREFIX = "draw/";

  public static String place(String sequence, String key) {
    return PREFIX + sequence + "/" + key;
  }

  @Override
  public String place() {
    return place(sequence, key);
  }
}
