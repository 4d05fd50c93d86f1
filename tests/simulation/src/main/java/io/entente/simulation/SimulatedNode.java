package io.entente.simulation;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.loop.MemoryLimits;
import io.entente.coordinator.internal.server.Features;
import io.entente.coordinator.internal.storage.journal.Journal;
import io.entente.coordinator.internal.storage.journal.RecordBatch;
import io.entente.coordinator.internal.transaction.engine.EngineSettings;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Limits;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator: the real loop on the simulated disk, and a clock that a restart may move. In a
 * cluster another may take over while the old one runs on, and still gets requests.
 */
final class SimulatedNode {
  static final int MAX_OPEN = 60;
  static final int WINDOW = 6;

  private static final long LEASE_MS = 200;
  private static final long EPOCH_MS = 1_800_000_000_000L;
  private static final EngineSettings TERMS =
      new EngineSettings(
          Limits.DEFAULT,
          RetryPolicy.exponential(Duration.ofMillis(20), 2, Duration.ofMillis(500)).jitter(0.2),
          3000,
          2000,
          MAX_OPEN,
          1L << 30,
          800,
          WINDOW,
          WINDOW);

  private final SimulatedWorld world;
  private final SimulatedDisk disk;
  private final InvariantChecker checker;
  private final Function<Life, UrlCaller> web;
  private long offset = EPOCH_MS;
  private @Nullable Life life;
  private @Nullable Life deposed;
  private boolean clustered;
  private Response.@Nullable Refusal shortage;

  /** Whether every batch and every call counts as large. */
  private boolean cramped;

  /** One run of the process, from its start to its crash. What is sent to an ended one is lost. */
  final class Life implements Loop.Host, Loop.Observer {
    private final Loop loop;
    private final SimulatedDisk.Writer journal;
    private long lead = offset;
    private boolean ended;
    private boolean replaced;
    private boolean frozen;

    private Life() {
      disk.start(world.now() + offset);
      journal = disk.open(clustered ? LEASE_MS : Journal.UNLIMITED_LEASE, () -> ended = true);
      loop =
          new Loop(
              TERMS,
              journal,
              this,
              this,
              web.apply(this),
              () -> shortage,
              world.random.split(),
              Features::install);
    }

    /** Hears that it makes a call. */
    void calls(Invocation call) {
      if (replaced) {
        throw new InvariantViolation(call.xid(), "a leader that has been replaced makes a call");
      }
      checker.called(call);
    }

    void callsPlainly() {
      if (replaced) {
        throw new InvariantViolation("", "a leader that has been replaced makes a plain call");
      }
    }

    boolean isOver() {
      return ended;
    }

    void tell(Consumer<Loop> message) {
      if (!ended && !frozen) {
        message.accept(loop);
      }
    }

    @Override
    public long now() {
      return world.now() + lead;
    }

    @Override
    public MemoryLimits memoryLimits() {
      return cramped
          ? new MemoryLimits(
              1L << 30, 300, 0, bytes -> !world.strikes(RareEvent.CALL_WAITS_FOR_MEMORY, 0.05))
          : Loop.Host.super.memoryLimits();
    }

    @Override
    public void execute(Runnable task) {
      world.after(
          0,
          () -> {
            if (!ended) {
              task.run();
            }
          });
    }

    @Override
    public void durable(RecordBatch batch) {
      // The checker hears it from the disk.
    }

    @Override
    public void failed(Throwable cause) {
      if (replaced && !(cause instanceof InvariantViolation)) {
        ended = true; // It has read what its successor wrote.
        return;
      }
      throw cause instanceof InvariantViolation violation
          ? violation
          : new IllegalStateException("the loop has stopped: " + cause, cause);
    }
  }

  SimulatedNode(
      SimulatedWorld world,
      SimulatedDisk disk,
      InvariantChecker checker,
      Function<Life, UrlCaller> web) {
    this.world = world;
    this.disk = disk;
    this.checker = checker;
    this.web = web;
  }

  /** Does something while the disk is nearly full. */
  void shortOfDisk(Runnable action) {
    shortage = new Response.Refusal(ErrorCode.OVERLOADED, "the disk is nearly full");
    action.run();
    shortage = null;
  }

  void start() {
    clustered = world.chance(0.5);
    cramped = world.chance(0.3);
    life = new Life();
    long retention = world.pick(List.of(200L, 3000L, 3_600_000L));
    world.every(
        40,
        () ->
            Stream.of(life, deposed)
                .filter(Objects::nonNull)
                .forEach(each -> each.tell(Loop::tick)));
    world.every(1000, () -> expire(retention));
    world.every(1000, this::misbehave);
  }

  private void expire(long retention) {
    if (life != null) {
      disk.expire(life.now(), retention);
    }
  }

  /** Null while it is down. */
  @Nullable Life life() {
    return life;
  }

  void tell(Consumer<Loop> message) {
    Life asked =
        deposed != null && !deposed.ended && (life == null || world.chance(0.3)) ? deposed : life;
    if (asked != null) {
      if (asked.replaced) {
        world.count(RareEvent.DEPOSED_LEADER_ASKED);
      }
      asked.tell(message);
    }
  }

  /** Sends a request once. It, or its response, may be lost, delayed or doubled. */
  void send(String xid, Request request, Consumer<Response> to) {
    world.carry(
        () ->
            tell(
                loop -> {
                  world.note(xid, () -> "asked: " + request);
                  InvariantChecker.Question question = checker.asked(xid, request);
                  boolean stale = deposed != null && deposed.replaced && deposed.loop.equals(loop);
                  loop.request(
                      request,
                      Principal.ANYONE,
                      response -> {
                        world.note(
                            xid,
                            () ->
                                "answers " + request.getClass().getSimpleName() + ": " + response);
                        // Only a decision stays true whoever leads.
                        if (stale
                            && !(response instanceof Response.State state
                                && state.status().isDecided())) {
                          throw staleAnswer(xid, response);
                        }
                        checker.answered(question, response);
                        world.carry(() -> to.accept(response));
                      });
                }));
  }

  private static InvariantViolation staleAnswer(String xid, Response response) {
    return new InvariantViolation(xid, "a leader that has been replaced answers: " + response);
  }

  private void misbehave() {
    if (world.strikes(RareEvent.COORDINATOR_PAUSED, 0.03)) {
      int leap = world.random.nextInt(5000);
      offset += leap;
      disk.passUnseen(leap);
      if (life != null) {
        life.lead += leap;
      }
      world.note("", () -> "the coordinator's clock leaps, as after a pause");
    }
    if (life != null && !world.isCalm() && world.chance(disk.isIdle() ? 0.03 : 0.2)) {
      world.note("", () -> "the coordinator crashes");
      life.ended = true;
      life.journal.crash();
      life = null;
      world.after(world.random.nextInt(600), this::restart);
    } else if (life != null
        && clustered
        && deposed == null
        && world.strikes(RareEvent.LEADER_REPLACED, 0.1)) {
      replace(life);
    }
  }

  /** An election takes at least the lease, and the old leader may learn of it much later. */
  private void replace(Life old) {
    world.note("", () -> "the leader is cut off");
    old.journal.cutOff();
    old.frozen = world.chance(0.5);
    deposed = old;
    life = null;
    world.after(
        LEASE_MS + world.random.nextInt(300),
        () -> {
          old.replaced = true;
          old.frozen = false;
          // Any write would stall it, so a read that comes first is the hardest case.
          old.tell(
              loop ->
                  loop.request(
                      new Request.GetWatermark(),
                      Principal.ANYONE,
                      response -> {
                        throw staleAnswer("", response);
                      }));
          restart();
          world.after(
              world.random.nextInt(2000),
              () -> {
                old.journal.reconnect();
                old.ended = true;
                deposed = null;
              });
        });
  }

  private void restart() {
    long step =
        world.strikes(RareEvent.CLOCK_BACK, 0.15)
            ? -3_600_000
            : world.strikes(RareEvent.CLOCK_FORWARD, 0.15) ? 3_600_000 : 0;
    offset += step;
    if (deposed == null) {
      disk.mayBeRestored();
    }
    world.note("", () -> "the coordinator starts, with its clock moved by " + step + " ms");
    life = new Life();
  }
}
