package io.entente.coordinator.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.engine.Call;
import io.entente.coordinator.internal.engine.Engine;
import io.entente.coordinator.internal.engine.Rules;
import io.entente.coordinator.internal.engine.Timers;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Carries the engine's calls to instances, and tells the engine how each attempt ended. */
public final class Dispatcher {
  private static final long SWEEP_MS = 500;
  private static final int MAX_WINDOW = 4096;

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

  /** Counts down: ids below zero are the coordinator's, and those above are the client's. */
  private long lastId;

  private int inFlight;

  /**
   * An attempt that has no answer yet. It keeps its place in the window after it times out, since
   * the handler may still be running and more calls would only pile up behind it.
   */
  final class Flight {
    private final long id;
    private final Call call;
    private final Seat seat;
    private final Witness.Sight sight;
    private final Timers.Timer timeout;
    private boolean timedOut;

    private Flight(long id, Call call, Seat seat, Witness.Sight sight, long now) {
      this.id = id;
      this.sight = sight;
      this.call = call;
      this.seat = seat;
      timeout = timers.at(now + timeoutMs(), this::timeOut);
    }

    private long timeoutMs() {
      return call.timeoutMs() == 0 ? callTimeoutMs : call.timeoutMs();
    }

    private void timeOut(long now) {
      timedOut = true;
      inFlight--;
      Answer silence =
          Answer.failed(
              "no answer from "
                  + (call.isHttp() ? call.url() : seat.instance)
                  + " within "
                  + Durations.format(timeoutMs()));
      sight.ended(silence);
      engine.answered(call, silence, now);
      if (call.isHttp()) {
        web.abandon(id);
      }
    }

    private void land(Answer answer, boolean heard, long now) {
      call.land(heard);
      seat.count(call, -1);
      if (!timedOut) {
        timeout.cancel();
        inFlight--;
        sight.ended(answer);
      }
      // A late failure was counted when it timed out, but a late yes or no still settles the call.
      Answer.Verdict verdict = answer.verdict();
      if (!timedOut
          || verdict == Answer.Verdict.DONE
          || (verdict != Answer.Verdict.FAILED && !call.isDecided())) {
        engine.answered(call, answer, now);
      }
    }
  }

  /** Whoever says no to {@code mayCall} calls {@link #resumeAll} once that may have changed. */
  public Dispatcher(
      Registry registry,
      Engine engine,
      Web web,
      Rules rules,
      BooleanSupplier mayCall,
      Witness witness,
      long now) {
    this.witness = witness;
    this.mayCall = mayCall;
    this.web = web;
    httpWindow = rules.httpWindow();
    maxQueued = rules.maxQueued();
    this.registry = registry;
    this.engine = engine;
    callTimeoutMs = rules.callTimeoutMs();
    timers.at(now + SWEEP_MS, this::sweep);
  }

  /** Queues one attempt at a call, in place of any that is waiting. */
  public void dispatch(Call call, long notBefore, long now) {
    withdraw(call);
    if (!call.isWanted()) {
      return;
    }
    Target target = registry.target(call.target());
    if (call.isHttp() && target.seats.isEmpty()) {
      Seat seat = new Seat(origins, target, httpWindow);
      seat.serving = true;
      target.seats.add(seat);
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
  public void seat(Instance instance, String resource, int window) {
    if (!instance.seats.containsKey(resource)) {
      Target target = registry.target(resource);
      Seat seat = new Seat(instance, target, Math.max(1, Math.min(window, MAX_WINDOW)));
      instance.seats.put(resource, seat);
      target.seats.add(seat);
    }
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
    if (!target.isServed()) {
      target.backingOff.forEach(
          (call, backoff) -> {
            backoff.cancel();
            target.enqueue(call);
          });
      target.backingOff.clear();
    }
    target.absentBefore = false;
    target.forgetReports();
    registry.setServing(seat, true);
    drain(target, now);
  }

  /** Sends an instance no more calls. Its answers still count. */
  public void retire(Instance instance) {
    for (Seat seat : instance.seats.values()) {
      seat.leaving = true;
      registry.setServing(seat, false);
    }
  }

  /** Forgets an instance, and fails the attempts that it had not answered. */
  public void disconnected(Instance instance, String cause, long now) {
    retire(instance);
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

  /** Takes the end of an attempt at a URL. After one that could not connect, the rest wait. */
  public void ended(long id, Answer answer, Web.Fate fate, long now) {
    Flight flight = requireNonNull(origins.flights.remove(id));
    Target target = flight.seat.target;
    if (fate == Web.Fate.UNREACHABLE) {
      target.becomeUnreachable(answer.explanation());
    }
    if (fate == Web.Fate.UNREACHABLE || fate == Web.Fate.UNSENT) {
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
  }

  /** Turns new work away from a target that is far behind, and returns whether it did. */
  public boolean turnsAway(String resource) {
    Target target = registry.find(resource);
    return target != null && target.turnsAway(maxQueued);
  }

  /** The attempts that have neither an answer nor a timeout. */
  public int inFlight() {
    return inFlight;
  }

  private void drain(Target target, long now) {
    drain(target, target.phaseTwo, now);
    drain(target, target.forward, now);
    drain(target, target.counted, now);
  }

  private void drain(Target target, Set<Call> queue, long now) {
    while (!queue.isEmpty()) {
      Call call = queue.iterator().next();
      Seat seat = target.choose(call, queue == target.counted);
      if (seat == null || !mayCall.getAsBoolean()) {
        return;
      }
      queue.remove(call);
      Invocation invocation = call.depart(seat.instance.id());
      if (invocation != null) {
        seat.count(call, 1);
        inFlight++;
        long id = --lastId;
        Witness.Sight sight = witness.departed(call, invocation, seat.instance);
        seat.instance.flights.put(id, new Flight(id, call, seat, sight, now));
        if (call.isHttp()) {
          web.send(id, new Web.Attempt(call.url(), sight.invocation(), call.plan()));
        } else {
          seat.instance.outlet.send(id, sight.invocation());
        }
      }
    }
  }

  /**
   * Reports an absence only at its second sight, so that a quick reconnect writes nothing. Its cost
   * does not grow with the calls that it has reported.
   */
  private void sweep(long now) {
    for (Target target : registry.prune()) {
      target.noteBacklog();
      if (target.unreachable != null) {
        web.probe(target.resource);
      }
      if (!target.isServed()) {
        if (target.absentBefore) {
          target.takeUnreported().forEach(call -> engine.unserved(call, now));
        }
        target.absentBefore = true;
      }
    }
    timers.at(now + SWEEP_MS, this::sweep);
  }
}
