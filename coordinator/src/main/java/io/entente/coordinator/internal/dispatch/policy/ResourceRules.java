package io.entente.coordinator.internal.dispatch.policy;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.document.RetryDocument;
import io.entente.protocol.RetryPolicy;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** All that the rules say of one resource. */
public record ResourceRules(
    ResourceRules.Balance balance,
    CallRule calls,
    @Nullable RetryPolicy retry,
    @Nullable BreakerRule breaker,
    @Nullable BreakerRule isolation,
    @Nullable CanaryRule canary) {
  public static final ResourceRules NONE =
      new ResourceRules(Balance.ROUND_ROBIN, CallRule.FAIL_FAST, null, null, null, null);

  /** How calls are shared among instances. */
  public enum Balance {
    ROUND_ROBIN,
    RANDOM,
    WEIGHTED,
    LEAST_IN_FLIGHT
  }

  /** As people write it. Component names are the field names. */
  public record Document(
      @ApiField(choices = {"round-robin", "random", "weighted", "least-in-flight"})
          @Nullable String balance,
      CallRule.@Nullable Document calls,
      @Nullable RetryDocument retry,
      BreakerRule.@Nullable Document breaker,
      BreakerRule.@Nullable Document isolation,
      CanaryRule.@Nullable Document canary) {
    /** Takes what it leaves unsaid from the rules of a wider pattern. */
    public ResourceRules check(String at, ResourceRules wider) {
      return new ResourceRules(
          balance == null ? wider.balance : balance(at + ".balance"),
          calls == null ? wider.calls : calls.check(at + ".calls"),
          retry == null ? wider.retry : retry.toPolicy(at + ".retry"),
          breaker == null
              ? wider.breaker
              : breaker.check(at + ".breaker", BreakerRule.FOR_RESOURCES),
          isolation == null
              ? wider.isolation
              : isolation.check(at + ".isolation", BreakerRule.FOR_INSTANCES),
          canary == null ? wider.canary : canary.check(at + ".canary"));
    }

    private Balance balance(String field) {
      return Balance.valueOf(
          FieldChecks.choice(field, balance, "round-robin", "random", "weighted", "least-in-flight")
              .toUpperCase(Locale.ROOT)
              .replace('-', '_'));
    }
  }
}
