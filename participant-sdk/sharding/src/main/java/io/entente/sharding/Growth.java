package io.entente.sharding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;

/** How the switch of a growth went. An attempt that only completes another's reports zeros. */
public final class Growth {
  // As JSON, this is the result of the job's switch task, whatever the user's mapper.
  @JsonProperty("rows")
  private final long rows;

  @JsonProperty("caughtUp")
  private final long caughtUp;

  @JsonProperty("pauseMillis")
  private final long pauseMillis;

  @JsonCreator
  Growth(
      @JsonProperty("rows") long rows,
      @JsonProperty("caughtUp") long caughtUp,
      @JsonProperty("pauseMillis") long pauseMillis) {
    this.rows = rows;
    this.caughtUp = caughtUp;
    this.pauseMillis = pauseMillis;
  }

  /** How many rows have moved, each read as equal in both places. */
  public long rows() {
    return rows;
  }

  /** How many of them had changed since the copy. */
  public long caughtUp() {
    return caughtUp;
  }

  /** For how long this attempt kept the databases closed to writes. */
  public Duration pause() {
    return Duration.ofMillis(pauseMillis);
  }

  @Override
  public String toString() {
    return rows
        + " rows moved, "
        + caughtUp
        + " caught up, writes paused for "
        + pauseMillis
        + "ms";
  }
}
