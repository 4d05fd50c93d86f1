package io.entente.coordinator.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.dispatch.policy.RoutingPolicy;
import io.entente.coordinator.internal.transaction.engine.Call;
import io.entente.coordinator.internal.transaction.engine.CallReport;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.coordinator.internal.transaction.engine.EngineSettings;
import io.entente.coordinator.internal.transaction.engine.Timers;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Message;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Carries the engine's calls to instances, and tells the engine how each attempt ended. */
public final class Dispatcher {
  private static final long SWEEP_MS = 500;
  private static final int MAX_WINDOW = 4096;
  private static final int LARGE_BYTES = 64 << 10;

  private final ResourceRegistry registry;
  private final Engine engine;
  private final long callTimeoutMs;
  private final Timers timers = new Timers();
  private final UrlCaller web;
  private final BooleanSupplier mayCall;
  private final CallObserver witness;
  private final int httpWindow;
  private final int maxQueued;

  /** Holds a seat at every origin that calls go to. */
  private final Instance origins = Instance.ofOrigins();

  private final LoadBalancer balancer;
  private final ResourceBreakers health;
  private final LargeCallScheduler large;
  private final Set<Attempt> attempts = new LinkedHashSet<>();
  private int inFlight;

  /** An attempt at one of the engine's calls. */
  private final class Attempt extends InFlightAttempt {
    /** Null once its transaction has finished, and it only keeps its place in the window. */
    private @Nullable Call call;

    private CallObserver.@Nullable ObservedAttempt sight;

    private Attempt(
        Call call, ResourceInstance seat, CallObserver.ObservedAttempt sight, long now) {
      super(seat, call.decided(), call.attempts() == 1, timeoutMs(call), timers, health, now);
      this.call = call;
      this.sight = sight;
      attempts.add(this);
    }

    private void end(Answer answer) {
      if (sight != null) {
        inFlight--;
        sight.ended(answer);
        sight = null;
      }
    }

    /** A handler may never answer, and must not keep a large transaction in memory meanwhile. */
    private boolean letsGo() {
      if (call == null
          || !(isOverdue() || call.transactionBytes() >= LARGE_BYTES)
          || !engine.hasFinished(call)) {
        return false;
      } else if (call.isHttp() && !isOverdue()) {
        web.abandon(id);
      }
      end(Answer.failed("its transaction has finished"));
      call = null;
      return true;
    }

    @Override
    void timedOut(long now) {
      Call silent = call;
      if (silent == null) {
        return;
      }
      Answer silence =
          Answer.failed(
              "no answer from "
                  + (silent.isHttp() ? silent.url() : seat.instance)
                  + " within "
                  + Durations.format(timeoutMs(silent)));
      end(silence);
      engine.report(new CallReport.Answered(silent, silence, null), now);
      if (silent.isHttp()) {
        web.abandon(id);
      }
    }

    @Override
    public void completed(Answer answer, boolean heard, long now) {
      attempts.remove(this);
      Call answered = call;
      if (answered == null) {
        return;
      }
      engine.report(new CallReport.AttemptEnded(answered, heard), now);
      end(answer);
      // A late failure was counted when it timed out, but a late yes or no still settles the call.
      Answer.Verdict verdict = answer.verdict();
      if (!isOverdue()
          || verdict == Answer.Verdict.DONE
          || (verdict != Answer.Verdict.FAILED && !answered.decided())) {
        engine.report(new CallReport.Answered(answered, answer, seat.version), now);
      }
    }
  }

  /** Whoever says no to {@code mayCall} calls {@link #resumeAll} once that may have changed. */
  public Dispatcher(
      ResourceRegistry registry,
      Engine engine,
      UrlCaller web,
      EngineSettings terms,
      BooleanSupplier mayCall,
      LargeCallScheduler large,
      CallObserver witness,
      RandomGenerator random,
      long now) {
    this.witness = witness;
    this.mayCall = mayCall;
    this.web = web;
    httpWindow = terms.httpWindow();
    maxQueued = terms.maxQueued();
    this.registry = registry;
    this.engine = engine;
    callTimeoutMs = terms.callTimeoutMs();
    balancer = new LoadBalancer(random, mayCall);
    this.large = large;
    health = new ResourceBreakers(registry, witness);

    timers.at(now + SWEEP_MS, this::sweep);
  }

  public ResourceBreakers health() {
    return health;
  }

  public ResourceRegistry registry() {
    return registry;
  }

  public LoadBalancer balancer() {
    return balancer;
  }

  /** They run in {@link #tick}. */
  public Timers timers() {
    return timers;
  }

  /** Takes new rules, which hold for the calls that are waiting too. */
  public void follow(RoutingPolicy book, long now) {
    List<CallTarget> unserved = registry.prune().stream().filter(each -> !each.isServed()).toList();
    registry.follow(book);
    health.rulesChanged();
    unserved.stream().filter(CallTarget::isServed).forEach(CallTarget::endBackoff);
    resumeAll(now);
  }

  public List<ResourceRegistry.ResourceLoad> snapshot() {
    return registry.snapshot(health.cutOff());
  }

  /** Queues one attempt at a call, in place of any that is waiting. */
  public void dispatch(Call call, long notBefore, long now) {
    withdraw(call);
    if (!engine.isWanted(call)) {
      return;
    }
    CallTarget target = registry.target(call.target());
    if (call.isHttp() && target.instances.isEmpty()) {
      registry.register(origins, target, httpWindow, httpWindow).serving = true;
    }
    if (notBefore > now) {
      target.backingOff.put(call, timers.at(notBefore, then -> dispatch(call, 0, then)));
    } else {
      target.enqueue(call);
      drain(target, now);
    }
  }

  public void withdraw(Call call) {
    CallTarget target = registry.target(call.target());
    target.remove(call);
    Timers.Timer backoff = target.backingOff.remove(call);
    if (backoff != null) {
      backoff.cancel();
    }
  }

  /** Gives an instance a seat at a resource. It gets no call before {@link #activate}. */
  public void register(Instance instance, Message.Announce offer) {
    int window = Math.max(1, Math.min(offer.window(), MAX_WINDOW));
    int concurrency = offer.concurrency() < 1 ? window : Math.min(offer.concurrency(), window);
    instance.resources.computeIfAbsent(
        offer.resource(),
        name -> registry.register(instance, registry.target(name), window, concurrency));
  }

  /** Starts calls to a seat. The first instance to return ends the backoff of every call. */
  public void activate(Instance instance, String resource, long now) {
    ResourceInstance seat = instance.resources.get(resource);
    if (seat != null && !seat.leaving) {
      activate(seat, now);
    }
  }

  /** Hears that a probe has connected. */
  public void reachable(String origin, long now) {
    CallTarget target = registry.target(origin);
    if (target.unreachable != null) {
      target.unreachable = null;
      activate(target.instances.get(0), now);
    }
  }

  private void activate(ResourceInstance seat, long now) {
    CallTarget target = seat.target;
    if (!target.isServed() && !seat.isBlocked()) {
      target.endBackoff();
    }
    target.absentBefore = false;
    target.forgetReports();
    registry.setServing(seat, true);
    drain(target, now);
  }

  /** Sends an instance no more calls. Its answers still count. */
  public void retire(Instance instance, long now) {
    for (ResourceInstance seat : instance.resources.values()) {
      seat.leaving = true;
      registry.setServing(seat, false);
    }
    resume(instance, now); // What was waiting for its version may go to another now.
  }

  /** Forgets an instance, and fails the attempts that it had not answered. */
  public void disconnected(Instance instance, String cause, long now) {
    retire(instance, now);
    instance.resources.values().forEach(seat -> seat.target.instances.remove(seat));
    instance.resources.clear();
    Answer lost = Answer.failed("lost the connection to " + instance + ": " + cause);
    instance.attempts.values().forEach(flight -> flight.complete(lost, false, now));
    instance.attempts.clear();
  }

  /** Takes an answer. An instance can answer only what it was sent, and only once. */
  public void answered(Instance instance, long id, Answer answer, long now) {
    InFlightAttempt flight = instance.attempts.remove(id);
    if (flight != null) {
      flight.complete(answer, true, now);
      drain(flight.seat.target, now);
    }
  }

  /** Takes a sign of life from a handler. An instance can give it only for what it was sent. */
  public void progressed(Instance instance, Message.Progress news, long now) {
    for (InFlightAttempt flight : instance.attempts.values()) {
      if (flight instanceof Attempt attempt
          && !attempt.isOverdue()
          && attempt.call != null
          && attempt.call.isSubjectOf(news)) {
        engine.report(new CallReport.Progressed(attempt.call, news.share()), now);
        attempt.resetTimeout(now);
      }
    }
  }

  /** Takes the end of an attempt at a URL. After one that could not connect, the rest wait. */
  public void ended(long id, Answer answer, UrlCaller.Delivery fate, long now) {
    Attempt flight = (Attempt) requireNonNull(origins.attempts.remove(id));
    CallTarget target = flight.seat.target;
    if (fate == UrlCaller.Delivery.UNREACHABLE) {
      target.becomeUnreachable(answer.explanation());
    }
    if (flight.call != null
        && (fate == UrlCaller.Delivery.UNREACHABLE || fate == UrlCaller.Delivery.UNSENT)) {
      engine.report(new CallReport.Unsent(flight.call), now);
    }
    flight.complete(answer, fate != UrlCaller.Delivery.LOST, now);
    if (fate == UrlCaller.Delivery.ANSWERED) {
      reachable(target.resource, now);
    }
    drain(target, now);
  }

  /** Goes on sending to an instance whose connection has room again. */
  public void resume(Instance instance, long now) {
    instance.resources.values().forEach(seat -> drain(seat.target, now));
  }

  public void resumeAll(long now) {
    registry.prune().forEach(target -> drain(target, now));
  }

  public void tick(long now) {
    timers.runDue(now);
    large.resume(target -> drain(target, now));
  }

  /** Turns new work away from a target that is far behind, and returns whether it did. */
  public boolean turnsAway(String resource) {
    CallTarget target = registry.find(resource);
    return target != null && target.turnsAway(maxQueued);
  }

  /** The attempts that have neither an answer nor a timeout. */
  public int inFlight() {
    return inFlight;
  }

  private void drain(CallTarget target, long now) {
    target.phaseTwo.drain((pool, call) -> send(target, pool, call, now));
    target.forward.drain((pool, call) -> send(target, pool, call, now));
    target.drainDirect(now);
    while (!target.counted.isEmpty()) {
      Call call = target.counted.iterator().next();
      ResourceInstance seat = target.instances.get(0);
      if (!seat.hasRoom(call.decided()) || !mayCall.getAsBoolean()) {
        return;
      }
      target.counted.remove(call);
      depart(call, seat, now);
    }
  }

  /** Returns whether the call is done with waiting. */
  private boolean send(CallTarget target, VersionPool pool, Call call, long now) {
    if (!engine.isWanted(call)) {
      return true;
    } else if (!call.isHttp() && !large.admits(target, call.payloadBytes())) {
      return false;
    }
    LoadBalancer.Request need =
        new LoadBalancer.Request(
            pool,
            call.decided(),
            call.longRunning(),
            call.attempts() == 0,
            call.lastInstance(),
            List.of());
    ResourceInstance seat = balancer.choose(target, need, now);
    if (seat != null) {
      depart(call, seat, now);
    }
    return seat != null;
  }

  private long timeoutMs(Call call) {
    return call.timeoutMs() == 0 ? callTimeoutMs : call.timeoutMs();
  }

  private void depart(Call queued, ResourceInstance seat, long now) {
    Call.Departure departure = engine.depart(queued, seat.instance.id(), seat.version);
    if (departure == null) {
      return;
    }
    Call call = departure.call();
    inFlight++;
    CallObserver.ObservedAttempt sight =
        witness.departed(call, departure.invocation(), seat.instance);
    long id = new Attempt(call, seat, sight, now).id;
    if (call.isHttp()) {
      web.send(id, new UrlCaller.Attempt(call.url(), sight.invocation(), call.plan()));
    } else {
      seat.instance.connection.send(id, sight.invocation());
    }
  }

  /**
   * Reports an absence only at its second sight, so that a quick reconnect writes nothing. Its cost
   * does not grow with the calls that it has reported.
   */
  private void sweep(long now) {
    health.forgetAbandoned(now);
    attempts.removeIf(Attempt::letsGo);
    for (CallTarget target : registry.prune()) {
      target.noteBacklog();
      if (target.unreachable != null) {
        web.probe(target.resource);
      }
      if (target.isOpen()) {
        target.absentBefore = false;
        target.forgetReports();
      } else {
        if (target.absentBefore) {
          target.takeUnreported().forEach(call -> unserved(target, call, now));
        }
        target.absentBefore = true;
        target.giveUpStranded(now);
      }
      drain(target, now); // Seats hang and isolation ends by the clock, with no other cue.
    }
    timers.at(now + SWEEP_MS, this::sweep);
  }

  private void unserved(CallTarget target, Call call, long now) {
    if (!call.decided()
        && engine.isWanted(call)
        && call.attempts() == 0
        && (call.isHttp() || engine.kind(target.resource) != null)) {
      health.record(target.resource, Answer.Verdict.FAILED, now, now);
    }
    if (!call.decided() || !target.isServed()) {
      engine.report(new CallReport.Unserved(call), now);
    }
  }
}
