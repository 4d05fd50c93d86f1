package io.entente.protocol.internal.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;

/** A call to a branch: its forward call, or one that settles what that call did. */
public enum Phase {
  @JsonProperty("try")
  TRY("Try"),
  @JsonProperty("confirm")
  CONFIRM("Confirm"),
  @JsonProperty("cancel")
  CANCEL("Cancel"),
  @JsonProperty("action")
  ACTION("Action"),
  @JsonProperty("compensate")
  COMPENSATE("Compensation"),
  /** Asks a message's sender whether its local transaction has committed, and fences it if not. */
  @JsonProperty("check")
  CHECK("Check");

  private final String title;

  Phase(String title) {
    this.title = title;
  }

  /** Whether it is a branch's first call, which gives its result. */
  public boolean isForward() {
    return this == TRY || this == ACTION || this == CHECK;
  }

  /** Its name in the HTTP API. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean isUndo() {
    return this == CANCEL || this == COMPENSATE;
  }

  @Override
  public String toString() {
    return title;
  }
}
