package io.entente.logback;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.sdk.internal.connection.CoordinatorLink;
import io.entente.sdk.internal.telemetry.ObservedClient;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends the backlog one batch at a time, each once, and only while the connection has room. Its
 * state belongs to the link's event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the event loop.
final class LineSender {
  private static final int MAX_BATCH_BYTES = 64 * 1024;
  private static final int ENVELOPE_BYTES = 100;
  private static final long TICK_MS = 200;
  private static final long FLUSH_MS = 1000;

  /** After each failure in a row it skips twice as many ticks, up to half a minute of them. */
  private static final int MAX_PAUSE_TICKS = 150;

  private final ObservedClient client;
  private final CoordinatorLink link;
  private final LineQueue backlog;
  private final CompletableFuture<Boolean> flushed = new CompletableFuture<>();
  private boolean inFlight;
  private boolean flushing;
  private int pauseTicks;
  private int ticksToSkip;

  LineSender(ObservedClient client, LineQueue backlog) {
    this.client = client;
    link = client.link();
    this.backlog = backlog;
  }

  void start() {
    link.loop().scheduleWithFixedDelay(this::tick, TICK_MS, TICK_MS, MILLISECONDS);
  }

  /** Sends what is left, unless that fails or is slow. */
  void flush() {
    link.loop()
        .execute(
            () -> {
              flushing = true;
              send();
            });
    flushed.completeOnTimeout(false, FLUSH_MS, MILLISECONDS).join();
  }

  private void tick() {
    if (ticksToSkip > 0) {
      ticksToSkip--;
    } else {
      send();
    }
  }

  private void send() {
    if (inFlight || flushed.isDone()) {
      return;
    }
    if (backlog.isEmpty() || !link.hasRoom()) {
      rest();
      return;
    }
    Message.Lines batch = backlog.take(batchBytes());
    inFlight = true;
    // In a turn of its own, since a batch that cannot be sent fails within this call.
    link.tellOnce(batch).whenCompleteAsync((ok, error) -> answered(batch, error), link.loop());
  }

  private int batchBytes() {
    return Math.min(MAX_BATCH_BYTES, link.limits().requestBytes()) - ENVELOPE_BYTES;
  }

  private void answered(Message.Lines batch, @Nullable Throwable error) {
    inFlight = false;
    if (error == null) {
      client.linesSent().add(batch.lines().size());
      pauseTicks = 0;
      if (flushing || backlog.bytes() >= batchBytes()) {
        send();
      }
    } else {
      if (error instanceof RefusedException refused && refused.code() == ErrorCode.OVERLOADED) {
        client.linesDropped().add(batch.lines().size()); // The coordinator has counted them too.
      } else {
        backlog.lose(batch);
      }
      pauseTicks = Math.min(MAX_PAUSE_TICKS, 2 * pauseTicks + 1);
      ticksToSkip = pauseTicks;
      rest();
    }
  }

  private void rest() {
    if (flushing) {
      flushed.complete(true);
    }
  }
}
