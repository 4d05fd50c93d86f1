package io.entente.sdk.internal.client;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Plan;
import io.entente.sdk.EntenteException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What every kind of plan has besides its branches. */
public final class PlanOptions {
  public final String xid;
  private final ClientObservers observers;
  private final Map<String, String> labels = new LinkedHashMap<>();
  private final Set<String> numbers = new LinkedHashSet<>();
  private long timeoutMs;
  public @Nullable RetryPolicy retry;
  public long delayMs;

  public PlanOptions(ClientObservers observers, String xid) {
    this.observers = observers;
    this.xid = Checks.checkName("xid", xid);
  }

  public void timeout(Duration timeout) {
    timeoutMs = positive("timeout", timeout).toMillis();
  }

  public void number(String sequence) {
    numbers.add(Checks.checkName("sequence", sequence));
  }

  public void label(String name, String value) {
    labels.put(requireNonNull(name, "name"), Text.wellFormed(requireNonNull(value, "value")));
  }

  /** The plan takes the trace context of the thread that asks for it. */
  public Plan plan(Mode mode, boolean open, List<BranchPlan> branches, @Nullable String check) {
    return new Plan(
        xid,
        mode,
        open,
        timeoutMs,
        new LinkedHashMap<>(labels),
        List.copyOf(branches),
        retry,
        check == null ? null : BranchPlan.sender(check),
        delayMs,
        observers.trace(),
        null,
        List.copyOf(numbers));
  }

  public static Duration positive(String what, Duration duration) {
    if (duration.compareTo(Duration.ofMillis(1)) < 0
        || duration.compareTo(Duration.ofDays(365)) > 0) {
      throw new EntenteException(ErrorCode.INVALID, what + " must be between 1ms and 365d", null);
    }
    return duration;
  }
}
