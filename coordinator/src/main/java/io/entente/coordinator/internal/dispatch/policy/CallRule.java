package io.entente.coordinator.internal.dispatch.policy;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.plan.Limits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How plain calls to a resource are made.
 *
 * @param retries the attempts after the first
 * @param hedgeAfterMs the silence after which the next attempt leaves beside the last, or 0
 * @param timeoutMs the time for all attempts, or 0 for the server's call-timeout
 * @param fallback the result that stands in when the service gives no answer
 */
public record CallRule(int retries, long hedgeAfterMs, long timeoutMs, @Nullable Json fallback) {
  static final CallRule FAIL_FAST = new CallRule(0, 0, 0, null);
  private static final int MAX_RETRIES = 10;

  /** As people write it. Component names are the field names. */
  record Document(
      @ApiField(min = 0, max = 10) @Nullable Integer retries,
      @ApiField(as = Duration.class) @Nullable String hedgeAfter,
      @ApiField(as = Duration.class) @Nullable String timeout,
      @Nullable Json fallback) {
    CallRule check(String at) {
      String flaw = fallback == null ? null : fallback.flaw(Limits.DEFAULT.jsonDepth());
      if (flaw != null) {
        throw FieldChecks.wrong(at + ".fallback", flaw);
      }
      int least = hedgeAfter == null ? 0 : 1;
      return new CallRule(
          FieldChecks.count(at + ".retries", retries, least, MAX_RETRIES, least),
          FieldChecks.millis(at + ".hedgeAfter", hedgeAfter, Limits.MAX_CALL_MS, 0),
          FieldChecks.millis(at + ".timeout", timeout, Limits.MAX_CALL_MS, 0),
          fallback);
    }
  }
}
