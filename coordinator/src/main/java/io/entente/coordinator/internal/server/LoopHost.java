package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.engine.Entry;
import io.entente.coordinator.internal.engine.Event;
import io.entente.coordinator.internal.journal.Batch;
import io.entente.coordinator.internal.journal.RocksJournal;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.netty.channel.EventLoop;
import java.util.List;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the loop on a Netty event loop, and lets other threads ask it things. */
final class LoopHost implements Loop.Host, RocksJournal.Observer {
  private static final Logger LOG = LoggerFactory.getLogger(LoopHost.class);
  private static final long PATIENCE_SECONDS = 10;

  private final EventLoop thread;
  private final Metrics metrics;
  private final Consumer<Throwable> failure;
  private final LongSupplier clock;
  private final Set<CompletableFuture<?>> asking = ConcurrentHashMap.newKeySet();
  private volatile boolean ended;

  LoopHost(EventLoop thread, LongSupplier clock, Metrics metrics, Consumer<Throwable> failure) {
    this.thread = thread;
    this.clock = clock;
    this.metrics = metrics;
    this.failure = failure;
  }

  @Override
  public long now() {
    return clock.getAsLong();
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
  public void durable(Batch batch) {
    metrics.durable(batch);
    // One line for a batch, so that an outage cannot flood the log.
    List<String> stuck =
        batch.entries().stream()
            .filter(
                entry ->
                    entry.event() instanceof Event.Stuck
                        || entry.event() instanceof Event.Exhausted)
            .map(Entry::xid)
            .toList();
    if (!stuck.isEmpty()) {
      LOG.warn("stuck: {}; see: entente tx show {}", Text.list(stuck), stuck.get(0));
    }
  }

  @Override
  public void synced(long bytes, long nanos) {
    metrics.synced(bytes, nanos);
  }

  @Override
  public void failed(Throwable cause) {
    failure.accept(cause);
  }
}
