package io.entente.sdk.internal;

import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A bounded share of an executor. Workers start one another and drain a common queue, so a burst of
 * quick jobs costs a few thread wake-ups and not one each, while slow jobs still run side by side.
 */
public final class BoundedExecutor {
  private final Executor executor;
  private final int concurrency;
  private final int capacity;
  private final EventExecutor loop;
  private final Deque<Job> queue = new ArrayDeque<>();
  private int queuedElsewhere;
  private int workers;
  private boolean workerStarting;

  /** Exactly one of the two runs, and neither may throw. */
  private record Job(Runnable work, Runnable refusal) {}

  /**
   * Jobs never run on {@code loop}, even if the executor runs a task on the thread that gave it.
   */
  public BoundedExecutor(Executor executor, int concurrency, int capacity, EventExecutor loop) {
    this.executor = executor;
    this.concurrency = concurrency;
    this.capacity = capacity;
    this.loop = loop;
  }

  /** Runs {@code work} on the executor or, if there is no room, {@code refusal} on any thread. */
  public void run(Runnable work, Runnable refusal) {
    boolean accepted;
    synchronized (this) {
      accepted = queue.size() < capacity && queue.add(new Job(work, refusal));
    }
    if (accepted) {
      addWorker();
    } else {
      refusal.run();
    }
  }

  /** How many jobs wait for a thread. */
  public synchronized int queued() {
    return queue.size() + queuedElsewhere;
  }

  /**
   * Counts jobs that wait in their owner's queue, from which it will give several as one. Past the
   * capacity it counts no more, and says no.
   */
  public synchronized boolean countQueued(int change) {
    boolean fits = queuedElsewhere + change <= capacity;
    queuedElsewhere += fits ? change : 0;
    return fits;
  }

  public synchronized int running() {
    return workerStarting ? workers - 1 : workers;
  }

  private void addWorker() {
    synchronized (this) {
      if (workerStarting || workers == concurrency || queue.isEmpty()) {
        return;
      }
      workerStarting = true;
      workers++;
    }
    if (loop.inEventLoop() && !loop.isShuttingDown()) {
      // At the end of the turn, or the worker would wake and sleep again for each message.
      loop.execute(this::startWorker);
    } else {
      startWorker();
    }
  }

  private void startWorker() {
    try {
      executor.execute(this::work);
    } catch (RuntimeException | OutOfMemoryError e) {
      workerRefused();
    }
  }

  private void workerRefused() {
    List<Job> orphans = new ArrayList<>();
    synchronized (this) {
      workerStarting = false;
      if (--workers == 0) {
        orphans.addAll(queue);
        queue.clear();
      }
    }
    orphans.forEach(job -> job.refusal.run());
  }

  private void work() {
    if (loop.inEventLoop()) {
      workerRefused();
      return;
    }
    for (Job job = next(true); job != null; job = next(false)) {
      addWorker();
      job.work.run();
      Thread.interrupted(); // One job's interrupt must not reach the next.
    }
  }

  private synchronized @Nullable Job next(boolean first) {
    workerStarting &= !first;
    if (queue.isEmpty()) {
      workers--;
    }
    return queue.poll();
  }
}
