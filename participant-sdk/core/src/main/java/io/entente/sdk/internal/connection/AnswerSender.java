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
 * Sends the answers to one connection's calls. Alone, each costs a wake-up here, and a wake-up and
 * perhaps a sync on the coordinator. So while the participant is busy, an answer that closely
 * follows another may wait for company, for a small part of the time that its call has taken.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Timers end with the event loop.
final class AnswerSender {
  private static final int BUSY = 16;
  private static final int PART_OF_CALL = 8;
  private static final long LONGEST_WAIT_NANOS = MILLISECONDS.toNanos(8);

  /** An event loop's timers are no finer. */
  private static final long TICK_NANOS = MILLISECONDS.toNanos(1);

  private static final long NEVER = Long.MAX_VALUE;

  private record Ready(long id, Answer answer) {}

  private final EventExecutor loop;
  private final BiConsumer<Long, Answer> wire;
  private final LongSupplier clock;
  private final Queue<Ready> ready = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unanswered = new AtomicInteger();
  private final AtomicBoolean sendingNow = new AtomicBoolean();
  private volatile long sendingAt = NEVER;
  private volatile long sentAt;

  AnswerSender(EventExecutor loop, BiConsumer<Long, Answer> wire, LongSupplier nanos) {
    this.loop = loop;
    this.wire = wire;
    long origin = nanos.getAsLong();
    clock = () -> nanos.getAsLong() - origin;
  }

  /** Gives the way to answer a call that has just arrived, from any thread. */
  Consumer<Answer> expect(long id) {
    long arrived = clock.getAsLong();
    unanswered.incrementAndGet();
    return answer -> {
      ready.add(new Ready(id, answer));
      try {
        schedule(arrived, unanswered.decrementAndGet() >= BUSY);
      } catch (RejectedExecutionException e) {
        ready.clear(); // The client has closed, and the coordinator will call another instance.
      }
    };
  }

  private void schedule(long arrived, boolean busy) {
    long now = clock.getAsLong();
    long wait = Math.min(LONGEST_WAIT_NANOS, (now - arrived) / PART_OF_CALL);
    long due = sentAt + wait;
    if (!busy || wait < TICK_NANOS || due <= now) {
      if (!sendingNow.getAndSet(true)) {
        loop.execute(
            () -> {
              sendingNow.set(false);
              send();
            });
      }
    } else if (due + TICK_NANOS < sendingAt) {
      sendingAt = due;
      loop.schedule(
          () -> {
            sendingAt = NEVER;
            send();
          },
          due - now,
          NANOSECONDS);
    }
  }

  private void send() {
    for (Ready next = ready.poll(); next != null; next = ready.poll()) {
      wire.accept(next.id, next.answer);
    }
    sentAt = clock.getAsLong();
  }
}
