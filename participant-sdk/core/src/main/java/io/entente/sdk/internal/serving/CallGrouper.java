package io.entente.sdk.internal.serving;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.internal.BoundedExecutor;
import io.entente.sdk.internal.barrier.GroupRules;
import io.entente.sdk.internal.barrier.UngroupableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the calls of one resource and phase that are waiting for a thread as a group. No call waits
 * for others to arrive: groups form because only a few run at once.
 */
final class CallGrouper {
  private static final Logger LOG = LoggerFactory.getLogger(CallGrouper.class);
  static final int MAX_GROUP = 32;
  private static final int THREADS_PER_GROUP = 4;

  // After a group has come to nothing, calls run alone for so many times as long as it took. That
  // bounds the share of time that deadlocks and failing handlers can waste.
  private static final int PAUSE_AFTER_NO = 2;
  private static final int PAUSE_AFTER_ERROR = 20;
  private static final long MAX_PAUSE_NANOS = MINUTES.toNanos(1);

  /** Inputs mostly start with their key, so groups mostly lock rows in one order. */
  private static final Comparator<Waiting> BY_INPUT =
      Comparator.comparing(waiting -> waiting.call.input().bytes(), Arrays::compare);

  /** Runs a resource's calls in the calling thread. */
  interface Runner {
    Answer alone(Invocation call);

    /** After a null or an exception, each has to be run alone. */
    @Nullable List<Answer> together(List<Invocation> calls) throws Exception;
  }

  private record Waiting(Invocation call, Consumer<Answer> reply) {}

  private final Runner runner;
  private final BoundedExecutor executor;
  private final int mostGroups;
  private final LongSupplier nanos;
  private final Deque<Waiting> queue = new ArrayDeque<>();
  private final AtomicBoolean ungroupable = new AtomicBoolean();
  private int groups;
  private boolean groupStarting;
  private volatile long pausedUntil;

  CallGrouper(Runner runner, BoundedExecutor executor, int threads, LongSupplier nanos) {
    this.runner = runner;
    this.executor = executor;
    this.nanos = nanos;
    mostGroups = Math.max(1, threads / THREADS_PER_GROUP);
    pausedUntil = nanos.getAsLong();
  }

  void run(Invocation call, Consumer<Answer> reply) {
    Waiting waiting = new Waiting(call, reply);
    if (isPaused() || !GroupRules.isPredictable(call) || !executor.countQueued(1)) {
      runAlone(waiting);
      return;
    }
    synchronized (this) {
      queue.add(waiting);
    }
    startGroup();
  }

  private boolean isPaused() {
    return ungroupable.get() || nanos.getAsLong() - pausedUntil < 0;
  }

  private void runAlone(Waiting waiting) {
    executor.run(
        () -> waiting.reply.accept(runner.alone(waiting.call)),
        () -> waiting.reply.accept(CallRunner.NO_ROOM));
  }

  private void startGroup() {
    synchronized (this) {
      if (groupStarting || groups == mostGroups || queue.isEmpty()) {
        return;
      }
      groupStarting = true;
      groups++;
    }
    executor.run(
        () -> takeGroup(this::runGroup),
        () ->
            takeGroup(group -> group.forEach(waiting -> waiting.reply.accept(CallRunner.NO_ROOM))));
  }

  private void takeGroup(Consumer<List<Waiting>> work) {
    List<Waiting> group = new ArrayList<>();
    synchronized (this) {
      groupStarting = false;
      while (group.size() < MAX_GROUP && !queue.isEmpty()) {
        group.add(queue.remove());
      }
    }
    executor.countQueued(-group.size());
    startGroup();
    work.accept(group);
    synchronized (this) {
      groups--;
    }
    startGroup();
  }

  private void runGroup(List<Waiting> group) {
    if (group.size() == 1) {
      group.get(0).reply.accept(runner.alone(group.get(0).call));
      return;
    }
    group.sort(BY_INPUT);
    List<Answer> answers = isPaused() ? null : attempt(group.stream().map(Waiting::call).toList());
    for (int i = 0; i < group.size(); i++) {
      if (answers == null) {
        runAlone(group.get(i));
      } else {
        group.get(i).reply.accept(answers.get(i));
      }
    }
  }

  private @Nullable List<Answer> attempt(List<Invocation> calls) {
    long start = nanos.getAsLong();
    int pause = PAUSE_AFTER_NO;
    try {
      List<Answer> answers = runner.together(calls);
      if (answers != null) {
        return answers;
      }
    } catch (UngroupableException e) {
      if (!ungroupable.getAndSet(true)) {
        LOG.warn(
            "{} of {} runs without group commit, since {}",
            calls.get(0).phase(),
            calls.get(0).resource(),
            e.getMessage());
      }
    } catch (Throwable e) {
      LOG.debug(
          "a group of {} calls to {} failed, and they run again alone",
          calls.size(),
          calls.get(0).resource(),
          e);
      pause = PAUSE_AFTER_ERROR;
    }
    long now = nanos.getAsLong();
    pauseUntil(now + Math.min(MAX_PAUSE_NANOS, pause * (now - start)));
    return null;
  }

  private synchronized void pauseUntil(long time) {
    if (time - pausedUntil > 0) {
      pausedUntil = time;
    }
  }
}
