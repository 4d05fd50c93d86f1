package io.entente.coordinator.internal.features.calls;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.dispatch.CallTarget;
import io.entente.coordinator.internal.dispatch.DirectCall;
import io.entente.coordinator.internal.dispatch.InFlightAttempt;
import io.entente.coordinator.internal.dispatch.LoadBalancer;
import io.entente.coordinator.internal.dispatch.ResourceBreakers;
import io.entente.coordinator.internal.dispatch.ResourceRegistry;
import io.entente.coordinator.internal.dispatch.Subscription;
import io.entente.coordinator.internal.dispatch.VersionPool;
import io.entente.coordinator.internal.dispatch.policy.CallRule;
import io.entente.coordinator.internal.loop.LoopContext;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.coordinator.internal.transaction.engine.EngineSettings;
import io.entente.coordinator.internal.transaction.engine.Timers;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Carries calls that are part of no transaction. They live in memory only, and only until their
 * deadline.
 */
public final class PlainCallDispatcher {
  private static final long MAX_HELD_BYTES = 64 << 20;
  private static final int CALL_WEIGHT = 500;

  /** After a start or a failover, callers may be back before their services. */
  private static final long RECONNECT_MS = 3000;

  private final EngineSettings settings;
  private final Engine engine;
  private final long startedAt;
  private final ResourceRegistry registry;
  private final LoadBalancer balancer;
  private final ResourceBreakers breakers;
  private final Timers timers;
  private final RandomGenerator random;
  private int inFlight;
  private long heldBytes;

  PlainCallDispatcher(LoopContext loop) {
    settings = loop.settings();
    engine = loop.engine();
    startedAt = loop.startedAt();
    random = loop.random();
    registry = loop.dispatcher().registry();
    balancer = loop.dispatcher().balancer();
    breakers = loop.dispatcher().breakers();
    timers = loop.dispatcher().timers();
  }

  /** An estimate of the memory that a call takes. */
  public static long weigh(Message.PlainCall call) {
    return CALL_WEIGHT * (1L + call.labels().size()) + call.input().size();
  }

  /** The time that a call may take, from its arrival. */
  public long timeoutMs(Message.PlainCall call) {
    return call.timeoutMs() == 0
        ? usualTimeoutMs(registry.rules(call.resource()).calls())
        : call.timeoutMs();
  }

  private long usualTimeoutMs(CallRule rule) {
    return Math.min(
        Limits.MAX_CALL_MS, rule.timeoutMs() == 0 ? settings.callTimeoutMs() : rule.timeoutMs());
  }

  private boolean isExpectedBack(String resource, long now) {
    return now - startedAt < RECONNECT_MS
        && engine.kind(resource) != null
        && !registry.hasInstances(resource);
  }

  /** Makes a call that has been checked and admitted. Exactly one response goes to {@code to}. */
  public void start(Message.PlainCall call, long deadline, Consumer<Response> to, long now) {
    CallTarget target =
        isExpectedBack(call.resource(), now)
            ? registry.target(call.resource())
            : registry.find(call.resource());
    if (target == null) {
      to.accept(unserved(call.resource(), now));
    } else if (target.direct.size() >= settings.maxQueued() || heldBytes > MAX_HELD_BYTES) {
      to.accept(
          new Response.Refusal(
              ErrorCode.OVERLOADED,
              "calls to "
                  + Text.quote(call.resource())
                  + " are arriving faster than it answers them (max-queued)"));
    } else {
      new Pending(call, target, to, deadline).queue(now);
    }
  }

  /** The rules' stand-in for a resource's answer if they have one, and otherwise the refusal. */
  public Response orFallback(String resource, Response.Refusal refusal) {
    Json fallback = registry.rules(resource).calls().fallback();
    return fallback == null ? refusal : new Response.Called(fallback, null, true);
  }

  private Response unserved(String resource, long now) {
    if (engine.kind(resource) != null) {
      breakers.record(resource, Answer.Verdict.FAILED, now, now);
    }
    return orFallback(
        resource,
        new Response.Refusal(
            ErrorCode.UNAVAILABLE,
            requireNonNullElse(registry.absence(resource), "no instance may take the call")));
  }

  /** The calls whose callers are waiting. */
  public int inFlight() {
    return inFlight;
  }

  /** One call, through all its attempts. */
  private final class Pending implements DirectCall {
    private final Message.PlainCall call;
    private final CallTarget target;
    private final CallRule rule;
    private final Consumer<Response> to;
    private final int identity = random.nextInt();
    private final List<Subscription> tried = new ArrayList<>(1);
    private final List<Attempt> attempts = new ArrayList<>(1);
    private final Timers.Timer deadline;
    private Timers.@Nullable Timer hedge;
    private @Nullable String lastError;
    private int unanswered;

    private Pending(Message.PlainCall call, CallTarget target, Consumer<Response> to, long until) {
      this.call = call;
      this.target = target;
      this.to = to;
      rule = target.rules.calls();
      long timeoutMs = timeoutMs(call);
      deadline = timers.at(until, then -> timeOut(timeoutMs));
      inFlight++;
      heldBytes += weigh(call);
    }

    @Override
    public VersionPool pool() {
      return VersionPool.of(call.labels(), identity, target.rules.canary());
    }

    private LoadBalancer.Request need(VersionPool pool, List<Subscription> avoided) {
      return new LoadBalancer.Request(pool, false, false, tried.isEmpty(), null, avoided);
    }

    @Override
    public boolean hasInstance(long now) {
      return balancer.hasInstance(target, need(pool(), tried), now)
          || (tried.isEmpty() && isExpectedBack(call.resource(), now));
    }

    private void queue(long now) {
      if (hasInstance(now)) {
        target.direct.add(pool(), this);
        target.drainDirect(now);
      } else {
        stranded(now);
      }
    }

    @Override
    public void stranded(long now) {
      if (tried.isEmpty()) {
        end(unserved(call.resource(), now));
      } else if (unanswered == 0) {
        fail(requireNonNull(lastError));
      }
    }

    /**
     * Returns whether it is done with waiting. A retry does not wait for an instance that it has
     * not tried, since the calls behind it would wait too.
     */
    @Override
    public boolean send(VersionPool pool, long now) {
      Subscription subscription = balancer.choose(target, need(pool, tried), now);
      if (subscription == null && !tried.isEmpty()) {
        subscription = balancer.choose(target, need(pool, List.of()), now);
      }
      if (subscription != null) {
        depart(subscription, now);
      }
      return subscription != null;
    }

    /** A hedge that would wait, or go where the call is already, would only add to the load. */
    private void hedge(long now) {
      Subscription subscription = balancer.choose(target, need(pool(), tried), now);
      if (subscription != null && !tried.contains(subscription)) {
        depart(subscription, now);
      }
    }

    private void depart(Subscription subscription, long now) {
      tried.add(subscription);
      unanswered++;
      Attempt attempt = new Attempt(this, subscription, now);
      attempts.add(attempt);
      subscription.instance.connection.send(attempt.id, call);
      cancelHedge();
      if (rule.hedgeAfterMs() > 0 && mayTryAgain()) {
        hedge = timers.at(now + rule.hedgeAfterMs(), this::hedge);
      }
    }

    private boolean mayTryAgain() {
      return tried.size() <= rule.retries();
    }

    private void answered(Answer answer, long now) {
      unanswered--;
      switch (answer.verdict()) {
        case DONE -> accept(requireNonNullElse(answer.result(), Json.NULL));
        case REJECTED -> end(new Response.Called(Json.NULL, answer.explanation(), false));
        case UNREADABLE ->
            failed(answer, new Response.Refusal(ErrorCode.INVALID, answer.explanation()));
        case HOPELESS, CONFLICT -> failed(answer, failure(answer.explanation()));
        case FAILED -> {
          lastError = answer.explanation();
          if (mayTryAgain()) {
            cancelHedge();
            queue(now);
          } else if (unanswered == 0) {
            fail(answer.explanation());
          }
        }
      }
    }

    /** An attempt that another would not mend ends the call, unless a hedge may still succeed. */
    private void failed(Answer answer, Response response) {
      lastError = answer.explanation();
      if (unanswered == 0) {
        end(tried.size() == 1 ? response : failure(answer.explanation()));
      }
    }

    private void accept(Json result) {
      Response response = new Response.Called(result, null, false);
      try {
        settings.limits().check("result", result);
      } catch (RefusedException e) {
        response = failure(e.detail());
      }
      end(response);
    }

    private void timeOut(long timeoutMs) {
      String within = " within " + Durations.format(timeoutMs);
      if (tried.isEmpty()) {
        end(
            orFallback(
                call.resource(),
                new Response.Refusal(
                    ErrorCode.OVERLOADED,
                    "no instance of " + Text.quote(call.resource()) + " had room" + within)));
      } else {
        fail("no answer" + within + (lastError == null ? "" : "; before that: " + lastError));
      }
    }

    private void fail(String error) {
      end(failure(error));
    }

    private Response failure(String error) {
      return orFallback(
          call.resource(),
          new Response.Refusal(
              ErrorCode.CALL_FAILED,
              "the call to "
                  + Text.quote(call.resource())
                  + " has failed"
                  + (tried.size() > 1 ? " in " + tried.size() + " attempts: " : ": ")
                  + error));
    }

    private void cancelHedge() {
      if (hedge != null) {
        hedge.cancel();
      }
    }

    private void end(Response response) {
      attempts.forEach(attempt -> attempt.call = null);
      inFlight--;
      heldBytes -= weigh(call);
      deadline.cancel();
      cancelHedge();
      target.direct.remove(this);
      to.accept(response);
    }
  }

  /** Its silence is judged by the rules' timeout, so that an impatient caller cuts nothing off. */
  private final class Attempt extends InFlightAttempt {
    /** Null once it has ended, so that a handler that hangs does not keep its input in memory. */
    private @Nullable Pending call;

    Attempt(Pending call, Subscription subscription, long now) {
      super(
          subscription,
          false,
          call.tried.size() == 1,
          usualTimeoutMs(call.rule),
          timers,
          breakers,
          now);
      this.call = call;
    }

    @Override
    public void completed(Answer answer, boolean heard, long now) {
      if (call != null) {
        call.answered(answer, now);
      }
    }
  }
}
