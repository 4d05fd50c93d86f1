package io.entente.coordinator.internal.dispatch;

import io.entente.coordinator.internal.dispatch.policy.CanaryRule;
import io.entente.coordinator.internal.transaction.engine.Call;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The instances that a call is meant for, by their version.
 *
 * @param version null for any, and "" for those that have none
 * @param inverted whether it means every version but that one
 */
public record VersionPool(@Nullable String version, boolean inverted) {
  static final VersionPool ANY = new VersionPool(null, false);

  /** After this many failures, phase two may leave the version that it prefers. */
  private static final int LOYAL_ATTEMPTS = 3;

  static VersionPool of(Call call, @Nullable CanaryRule canary) {
    String tried = call.triedOn();
    boolean loyal = !call.decided() || call.attempts() < LOYAL_ATTEMPTS;
    if (call.isHttp()) {
      return ANY;
    } else if (tried != null && loyal) {
      return new VersionPool(tried, false);
    } else if (canary == null) {
      return ANY;
    }
    boolean chosen =
        tried != null
            ? tried.equals(canary.version())
            : canary.chooses(call.plan().labels(), call.plan().xid().hashCode());
    return chosen && !loyal ? ANY : new VersionPool(canary.version(), !chosen);
  }

  public static VersionPool of(
      Map<String, String> labels, int identity, @Nullable CanaryRule canary) {
    return canary == null
        ? ANY
        : new VersionPool(canary.version(), !canary.chooses(labels, identity));
  }

  boolean holds(Subscription subscription) {
    return version == null || version.equals(subscription.version) != inverted;
  }
}
