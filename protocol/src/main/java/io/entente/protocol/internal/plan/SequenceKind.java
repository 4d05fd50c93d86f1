package io.entente.protocol.internal.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;

/** What a sequence promises beside that its numbers increase. */
public enum SequenceKind {
  /** A number that was drawn and never used is a gap. */
  @JsonProperty("increasing")
  INCREASING,
  /** Each number belongs to a committed transaction or to a key. */
  @JsonProperty("gapless")
  GAPLESS;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
