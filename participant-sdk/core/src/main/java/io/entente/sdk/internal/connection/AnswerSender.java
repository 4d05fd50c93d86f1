package io.entente.sdk.internal.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.protocol.internal.message.Answer;
import io.netty.util.concurrent.EventExecutor;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Sends the answers to one connection's calls. Those of a busy participant's slow calls leave a few
 * at a time, since alone each would cost a wake-up here, and a wake-up and perhaps a sync on the
 * coordinator. Any other leaves at once.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Timers end with the event loop.
final class AnswerSender {
  private static final long INTERVAL_NANOS = MILLISECONDS.toNanos(2);
  private static final long SLOW_NANOS = 4 * INTERVAL_NANOS;
  private static final int BUSY = 16;

  private record Ready(long id, Answer answer) {}

  private final EventExecutor loop;
  private final BiConsumer<Long, Answer> wire;
  private final LongSupplier nanos;
  private final Queue<Ready> ready = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unanswered = new AtomicInteger();
  private final AtomicBoolean sendingSoon = new AtomicBoolean();
  private final AtomicBoolean sendingAtIntervals = new AtomicBoolean();

  AnswerSender(EventExecutor loop, BiConsumer<Long, Answer> wire, LongSupplier nanos) {
    this.loop = loop;
    this.wire = wire;
    this.nanos = nanos;
  }

  /** Gives the way to answer a call that has just arrived, from any thread. */
  Consumer<Answer> expect(long id) {
    long arrived = nanos.getAsLong();
    unanswered.incrementAndGet();
    return answer -> {
      ready.add(new Ready(id, answer));
      if (unanswered.decrementAndGet() < BUSY || nanos.getAsLong() - arrived < SLOW_NANOS) {
        start(sendingSoon, this::sendSoon);
      } else {
        start(sendingAtIntervals, this::sendAtIntervals);
      }
    };
  }

  private void start(AtomicBoolean started, Runnable task) {
    if (!started.getAndSet(true)) {
      try {
        loop.execute(task);
      } catch (RejectedExecutionException e) {
        ready.clear(); // The client has closed, and the coordinator will call another instance.
      }
    }
  }

  private void sendSoon() {
    sendingSoon.set(false);
    sendReady();
  }

  private void sendAtIntervals() {
    if (sendReady()) {
      loop.schedule(this::sendAtIntervals, INTERVAL_NANOS, NANOSECONDS);
    } else {
      sendingAtIntervals.set(false);
      sendReady(); // What came just before that.
    }
  }

  /** Says whether there were any. */
  private boolean sendReady() {
    boolean any = false;
    for (Ready next = ready.poll(); next != null; next = ready.poll()) {
      wire.accept(next.id, next.answer);
      any = true;
    }
    return any;
  }
}
