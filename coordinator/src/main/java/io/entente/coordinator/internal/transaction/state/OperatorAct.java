package io.entente.coordinator.internal.transaction.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.entente.protocol.ErrorCode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What an operator asks for.
 *
 * @param branch for the acts that take one, the branch; null means every one that the act can apply
 *     to
 * @param resource with no branch named, narrows those to the ones on this resource
 * @param outcome for resolve, how the work that a person did has ended
 * @param sparesParked whether to leave alone the branches that an operator has parked, as an act by
 *     filter does
 * @param dryRun whether only to say what would happen
 */
public record OperatorAct(
    Type type,
    String xid,
    @Nullable String branch,
    @Nullable String resource,
    @Nullable Outcome outcome,
    Principal who,
    String by,
    String note,
    boolean sparesParked,
    boolean dryRun) {
  /** The acts. The names in lower case are the routes, the commands and the stored format. */
  public enum Type {
    @JsonProperty("retry")
    RETRY,
    @JsonProperty("rollback")
    ROLLBACK,
    @JsonProperty("commit")
    COMMIT,
    @JsonProperty("park")
    PARK,
    @JsonProperty("resolve")
    RESOLVE,
    @JsonProperty("keep")
    KEEP,
    @JsonProperty("restore")
    RESTORE;

    /** Whether it applies to single branches, and not to a whole transaction. */
    public boolean takesBranch() {
      return this == PARK || needsNote();
    }

    /** Whether it takes a person's word for what the data should be. */
    public boolean needsNote() {
      return this == RESOLVE || this == KEEP || this == RESTORE;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How a resolved branch ended. */
  public enum Outcome {
    DONE,
    REJECTED
  }

  /**
   * What came of an act.
   *
   * @param refusal why it changed nothing, or null if it was accepted
   * @param unanswered whether a call to one of its branches has had no answer, and may yet take
   *     effect
   */
  public record Result(
      String xid, @Nullable ErrorCode refusal, String detail, boolean unanswered) {}
}
