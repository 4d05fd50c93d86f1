package io.entente.coordinator.internal.api.rpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.memory.MemoryPool;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.wire.Wire;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Lets connections read large frames, in the order in which they ask, as memory allows. A frame may
 * be a participant's answer, so it waits and is never refused.
 */
final class FrameAdmission {
  /** A frame is held by the socket's buffer, as bytes, and as a message. */
  private static final int COPIES = 3;

  /** A message of this size needs no deadline. */
  static final int FEW_BYTES = 16 << 10;

  private final MemoryPool memory;
  private final long slowMs;
  private final Set<Permit> waiting = new LinkedHashSet<>();

  /** Takes how long a frame may take to arrive, once it has its memory. */
  FrameAdmission(MemoryPool memory, long slowMs) {
    this.memory = memory;
    this.slowMs = slowMs;
  }

  /** One connection's way through. */
  final class Permit {
    private final Wire wire;
    private final ScheduledExecutorService thread;
    private final MemoryPool.Lease lease = memory.open();
    private @Nullable Future<?> deadline;

    Permit(Wire wire, ScheduledExecutorService thread) {
      this.wire = wire;
      this.thread = thread;
    }

    boolean admits(int bytes) {
      if (bytes <= FEW_BYTES) {
        return true;
      }
      waiting.add(this);
      if (!equals(waiting.iterator().next())
          || !lease.tryResize(Math.max(MemoryPool.SMALL + 1, (long) COPIES * bytes))) {
        return false;
      }
      waiting.remove(this);
      deadline =
          thread.schedule(
              () ->
                  wire.close(
                      "it has taken over "
                          + Durations.format(slowMs)
                          + " to send one message (slow-client-timeout)"),
              slowMs,
              MILLISECONDS);
      callNext();
      return true;
    }

    /** Its frame has ended, or its connection. */
    void release() {
      if (deadline != null) {
        deadline.cancel(false);
        deadline = null;
        lease.resize(0);
        callNext();
      }
    }

    void close() {
      waiting.remove(this);
      release();
      callNext();
    }

    /** In a turn of its own, since a wire may be in the middle of its reading. */
    private void callNext() {
      if (!waiting.isEmpty()) {
        thread.execute(() -> waiting.stream().findFirst().ifPresent(next -> next.wire.readOn()));
      }
    }
  }
}
