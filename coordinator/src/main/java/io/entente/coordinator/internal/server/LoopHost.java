package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.loop.MemoryLimits;
import io.entente.coordinator.internal.memory.MemoryBudget;
import io.entente.coordinator.internal.monitor.LoopTelemetry;
import io.entente.coordinator.internal.storage.journal.RocksJournal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.netty.channel.EventLoop;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Runs the loop on a Netty event loop, and lets other threads ask it things. */
final class LoopHost implements Loop.Host, RocksJournal.Observer {
  private static final long PATIENCE_SECONDS = 10;

  private final EventLoop thread;
  private final LoopTelemetry telemetry;
  private final Consumer<Throwable> failure;
  private final LongSupplier clock;
  private final MemoryBudget budget;
  private final Set<CompletableFuture<?>> asking = ConcurrentHashMap.newKeySet();
  private volatile boolean ended;

  LoopHost(NodeServices services, Consumer<Throwable> failure) {
    thread = services.loopThread();
    clock = services.clock();
    telemetry = services.monitoring().telemetry;
    budget = services.budget();
    this.failure = failure;
  }

  @Override
  public long now() {
    return clock.getAsLong();
  }

  @Override
  public MemoryLimits memoryLimits() {
    return MemoryLimits.of(budget.backlogBytes, budget.calls::hasRoom);
  }

  /** Frees the threads that wait for a loop that has halted. */
  void end() {
    ended = true;
    asking.forEach(answer -> answer.cancel(false));
  }

  @Override
  public void execute(Runnable task) {
    thread.execute(task);
  }

  /** Runs a question on the loop's thread, and waits for it to give its answer. */
  @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
  <T> T ask(Consumer<Consumer<T>> question) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    asking.add(answer);
    if (ended) {
      answer.cancel(false);
    }
    try {
      thread.execute(() -> question.accept(answer::complete));
      return answer.get(PATIENCE_SECONDS, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RefusedException(ErrorCode.UNAVAILABLE, "the coordinator is stopping");
    } catch (ExecutionException
        | TimeoutException
        | RejectedExecutionException
        | CancellationException e) {
      throw new RefusedException(
          ErrorCode.UNAVAILABLE, "the coordinator or its disk is not responding");
    } finally {
      asking.remove(answer);
    }
  }

  <T> T read(Supplier<T> value) {
    return ask(answer -> answer.accept(value.get()));
  }

  @Override
  public void synced(long bytes, long nanos) {
    telemetry.synced(bytes, nanos);
  }

  @Override
  public void failed(Throwable cause) {
    failure.accept(cause);
  }
}
