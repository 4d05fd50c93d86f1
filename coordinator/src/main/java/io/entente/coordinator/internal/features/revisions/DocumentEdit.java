package io.entente.coordinator.internal.features.revisions;

import io.entente.coordinator.internal.features.rules.RuleBook;
import io.entente.protocol.internal.Json;
import org.jspecify.annotations.Nullable;

/**
 * A new version of the rules or of an application's configuration, checked already.
 *
 * @param basedOn the version that its author had before them, or null to replace whatever is there
 * @param restores the version whose content it brings back
 * @param rules its content made ready, if the subject is the rules
 */
public record DocumentEdit(
    String subject,
    Json content,
    @Nullable Long basedOn,
    String by,
    String note,
    @Nullable Long restores,
    @Nullable RuleBook rules) {
  public boolean isStale(long latest) {
    return basedOn != null && basedOn != latest;
  }

  /** What the author of a stale edit is told. */
  public String staleness(long latest) {
    return "the edit is of version "
        + basedOn
        + ", but the latest is "
        + latest
        + "; get that one, and edit it";
  }

  /**
   * What came of an edit.
   *
   * @param version the latest now
   * @param changed whether the edit has made that version
   * @param refusal why it changed nothing, or null if that version has its content
   * @param noRoom whether it was refused for want of disk, and not for being stale
   */
  public record Result(long version, boolean changed, @Nullable String refusal, boolean noRoom) {
    public Result(long version, boolean changed, @Nullable String refusal) {
      this(version, changed, refusal, false);
    }
  }
}
