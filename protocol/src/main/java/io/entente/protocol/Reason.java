package io.entente.protocol;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * Why a transaction rolled back.
 *
 * @param code the kind of cause
 * @param branch the branch at fault, if one is
 * @param detail the cause in words; for {@link Code#REJECTED}, exactly what the participant said
 */
public record Reason(Code code, @Nullable String branch, String detail) {

  /** The kinds of cause. Later releases may add more, so give a {@code switch} a default. */
  public enum Code {
    /** A participant said no. */
    @JsonProperty("rejected")
    REJECTED,
    /** A branch failed in a way that another attempt would not mend. */
    @JsonProperty("failed")
    FAILED,
    /** The deadline passed before the decision. */
    @JsonProperty("timeout")
    TIMEOUT,
    /** The initiator, or a service that had joined, asked for the rollback. */
    @JsonProperty("requested")
    REQUESTED,
    /** It waited for a row's lock in a cycle, and gave way. A new transaction may succeed. */
    @JsonProperty("deadlock")
    DEADLOCK,
    /** A cause that only a newer coordinator knows. */
    @JsonEnumDefaultValue
    @JsonProperty("other")
    OTHER
  }

  @Override
  public String toString() {
    String cause = code == Code.REJECTED ? "rejected: " + detail : detail;
    return branch == null ? cause : "branch \"" + branch + "\": " + cause;
  }
}
