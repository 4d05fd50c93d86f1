package io.entente.coordinator.internal.govern;

import io.entente.coordinator.internal.engine.Timers;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Work that asks to be let in, and may have to wait. */
final class Applicant {
  final long number;
  private final long arrivedAt;
  final long deadline;

  /** Asks again from the start, since anything may have changed while it waited. */
  final ObjLongConsumer<Applicant> again;

  long bytes;
  @Nullable Meter waitingAt;
  Timers.@Nullable Timer patience;

  Applicant(long number, long arrivedAt, long deadline, ObjLongConsumer<Applicant> again) {
    this.number = number;
    this.arrivedAt = arrivedAt;
    this.deadline = deadline;
    this.again = again;
  }

  /** Whether it has stood in a line, and so need not yield to those who stand in one now. */
  boolean hasWaited() {
    return waitingAt != null;
  }

  long waitsUntil(Meter meter) {
    return Math.min(deadline, arrivedAt + meter.limit.waitMs());
  }
}
