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
    Guards guards,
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

  /**
   * What keeps an act from doing more than its operator has seen.
   *
   * @param sparesParked whether to leave alone the branches that an operator has parked
   * @param sparesHeld whether to refuse a held transaction, which may have been decided either way
   * @param seal for keep and restore, that of the conflict which the operator was shown
   */
  public record Guards(boolean sparesParked, boolean sparesHeld, @Nullable String seal) {
    public static final Guards NONE = new Guards(false, false, null);
    public static final Guards SPARE_PARKED = new Guards(true, false, null);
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
