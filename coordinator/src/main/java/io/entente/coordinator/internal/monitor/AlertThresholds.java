package io.entente.coordinator.internal.monitor;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ByteSizes;
import io.entente.coordinator.internal.document.FieldChecks;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * When each alert holds.
 *
 * @param windowMs over which rollbacks and CPU time are averaged
 * @param graceMs how long a resource or a leader may be missing
 */
public record AlertThresholds(
    Set<AlertRule> off,
    long oldAfterMs,
    double rollbackShare,
    double cpuShare,
    long freeDiskBytes,
    long windowMs,
    long graceMs) {
  public static final long MAX_WINDOW_MS = 3_600_000;

  public AlertThresholds withFreeDiskOfAtLeast(long bytes) {
    return new AlertThresholds(
        off,
        oldAfterMs,
        rollbackShare,
        cpuShare,
        Math.max(freeDiskBytes, bytes),
        windowMs,
        graceMs);
  }

  /** As people write them in the rules. Component names are the field names. */
  public record Document(
      @ApiField(as = AlertRule.class) @Nullable List<@Nullable String> off,
      @ApiField(as = Duration.class) @Nullable String oldAfter,
      @ApiField(min = 0, max = 1) @Nullable Double rollbackRate,
      @ApiField(min = 0, max = 1) @Nullable Double cpu,
      @Nullable String freeDisk,
      @ApiField(as = Duration.class) @Nullable String window,
      @ApiField(as = Duration.class) @Nullable String grace) {
    /** Takes what it leaves unsaid from a server's settings. */
    public AlertThresholds check(String at, AlertThresholds settings) {
      String size = freeDisk;
      return new AlertThresholds(
          off == null
              ? settings.off
              : FieldChecks.list(at + ".off", off).stream()
                  .map(name -> FieldChecks.convert(at + ".off", () -> AlertRule.named(name)))
                  .collect(Collectors.toUnmodifiableSet()),
          FieldChecks.millis(at + ".oldAfter", oldAfter, Long.MAX_VALUE, settings.oldAfterMs),
          FieldChecks.number(at + ".rollbackRate", rollbackRate, 0, 1, settings.rollbackShare),
          FieldChecks.number(at + ".cpu", cpu, 0, 1, settings.cpuShare),
          size == null
              ? settings.freeDiskBytes
              : FieldChecks.convert(
                  at + ".freeDisk", () -> ByteSizes.parse(size.strip(), 0, 1L << 50)),
          FieldChecks.millis(at + ".window", window, MAX_WINDOW_MS, settings.windowMs),
          FieldChecks.millis(at + ".grace", grace, Long.MAX_VALUE, settings.graceMs));
    }
  }
}
