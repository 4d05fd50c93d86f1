package io.entente.coordinator.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.dispatch.policy.BreakerRule;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Response;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Judges resources and instances by how new work fares there. Only a call's first attempt counts,
 * so one call that always fails cuts off nothing. A restart forgets every judgement.
 */
public final class ResourceBreakers {
  /** Callers choose origins, and a pattern in the rules may cover them all. */
  private static final int MAX_BREAKERS = 10_000;

  private static final long ABANDONED_MS = 600_000;

  private final ResourceRegistry registry;
  private final CallObserver observer;

  /** The one that has gone unused for longest comes first. */
  private final Map<String, LoopBreaker> breakers = new LinkedHashMap<>(16, 0.75f, true);

  /** Those of them that are not closed. */
  private final Map<String, LoopBreaker> tripped = new HashMap<>();

  ResourceBreakers(ResourceRegistry registry, CallObserver observer) {
    this.registry = registry;
    this.observer = observer;
  }

  /** Whether no resource is cut off, or being probed. */
  public boolean allClosed() {
    return tripped.isEmpty();
  }

  /** Whether a resource takes new work now. If it gets some, say that it was {@link #admitted}. */
  public boolean admits(String resource, long now) {
    LoopBreaker breaker = tripped.get(resource);
    return breaker == null || breaker.admits(now);
  }

  public void admitted(String resource, long now) {
    LoopBreaker breaker = tripped.get(resource);
    if (breaker != null) {
      breaker.admitted(now);
    }
  }

  /** What those who are not admitted are told. */
  public static Response.Refusal refusal(String resource) {
    return new Response.Refusal(
        ErrorCode.CUT_OFF,
        Text.quote(resource)
            + " is cut off from new work by its breaker, as too many of its calls have failed or"
            + " been slow");
  }

  Set<String> cutOff() {
    return tripped.keySet();
  }

  /** Takes the end of a first attempt before the decision, wherever it ran. */
  public void record(String resource, Answer.Verdict verdict, long startedAt, long now) {
    BreakerRule rule = registry.rules(resource).breaker();
    if (rule == null) {
      return;
    }
    LoopBreaker breaker = breakers.computeIfAbsent(resource, unused -> new LoopBreaker(rule));
    if (breaker.record(verdict, startedAt, now)) {
      if (breaker.isClosed()) {
        tripped.remove(resource);
      } else {
        tripped.put(resource, breaker);
      }
      observer.breakerChanged(resource, null, !breaker.isClosed());
    }
    if (breakers.size() > MAX_BREAKERS) {
      String eldest = breakers.keySet().iterator().next();
      breakers.remove(eldest);
      tripped.remove(eldest);
    }
  }

  /**
   * Takes the end of any attempt. It is {@code judged} if it was a first one before the decision.
   */
  void record(
      Subscription subscription, Answer.Verdict verdict, boolean judged, long startedAt, long now) {
    subscription.calls++;
    subscription.failures +=
        verdict == Answer.Verdict.DONE || verdict == Answer.Verdict.REJECTED ? 0 : 1;
    if (judged) {
      if (subscription.isolation != null
          && subscription.isolation.record(verdict, startedAt, now)) {
        observer.breakerChanged(
            subscription.target.resource, subscription.instance, subscription.isIsolated());
      }
      record(subscription.target.resource, verdict, startedAt, now);
    }
  }

  /** Without traffic nothing would probe a resource, and it would show as cut off for ever. */
  void forgetAbandoned(long now) {
    for (String resource : List.copyOf(tripped.keySet())) {
      if (requireNonNull(tripped.get(resource)).idleMs(now) > ABANDONED_MS) {
        tripped.remove(resource);
        breakers.remove(resource);
      }
    }
  }

  /** Forgets the judgements whose rule has changed. */
  void rulesChanged() {
    breakers
        .entrySet()
        .removeIf(each -> !each.getValue().rule.equals(registry.rules(each.getKey()).breaker()));
    tripped.keySet().retainAll(breakers.keySet());
  }
}
