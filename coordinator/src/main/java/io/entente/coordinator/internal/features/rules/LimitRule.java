package io.entente.coordinator.internal.features.rules;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bound on the work that its scope selects.
 *
 * @param perSecond 0 for no bound on the rate
 * @param burst how many may come at once, after a quiet time
 * @param concurrent 0 for no bound on the work under way
 * @param waitMs how long work may wait for room, or 0
 */
public record LimitRule(
    LimitRule.Scope scope, double perSecond, int burst, int concurrent, long waitMs) {
  private static final long MAX_WAIT_MS = 10_000;
  private static final int MAX_VALUE = 256;
  private static final int HUGE = 1_000_000_000;

  /** The server's timers run 100 times a second, and waiting work leaves in groups of that size. */
  private static final double SHORTEST_BURST_SECONDS = 0.02;

  /** What a limit counts. A null part selects everything. */
  public record Scope(
      @Nullable String token,
      @Nullable String resource,
      @Nullable String label,
      @Nullable String value) {
    /** Whether each value of the label has an allowance of its own. */
    public boolean isPerValue() {
      return label != null && value == null;
    }

    /** The scope that counts this work, which it must select. */
    public Scope narrowedTo(LimitedWork work) {
      return isPerValue() ? new Scope(token, resource, label, work.labels().get(label)) : this;
    }

    boolean selects(LimitedWork work) {
      if (token != null && !token.equals(work.token())) {
        return false;
      } else if (label != null) {
        String given = work.labels().get(label);
        if (given == null || (value != null && !value.equals(given))) {
          return false;
        }
      }
      return resource == null || calls(resource, work);
    }

    private static boolean calls(String pattern, LimitedWork work) {
      for (String each : work.resources()) {
        if (Names.matches(pattern, each)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public String toString() {
      List<String> parts = new ArrayList<>();
      if (token != null) {
        parts.add("token " + Text.quote(token));
      }
      if (resource != null) {
        parts.add("resource " + Text.quote(resource));
      }
      if (label != null) {
        parts.add(value == null ? "each " + label : label + "=" + Text.quote(value));
      }
      return parts.isEmpty() ? "all work" : String.join(" with ", parts);
    }
  }

  /**
   * As people write it. Component names are the field names.
   *
   * @param resource a name, an origin, or a prefix and *
   * @param value without it, each value of the label has an allowance of its own
   */
  record Document(
      @Nullable String token,
      @Nullable String resource,
      @Nullable String label,
      @Nullable String value,
      @ApiField(min = 0.001) @Nullable Double perSecond,
      @ApiField(min = 1) @Nullable Integer burst,
      @ApiField(min = 1) @Nullable Integer concurrent,
      @ApiField(as = Duration.class) @Nullable String maxWait) {
    LimitRule check(String at) {
      if (perSecond == null && concurrent == null) {
        throw FieldChecks.wrong(at, "needs perSecond, concurrent or both");
      } else if (burst != null && perSecond == null) {
        throw FieldChecks.wrong(at + ".burst", "needs perSecond");
      } else if (value != null && label == null) {
        throw FieldChecks.wrong(at + ".value", "needs label");
      } else if (value != null && value.length() > MAX_VALUE) {
        throw FieldChecks.wrong(at + ".value", "is longer than " + MAX_VALUE + " characters");
      }
      double rate = FieldChecks.number(at + ".perSecond", perSecond, 0.001, HUGE, 0);
      return new LimitRule(
          new Scope(
              FieldChecks.name(at + ".token", token),
              resource == null ? null : ResourcePatterns.check(at + ".resource", resource),
              FieldChecks.name(at + ".label", label),
              value),
          rate,
          FieldChecks.count(
              at + ".burst",
              burst,
              (int) Math.ceil(rate * SHORTEST_BURST_SECONDS),
              HUGE,
              (int) Math.ceil(Math.max(rate / 5, Math.min(rate, 5)))),
          FieldChecks.count(at + ".concurrent", concurrent, 1, HUGE, 0),
          FieldChecks.millis(at + ".maxWait", maxWait, MAX_WAIT_MS, 0));
    }
  }
}
