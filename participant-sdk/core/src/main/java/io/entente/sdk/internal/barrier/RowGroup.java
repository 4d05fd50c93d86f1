package io.entente.sdk.internal.barrier;

import io.entente.protocol.internal.message.Answer;
import java.util.List;

/** The rows of several calls in one phase, inside one local transaction. */
public interface RowGroup {
  /**
   * Locks them all, and says whether each is as a call usually finds it: missing for a Try or an
   * action, and otherwise TRIED with the result that the call has.
   */
  boolean lock() throws Exception;

  /** What the handlers join the local transaction through. */
  Object local();

  /** Throws {@link UngroupableException} if a handler has tried what a group cannot allow. */
  default void requireGroupable() {}

  /** The mark below which rows may have been purged, no older than the lock. */
  long horizon() throws Exception;

  /** Stores that each call is done. It fails if the store has rolled the transaction back. */
  void store(List<Answer> answers) throws Exception;

  void commit() throws Exception;
}
