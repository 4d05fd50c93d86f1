package io.entente.assurance;

import io.entente.coordinator.internal.dispatch.Web;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.engine.Rules;
import io.entente.coordinator.internal.journal.Batch;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Limits;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's process: the real loop on the simulated disk, and a clock that a restart may
 * move.
 */
final class Node {
  static final int MAX_OPEN = 60;
  static final int WINDOW = 6;

  private static final long EPOCH_MS = 1_800_000_000_000L;
  private static final Rules RULES =
      new Rules(
          Limits.DEFAULT,
          RetryPolicy.exponential(Duration.ofMillis(20), 2, Duration.ofMillis(500)).jitter(0.2),
          3000,
          2000,
          MAX_OPEN,
          1L << 30,
          800,
          WINDOW,
          WINDOW);

  private final World world;
  private final Disk disk;
  private final Checker checker;
  private final Function<Life, Web> web;
  private long offset = EPOCH_MS;
  private @Nullable Life life;

  /** One run of the process, from its start to its crash. What is sent to an ended one is lost. */
  final class Life implements Loop.Host {
    private final Loop loop;
    private boolean ended;

    private Life() {
      loop = new Loop(RULES, disk, this, web.apply(this), () -> null, world.random.split());
    }

    boolean isOver() {
      return ended;
    }

    void tell(Consumer<Loop> message) {
      if (!ended) {
        message.accept(loop);
      }
    }

    @Override
    public long now() {
      return world.now() + offset;
    }

    @Override
    public void execute(Runnable task) {
      world.after(0, () -> tell(unused -> task.run()));
    }

    @Override
    public void durable(Batch batch) {
      // The checker hears it from the disk.
    }

    @Override
    public void failed(Throwable cause) {
      throw cause instanceof Violation violation
          ? violation
          : new IllegalStateException("the loop has stopped: " + cause, cause);
    }
  }

  Node(World world, Disk disk, Checker checker, Function<Life, Web> web) {
    this.world = world;
    this.disk = disk;
    this.checker = checker;
    this.web = web;
  }

  void start() {
    life = new Life();
    long retention = world.pick(List.of(200L, 3000L, 3_600_000L));
    world.every(40, () -> tell(Loop::tick));
    world.every(1000, () -> disk.expire(world.now() + offset - retention));
    world.every(1000, this::misbehave);
  }

  /** Null while it is down. */
  @Nullable Life life() {
    return life;
  }

  void tell(Consumer<Loop> message) {
    if (life != null) {
      life.tell(message);
    }
  }

  /** Sends a request once. It, or its response, may be lost, delayed or doubled. */
  void send(String xid, Request request, Consumer<Response> to) {
    world.carry(
        () ->
            tell(
                loop -> {
                  world.note(xid, () -> "asked: " + request);
                  Checker.Question question = checker.asked(xid, request);
                  loop.request(
                      request,
                      Principal.ANYONE,
                      response -> {
                        world.note(
                            xid,
                            () ->
                                "answers " + request.getClass().getSimpleName() + ": " + response);
                        checker.answered(question, response);
                        world.carry(() -> to.accept(response));
                      });
                }));
  }

  private void misbehave() {
    if (world.strikes(Rare.COORDINATOR_PAUSED, 0.03)) {
      offset += world.random.nextInt(5000);
      world.note("", () -> "the coordinator's clock leaps, as after a pause");
    }
    if (life != null && !world.isCalm() && world.chance(disk.isIdle() ? 0.03 : 0.2)) {
      world.note("", () -> "the coordinator crashes");
      life.ended = true;
      life = null;
      disk.crash();
      world.after(world.random.nextInt(600), this::restart);
    }
  }

  private void restart() {
    long step =
        world.strikes(Rare.CLOCK_BACK, 0.15)
            ? -3_600_000
            : world.strikes(Rare.CLOCK_FORWARD, 0.15) ? 3_600_000 : 0;
    offset += step;
    world.note("", () -> "the coordinator starts, with its clock moved by " + step + " ms");
    life = new Life();
  }
}
