package io.entente.protocol.internal.plan;

import com.fasterxml.jackson.annotation.JsonProperty;

/** What sets a branch apart from the ordinary ones of its mode. */
public enum BranchRole {
  /** A saga's step that cannot be undone, and whose answer is the decision. */
  @JsonProperty("pivot")
  PIVOT,
  @JsonProperty("afterCommit")
  AFTER_COMMIT,
  @JsonProperty("afterRollback")
  AFTER_ROLLBACK
}
