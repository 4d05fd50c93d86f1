package io.entente.coordinator.internal.dispatch;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes large calls to SDKs wait for memory. Their resources take turns, a call at a time, so that
 * one whose instances read slowly keeps no other waiting for long.
 */
public final class LargeCallScheduler {
  private final long smallBytes;

  private final LongPredicate hasRoom;

  /** The resources that wait, each with the size of its next call. */
  private final Map<CallTarget, Long> waiting = new LinkedHashMap<>();

  /** The one whose turn it is, until it has used that. */
  private @Nullable CallTarget called;

  public LargeCallScheduler(long smallBytes, LongPredicate hasRoom) {
    this.smallBytes = smallBytes;
    this.hasRoom = hasRoom;
  }

  /** After a no, the target is offered a turn through {@link #resume}. */
  boolean admits(CallTarget target, long bytes) {
    if (bytes <= smallBytes) {
      return true;
    } else if ((waiting.isEmpty() || target.equals(called)) && hasRoom.test(bytes)) {
      called = null;
      return true;
    }
    waiting.put(target, bytes);
    return false;
  }

  /** Gives each that waits one turn, for as long as there is room. */
  void resume(Consumer<CallTarget> drain) {
    for (int turns = waiting.size(); turns > 0; turns--) {
      Map.Entry<CallTarget, Long> first = waiting.entrySet().iterator().next();
      if (!hasRoom.test(first.getValue())) {
        return;
      }
      called = first.getKey();
      waiting.remove(called);
      drain.accept(called);
      called = null;
    }
  }
}
