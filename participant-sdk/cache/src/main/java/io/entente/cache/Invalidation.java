package io.entente.cache;

import java.util.List;

/**
 * The marked keys of a local transaction that you end yourself, from {@link Cache#begin}. Tell it
 * how that has ended. If you cannot know, call neither method: a commit's message clears the marks,
 * and otherwise they expire.
 */
public final class Invalidation {
  private final WriteMarks marks;
  private final String xid;
  private final List<String> keys;

  Invalidation(WriteMarks marks, String xid, List<String> keys) {
    this.marks = marks;
    this.xid = xid;
    this.keys = keys;
  }

  /**
   * Clears the entries at once, ahead of the message.
   *
   * @throws InvalidationPendingException if the cache is strict, and Redis does not confirm it
   */
  public void committed() {
    marks.clearAfterCommit(xid, keys);
  }

  /** Takes the marks away, if Redis can be reached, so that the keys are cached again. */
  public void rolledBack() {
    marks.clearIfPossible(xid, keys);
  }
}
