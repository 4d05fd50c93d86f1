package io.entente.coordinator.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.engine.Call;
import io.entente.coordinator.internal.engine.Engine;
import io.entente.coordinator.internal.engine.Terms;
import io.entente.coordinator.internal.engine.Timers;
import io.entente.coordinator.internal.rules.RuleBook;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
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

  private final Registry registry;
  private final Engine engine;
  private final long callTimeoutMs;
  private final Timers timers = new Timers();
  private final Web web;
  private final BooleanSupplier mayCall;
  private final Witness witness;
  private final int httpWindow;
  private final int maxQueued;

  /** Holds a seat at every origin that calls go to. */
  private final Instance origins = Instance.ofOrigins();

  private final Balancer balancer;
  private final Health health;
  private final PlainCalls plain;
  private final LargeCalls large;
  private final Set<Attempt> attempts = new LinkedHashSet<>();
  private int inFlight;

  /** An attempt at one of the engine's calls. */
  private final class Attempt extends Flight {
    /** Null once its transaction has finished, and it only keeps its place in the window. */
    private @Nullable Call call;

    private Witness.@Nullable Sight sight;

    private Attempt(Call call, Seat seat, Witness.Sight sight, long now) {
      super(seat, call.isDecided(), call.attempts() == 1, timeoutMs(call), timers, health, now);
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
      if (call == null || !call.keepsFinished(isOverdue() ? 0 : LARGE_BYTES)) {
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
      engine.answered(silent, silence, now);
      if (silent.isHttp()) {
        web.abandon(id);
      }
    }

    @Override
    void landed(Answer answer, boolean heard, long now) {
      attempts.remove(this);
      Call answered = call;
      if (answered == null) {
        return;
      }
      answered.land(heard);
      end(answer);
      // A late failure was counted when it timed out, but a late yes or no still settles the call.
      Answer.Verdict verdict = answer.verdict();
      if (!isOverdue()
          || verdict == Answer.Verdict.DONE
          || (verdict != Answer.Verdict.FAILED && !answered.isDecided())) {
        answered.ranOn(seat.version);
        engine.answered(answered, answer, now);
      }
    }
  }

  /** Whoever says no to {@code mayCall} calls {@link #resumeAll} once that may have changed. */
  public Dispatcher(
      Registry registry,
      Engine engine,
      Web web,
      Terms terms,
      BooleanSupplier mayCall,
      LargeCalls large,
      Witness witness,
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
    balancer = new Balancer(random, mayCall);
    this.large = large;
    health = new Health(registry, witness);
    plain = new PlainCalls(terms, engine, registry, balancer, health, timers, random, now);
    timers.at(now + SWEEP_MS, this::sweep);
  }

  public Health health() {
    return health;
  }

  public PlainCalls plainCalls() {
    return plain;
  }

  /** Takes new rules, which hold for the calls that are waiting too. */
  public void follow(RuleBook book, long now) {
    List<Target> unserved = registry.prune().stream().filter(each -> !each.isServed()).toList();
    registry.follow(book);
    health.rulesChanged();
    unserved.stream().filter(Target::isServed).forEach(Target::endBackoff);
    resumeAll(now);
  }

  public List<Registry.ResourceLoad> snapshot() {
    return registry.snapshot(health.cutOff());
  }

  /** Queues one attempt at a call, in place of any that is waiting. */
  public void dispatch(Call call, long notBefore, long now) {
    withdraw(call);
    if (!call.isWanted()) {
      return;
    }
    Target target = registry.target(call.target());
    if (call.isHttp() && target.seats.isEmpty()) {
      registry.seat(origins, target, httpWindow, httpWindow).serving = true;
    }
    if (notBefore > now) {
      target.backingOff.put(call, timers.at(notBefore, then -> dispatch(call, 0, then)));
    } else {
      target.enqueue(call);
      drain(target, now);
    }
  }

  public void withdraw(Call call) {
    Target target = registry.target(call.target());
    target.remove(call);
    Timers.Timer backoff = target.backingOff.remove(call);
    if (backoff != null) {
      backoff.cancel();
    }
  }

  /** Gives an instance a seat at a resource. It gets no call before {@link #activate}. */
  public void seat(Instance instance, Message.Announce offer) {
    int window = Math.max(1, Math.min(offer.window(), MAX_WINDOW));
    int concurrency = offer.concurrency() < 1 ? window : Math.min(offer.concurrency(), window);
    instance.seats.computeIfAbsent(
        offer.resource(),
        name -> registry.seat(instance, registry.target(name), window, concurrency));
  }

  /** Starts calls to a seat. The first instance to return ends the backoff of every call. */
  public void activate(Instance instance, String resource, long now) {
    Seat seat = instance.seats.get(resource);
    if (seat != null && !seat.leaving) {
      activate(seat, now);
    }
  }

  /** Hears that a probe has connected. */
  public void reachable(String origin, long now) {
    Target target = registry.target(origin);
    if (target.unreachable != null) {
      target.unreachable = null;
      activate(target.seats.get(0), now);
    }
  }

  private void activate(Seat seat, long now) {
    Target target = seat.target;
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
    for (Seat seat : instance.seats.values()) {
      seat.leaving = true;
      registry.setServing(seat, false);
    }
    resume(instance, now); // What was waiting for its version may go to another now.
  }

  /** Forgets an instance, and fails the attempts that it had not answered. */
  public void disconnected(Instance instance, String cause, long now) {
    retire(instance, now);
    instance.seats.values().forEach(seat -> seat.target.seats.remove(seat));
    instance.seats.clear();
    Answer lost = Answer.failed("lost the connection to " + instance + ": " + cause);
    instance.flights.values().forEach(flight -> flight.land(lost, false, now));
    instance.flights.clear();
  }

  /** Takes an answer. An instance can answer only what it was sent, and only once. */
  public void answered(Instance instance, long id, Answer answer, long now) {
    Flight flight = instance.flights.remove(id);
    if (flight != null) {
      flight.land(answer, true, now);
      drain(flight.seat.target, now);
    }
  }

  /** Takes a sign of life from a handler. An instance can give it only for what it was sent. */
  public void progressed(Instance instance, Message.Progress news, long now) {
    for (Flight flight : instance.flights.values()) {
      if (flight instanceof Attempt attempt
          && !attempt.isOverdue()
          && attempt.call != null
          && attempt.call.take(news)) {
        attempt.showsLife(now);
      }
    }
  }

  /** Takes the end of an attempt at a URL. After one that could not connect, the rest wait. */
  public void ended(long id, Answer answer, Web.Fate fate, long now) {
    Attempt flight = (Attempt) requireNonNull(origins.flights.remove(id));
    Target target = flight.seat.target;
    if (fate == Web.Fate.UNREACHABLE) {
      target.becomeUnreachable(answer.explanation());
    }
    if (flight.call != null && (fate == Web.Fate.UNREACHABLE || fate == Web.Fate.UNSENT)) {
      engine.unsent(flight.call, now);
    }
    flight.land(answer, fate != Web.Fate.LOST, now);
    if (fate == Web.Fate.ANSWERED) {
      reachable(target.resource, now);
    }
    drain(target, now);
  }

  /** Goes on sending to an instance whose connection has room again. */
  public void resume(Instance instance, long now) {
    instance.seats.values().forEach(seat -> drain(seat.target, now));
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
    Target target = registry.find(resource);
    return target != null && target.turnsAway(maxQueued);
  }

  /** The attempts that have neither an answer nor a timeout. */
  public int inFlight() {
    return inFlight + plain.inFlight();
  }

  private void drain(Target target, long now) {
    target.phaseTwo.drain((pool, call) -> send(target, pool, call, now));
    target.forward.drain((pool, call) -> send(target, pool, call, now));
    plain.drain(target, now);
    while (!target.counted.isEmpty()) {
      Call call = target.counted.iterator().next();
      Seat seat = target.seats.get(0);
      if (!seat.hasRoom(call.isDecided()) || !mayCall.getAsBoolean()) {
        return;
      }
      target.counted.remove(call);
      depart(call, seat, now);
    }
  }

  /** Returns whether the call is done with waiting. */
  private boolean send(Target target, Pool pool, Call call, long now) {
    if (!call.isWanted()) {
      return true;
    } else if (!call.isHttp() && !large.admits(target, call.payloadBytes())) {
      return false;
    }
    Balancer.Need need =
        new Balancer.Need(
            pool,
            call.isDecided(),
            call.isTask(),
            call.attempts() == 0,
            call.lastInstance(),
            List.of());
    Seat seat = balancer.choose(target, need, now);
    if (seat != null) {
      depart(call, seat, now);
    }
    return seat != null;
  }

  private long timeoutMs(Call call) {
    return call.timeoutMs() == 0 ? callTimeoutMs : call.timeoutMs();
  }

  private void depart(Call call, Seat seat, long now) {
    Invocation invocation = call.depart(seat.instance.id());
    if (invocation == null) {
      return;
    }
    call.ranOn(seat.version);
    inFlight++;
    Witness.Sight sight = witness.departed(call, invocation, seat.instance);
    long id = new Attempt(call, seat, sight, now).id;
    if (call.isHttp()) {
      web.send(id, new Web.Attempt(call.url(), sight.invocation(), call.plan()));
    } else {
      seat.instance.outlet.send(id, sight.invocation());
    }
  }

  /**
   * Reports an absence only at its second sight, so that a quick reconnect writes nothing. Its cost
   * does not grow with the calls that it has reported.
   */
  private void sweep(long now) {
    health.forgetAbandoned(now);
    attempts.removeIf(Attempt::letsGo);
    for (Target target : registry.prune()) {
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
        plain.giveUpStranded(target, now);
      }
      drain(target, now); // Seats hang and isolation ends by the clock, with no other cue.
    }
    timers.at(now + SWEEP_MS, this::sweep);
  }

  private void unserved(Target target, Call call, long now) {
    if (!call.isDecided()
        && call.isWanted()
        && call.attempts() == 0
        && (call.isHttp() || engine.kind(target.resource) != null)) {
      health.record(target.resource, Answer.Verdict.FAILED, now, now);
    }
    if (!call.isDecided() || !target.isServed()) {
      engine.unserved(call, now);
    }
  }
}
