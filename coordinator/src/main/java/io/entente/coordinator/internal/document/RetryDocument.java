package io.entente.coordinator.internal.document;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.RefusedException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A retry policy as people write it. Component names are the field names. */
@ApiSchema("Retry")
public record RetryDocument(
    @ApiField(
            choices = {"never", "fixed", "linear", "exponential"},
            byDefault = "exponential")
        @Nullable String kind,
    @ApiField(as = Duration.class, byDefault = "100ms") @Nullable String initial,
    @ApiField(min = 1, max = 100, byDefault = "2") @Nullable Double multiplier,
    @ApiField(as = Duration.class, byDefault = "10s") @Nullable String max,
    @ApiField(min = 0, max = 1, byDefault = "0") @Nullable Double jitter,
    @ApiField(min = 1) @Nullable Integer maxAttempts,
    @ApiField(as = Duration.class) @Nullable String maxElapsed) {
  private static final long INITIAL_MS = 100;
  private static final long MAX_MS = 10_000;

  public RetryPolicy toPolicy(String field) {
    String growth =
        FieldChecks.choice(
            field + ".kind",
            requireNonNullElse(kind, "exponential"),
            "never",
            "fixed",
            "linear",
            "exponential");
    long capMs = FieldChecks.millis(field + ".max", max);
    Duration first =
        Duration.ofMillis(
            initial == null
                ? Math.min(INITIAL_MS, max == null ? MAX_MS : capMs)
                : FieldChecks.millis(field + ".initial", initial));
    Duration cap = Duration.ofMillis(max == null ? Math.max(MAX_MS, first.toMillis()) : capMs);
    Duration elapsed = Duration.ofMillis(FieldChecks.millis(field + ".maxElapsed", maxElapsed));
    if (growth.equals("never") && maxAttempts != null && maxAttempts != 1) {
      throw FieldChecks.wrong(field + ".maxAttempts", "must be 1 when the kind is never");
    }
    return FieldChecks.convert(
        field,
        () -> {
          RetryPolicy policy = start(growth, first, cap);
          policy = maxAttempts == null ? policy : policy.maxAttempts(maxAttempts);
          policy = maxElapsed == null ? policy : policy.maxElapsed(elapsed);
          return jitter == null ? policy : policy.jitter(jitter);
        });
  }

  private RetryPolicy start(String growth, Duration first, Duration cap) {
    if (cap.compareTo(first) < 0) {
      throw RefusedException.invalid("\"max\" is below \"initial\"");
    }
    return switch (growth) {
      case "never" -> RetryPolicy.never();
      case "fixed" -> RetryPolicy.fixed(first);
      case "linear" -> RetryPolicy.linear(first, cap);
      default -> RetryPolicy.exponential(first, requireNonNullElse(multiplier, 2.0), cap);
    };
  }
}
