package io.entente.coordinator.internal.features.rules;

import io.entente.coordinator.internal.transaction.engine.Timers;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Work that asks to be let in, and may have to wait. */
public final class WaitingWork {
  final long number;
  private final long arrivedAt;
  public final long deadline;

  /** Asks again from the start, since anything may have changed while it waited. */
  final ObjLongConsumer<WaitingWork> again;

  long bytes;
  @Nullable LimitMeter waitingAt;
  Timers.@Nullable Timer waitTimer;

  WaitingWork(long number, long arrivedAt, long deadline, ObjLongConsumer<WaitingWork> again) {
    this.number = number;
    this.arrivedAt = arrivedAt;
    this.deadline = deadline;
    this.again = again;
  }

  /** Whether it has stood in a line, and so need not yield to those who stand in one now. */
  boolean hasWaited() {
    return waitingAt != null;
  }

  long waitsUntil(LimitMeter meter) {
    return Math.min(deadline, arrivedAt + meter.limit.waitMs());
  }
}
