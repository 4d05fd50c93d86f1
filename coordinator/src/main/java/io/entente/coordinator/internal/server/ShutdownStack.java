package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/** What to undo, last first. */
final class ShutdownStack implements AutoCloseable {
  private static final long POLL_MS = 10;

  private final Deque<Runnable> stops = new ArrayDeque<>();

  void add(Runnable stop) {
    stops.push(stop);
  }

  EventLoop eventLoop(String name) {
    EventLoopGroup group = new NioEventLoopGroup(1, new DefaultThreadFactory(name));
    add(() -> stop(group));
    return group.next();
  }

  private static void stop(EventLoopGroup threads) {
    threads.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly();
  }

  <T extends ExecutorService> T own(T threads) {
    add(
        () -> {
          threads.shutdownNow();
          boolean interrupted = false;
          while (!threads.isTerminated()) {
            try {
              threads.awaitTermination(1, SECONDS);
            } catch (InterruptedException e) {
              interrupted = true;
            }
          }
          if (interrupted) {
            Thread.currentThread().interrupt();
          }
        });
    return threads;
  }

  /** Waits, for no longer than the grace, until a condition holds on a thread. */
  static void await(EventLoop thread, BooleanSupplier condition, long graceMs) {
    CompletableFuture<Boolean> held = new CompletableFuture<>();
    Runnable check =
        () -> {
          if (condition.getAsBoolean()) {
            held.complete(true);
          }
        };
    Future<?> checks = thread.scheduleWithFixedDelay(check, 0, POLL_MS, MILLISECONDS);
    held.completeOnTimeout(false, graceMs, MILLISECONDS).join();
    checks.cancel(false);
  }

  @Override
  public synchronized void close() {
    while (!stops.isEmpty()) {
      stops.pop().run();
    }
  }
}
