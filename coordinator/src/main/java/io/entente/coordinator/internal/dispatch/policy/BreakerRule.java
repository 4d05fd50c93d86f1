package io.entente.coordinator.internal.dispatch.policy;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.document.FieldChecks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a resource or an instance is cut off, and how it comes back.
 *
 * @param slowAfterMs what makes a call slow, or 0 if none is
 * @param window how many of the latest calls are judged
 * @param minimum how many calls it takes before any judgement
 */
public record BreakerRule(
    double failureRate,
    double slowRate,
    long slowAfterMs,
    int window,
    int minimum,
    long cutOffMs,
    int probes) {
  static final BreakerRule FOR_RESOURCES = new BreakerRule(0.5, 0.5, 0, 100, 20, 5000, 3);

  /**
   * Quicker than a resource's, so that one bad instance goes before it takes the resource along.
   */
  static final BreakerRule FOR_INSTANCES = new BreakerRule(0.5, 0.5, 0, 10, 5, 5000, 3);

  private static final int MAX_WINDOW = 1000;
  private static final long HOUR_MS = 3_600_000;

  /** As people write it. Component names are the field names. */
  @ApiSchema("Breaker")
  record Document(
      @ApiField(min = 0.01, max = 1, byDefault = "0.5") @Nullable Double failureRate,
      @ApiField(min = 0.01, max = 1, byDefault = "0.5") @Nullable Double slowRate,
      @ApiField(as = Duration.class) @Nullable String slowAfter,
      @ApiField(min = 1, max = 1000) @Nullable Integer window,
      @ApiField(min = 1, max = 1000) @Nullable Integer minimum,
      @ApiField(as = Duration.class, byDefault = "5s") @Nullable String cutOffFor,
      @ApiField(min = 1, byDefault = "3") @Nullable Integer probes) {
    BreakerRule check(String at, BreakerRule usual) {
      if (slowRate != null && slowAfter == null) {
        throw FieldChecks.wrong(at + ".slowRate", "needs slowAfter");
      }
      int least = FieldChecks.count(at + ".minimum", minimum, 1, MAX_WINDOW, 1);
      int judged =
          FieldChecks.count(
              at + ".window", window, least, MAX_WINDOW, Math.max(least, usual.window));
      int needed = minimum == null ? Math.min(judged, usual.minimum) : least;
      return new BreakerRule(
          FieldChecks.number(at + ".failureRate", failureRate, 0.01, 1, usual.failureRate),
          FieldChecks.number(at + ".slowRate", slowRate, 0.01, 1, usual.slowRate),
          FieldChecks.millis(at + ".slowAfter", slowAfter, HOUR_MS, 0),
          judged,
          needed,
          FieldChecks.millis(at + ".cutOffFor", cutOffFor, HOUR_MS, usual.cutOffMs),
          FieldChecks.count(at + ".probes", probes, 1, needed, Math.min(needed, usual.probes)));
    }
  }
}
