package io.entente.coordinator.internal.dispatch.policy;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.protocol.internal.Names;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The work that goes to instances of one version. No other work does.
 *
 * @param labels work that has them all is chosen, whatever the share; none choose nothing
 * @param stickyBy the label whose value decides on which side of the share work falls
 */
public record CanaryRule(
    String version, double percent, Map<String, String> labels, @Nullable String stickyBy) {
  private static final int STEPS = 10_000;

  /**
   * Whether work goes to the version. The same key falls on the same side at every resource and in
   * every run of the server, and stays chosen as the share grows.
   *
   * @param identity stands in for the sticky label where the work has none
   */
  public boolean chooses(Map<String, String> given, int identity) {
    if (!labels.isEmpty() && given.entrySet().containsAll(labels.entrySet())) {
      return true;
    }
    String key = stickyBy == null ? null : given.get(stickyBy);
    int step = new SplittableRandom(key == null ? identity : key.hashCode()).nextInt(STEPS);
    return step < percent * STEPS / 100;
  }

  /** As people write it. Component names are the field names. */
  record Document(
      @ApiField(required = true) @Nullable String version,
      @ApiField(min = 0, max = 100) @Nullable Double percent,
      @Nullable Map<String, @Nullable String> labels,
      @Nullable String stickyBy) {
    CanaryRule check(String at) {
      Map<String, String> wanted = FieldChecks.labels(labels);
      wanted.keySet().forEach(name -> FieldChecks.name(at + ".labels", name));
      if (percent == null && wanted.isEmpty()) {
        throw FieldChecks.wrong(at, "needs percent, labels or both");
      }
      return new CanaryRule(
          FieldChecks.convert(
              at + ".version", () -> Names.checkVersion(requireNonNullElse(version, ""))),
          FieldChecks.number(at + ".percent", percent, 0, 100, 0),
          wanted,
          FieldChecks.name(at + ".stickyBy", stickyBy));
    }
  }
}
