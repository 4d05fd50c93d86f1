package io.entente.coordinator.internal.rules;

import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.document.Sizes;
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
public record Thresholds(
    Set<AlertRule> off,
    long oldAfterMs,
    double rollbackShare,
    double cpuShare,
    long freeDiskBytes,
    long windowMs,
    long graceMs) {
  public static final long MAX_WINDOW_MS = 3_600_000;

  public Thresholds withFreeDiskOfAtLeast(long bytes) {
    return new Thresholds(
        off,
        oldAfterMs,
        rollbackShare,
        cpuShare,
        Math.max(freeDiskBytes, bytes),
        windowMs,
        graceMs);
  }

  /** As people write them in the rules. Component names are the field names. */
  record Document(
      @Nullable List<@Nullable String> off,
      @Nullable String oldAfter,
      @Nullable Double rollbackRate,
      @Nullable Double cpu,
      @Nullable String freeDisk,
      @Nullable String window,
      @Nullable String grace) {
    /** Takes what it leaves unsaid from a server's settings. */
    Thresholds check(String at, Thresholds settings) {
      String size = freeDisk;
      return new Thresholds(
          off == null
              ? settings.off
              : Fields.list(at + ".off", off).stream()
                  .map(name -> Fields.convert(at + ".off", () -> AlertRule.named(name)))
                  .collect(Collectors.toUnmodifiableSet()),
          Fields.millis(at + ".oldAfter", oldAfter, Long.MAX_VALUE, settings.oldAfterMs),
          Fields.number(at + ".rollbackRate", rollbackRate, 0, 1, settings.rollbackShare),
          Fields.number(at + ".cpu", cpu, 0, 1, settings.cpuShare),
          size == null
              ? settings.freeDiskBytes
              : Fields.convert(at + ".freeDisk", () -> Sizes.parse(size.strip(), 0, 1L << 50)),
          Fields.millis(at + ".window", window, MAX_WINDOW_MS, settings.windowMs),
          Fields.millis(at + ".grace", grace, Long.MAX_VALUE, settings.graceMs));
    }
  }
}
