package io.entente.sdk.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Plan;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RefusalCacheTest {
  private final RefusedException refusal = new RefusedException(ErrorCode.OVERLOADED, "busy");
  private long nanos;
  private final RefusalCache refusals = new RefusalCache(() -> nanos);

  private static Plan plan(String xid, String resource) {
    return plan(xid, resource, Mode.TCC);
  }

  private static Plan plan(String xid, String resource, Mode mode) {
    return new Plan(
        xid,
        mode,
        false,
        0,
        Map.of(),
        List.of(BranchPlan.of("a", resource, Json.NULL, List.of())),
        null,
        null,
        0,
        null,
        null,
        List.of());
  }

  @Test
  void aRefusalStandsForAMomentAndForTheSameResourcesOnly() {
    refusals.apply(plan("x", "slow"), refusal);
    nanos += 9_000_000;
    assertThat(refusals.refusal(plan("y", "slow"))).isSameAs(refusal);
    refusals.apply(plan("x", "quick"), RefusedException.invalid("no branch"));
    assertThat(refusals.refusal(plan("y", "quick"))).isNull();
    assertThat(refusals.refusal(plan("y", "slow", Mode.MESSAGE))).isNull();
    nanos += 1_000_000;
    assertThat(refusals.refusal(plan("y", "slow"))).isNull();
  }
}
