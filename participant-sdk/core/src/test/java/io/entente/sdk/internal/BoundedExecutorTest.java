package io.entente.sdk.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.EventExecutor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BoundedExecutorTest {
  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AutoClose("shutdownGracefully")
  private final EventExecutor loop = new DefaultEventExecutor();

  private final AtomicInteger ran = new AtomicInteger();
  private final AtomicInteger refused = new AtomicInteger();

  @Test
  void slowJobsRunSideBySideUpToTheLimitAndAFullQueueRefuses() {
    BoundedExecutor bounded = new BoundedExecutor(threads, 3, 5, loop);
    Semaphore gate = new Semaphore(0);
    Runnable slow =
        () -> {
          ran.incrementAndGet();
          gate.acquireUninterruptibly();
        };
    for (int i = 0; i < 3; i++) {
      bounded.run(slow, refused::incrementAndGet);
    }
    await().until(() -> ran.get() == 3);
    for (int i = 0; i < 7; i++) {
      bounded.run(slow, refused::incrementAndGet);
    }
    assertThat(ran).hasValue(3);
    assertThat(refused).hasValue(2);
    gate.release(8);
    await().until(() -> ran.get() == 8);
  }

  @Test
  void theJobsOfOneTurnOfTheLoopShareAWorker() {
    List<Runnable> workers = new CopyOnWriteArrayList<>();
    BoundedExecutor bounded = new BoundedExecutor(workers::add, 1, 100, loop);
    int startedInTheTurn =
        loop.submit(
                () -> {
                  IntStream.range(0, 50)
                      .forEach(job -> bounded.run(ran::incrementAndGet, refused::incrementAndGet));
                  return workers.size();
                })
            .syncUninterruptibly()
            .getNow();
    assertThat(startedInTheTurn).isZero();
    await().until(() -> workers.size() == 1);
    workers.get(0).run();
    assertThat(ran).hasValue(50);
  }

  @Test
  void noJobIsLostAmongManySubmitters() {
    BoundedExecutor bounded = new BoundedExecutor(threads, 4, Integer.MAX_VALUE, loop);
    for (int i = 0; i < 4; i++) {
      threads.execute(
          () ->
              IntStream.range(0, 20_000)
                  .forEach(job -> bounded.run(ran::incrementAndGet, refused::incrementAndGet)));
    }
    await().until(() -> ran.get() == 80_000);
  }

  @Test
  void aJobIsRefusedRatherThanRunOnTheEventLoopOrDropped() {
    loop.execute(
        () ->
            new BoundedExecutor(Runnable::run, 1, 1, loop)
                .run(ran::incrementAndGet, refused::incrementAndGet));
    await().until(() -> refused.get() == 1);
    threads.shutdown();
    new BoundedExecutor(threads, 1, 1, loop).run(ran::incrementAndGet, refused::incrementAndGet);
    assertThat(ran).hasValue(0);
    assertThat(refused).hasValue(2);
  }
}
