package io.entente.coordinator.internal.dispatch;

import io.entente.coordinator.internal.engine.Call;
import io.entente.coordinator.internal.rules.Canary;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The instances that a call is meant for, by their version.
 *
 * @param version null for any, and "" for those that have none
 * @param inverted whether it means every version but that one
 */
record Pool(@Nullable String version, boolean inverted) {
  static final Pool ANY = new Pool(null, false);

  /** After this many failures, phase two may leave the version that it prefers. */
  private static final int LOYAL_ATTEMPTS = 3;

  static Pool of(Call call, @Nullable Canary canary) {
    String tried = call.triedOn();
    boolean loyal = !call.isDecided() || call.attempts() < LOYAL_ATTEMPTS;
    if (call.isHttp()) {
      return ANY;
    } else if (tried != null && loyal) {
      return new Pool(tried, false);
    } else if (canary == null) {
      return ANY;
    }
    boolean chosen =
        tried != null
            ? tried.equals(canary.version())
            : canary.chooses(call.plan().labels(), call.plan().xid().hashCode());
    return chosen && !loyal ? ANY : new Pool(canary.version(), !chosen);
  }

  static Pool of(Map<String, String> labels, int identity, @Nullable Canary canary) {
    return canary == null ? ANY : new Pool(canary.version(), !canary.chooses(labels, identity));
  }

  boolean holds(Seat seat) {
    return version == null || version.equals(seat.version) != inverted;
  }
}
