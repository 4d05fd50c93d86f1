package io.entente.coordinator.internal.features.logs;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.monitor.ServerMetrics;
import io.entente.coordinator.internal.storage.journal.JournalException;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.LogLine;
import io.entente.protocol.internal.message.Message;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes services' log lines off the loop's thread, and drops them rather than hold it up. */
public final class LineIntake {
  private static final Logger LOG = LoggerFactory.getLogger(LineIntake.class);
  private static final int MAX_QUEUED_CHARS = 2 << 20;

  /**
   * The loop's thread decodes them. A refusal makes an SDK pause, which leaves it to the commits.
   */
  static final int LINES_A_SECOND = 10_000;

  private static final int LINE_WEIGHT = 100;
  private static final int MAX_LOGGER = 200;

  /** A line from further in the future would stay on top of every search. */
  private static final long MAX_SKEW_MS = 60_000;

  private final LineStore store;
  private final Executor writer;
  private final BooleanSupplier diskIsLow;
  private final LongSupplier clock;
  private final Semaphore room = new Semaphore(MAX_QUEUED_CHARS);
  private final LongAdder stored = new LongAdder();
  private final LongAdder dropped = new LongAdder();
  private final LongAdder unsent = new LongAdder();
  private boolean failing;
  private long second;
  private long offered;

  /** Takes a {@code writer} of one thread. */
  public LineIntake(
      LineStore store,
      Executor writer,
      BooleanSupplier diskIsLow,
      LongSupplier clock,
      ServerMetrics metrics) {
    this.store = store;
    this.writer = writer;
    this.diskIsLow = diskIsLow;
    this.clock = clock;
    String help = "Services' log lines";
    metrics.follow("lines", help, stored::sum, "fate", "stored");
    metrics.follow("lines", help, dropped::sum, "fate", "dropped");
    metrics.follow("lines", help, unsent::sum, "fate", "unsent");
  }

  /** Says whether it has room for them. One thread calls it, which it never blocks. */
  public boolean offer(Instance from, Message.Lines message) {
    unsent.add(Math.max(0, Math.min(message.dropped(), Integer.MAX_VALUE)));
    if (message.lines().isEmpty()) {
      return true;
    }
    long now = clock.getAsLong() / 1000;
    offered = (now == second ? offered : 0) + message.lines().size();
    second = now;
    int weight = message.lines().stream().mapToInt(LineIntake::weigh).sum();
    if (offered <= LINES_A_SECOND && !diskIsLow.getAsBoolean() && room.tryAcquire(weight)) {
      try {
        writer.execute(() -> write(from, message.lines(), weight));
        return true;
      } catch (RejectedExecutionException stopping) {
        room.release(weight);
      }
    }
    dropped.add(message.lines().size());
    return false;
  }

  private static int weigh(LogLine line) {
    return LINE_WEIGHT
        + Stream.of(line.xid(), line.branch(), line.logger(), line.message(), line.error())
            .mapToInt(text -> text == null ? 0 : text.length())
            .sum();
  }

  private void write(Instance from, List<LogLine> lines, int weight) {
    int written = 0;
    try {
      List<LineStore.Stored> kept =
          lines.stream()
              .filter(line -> isXid(line.xid()))
              .map(line -> new LineStore.Stored(from.application(), from.id(), bounded(line)))
              .toList();
      if (!kept.isEmpty()) {
        store.append(kept);
        failing = false;
      }
      written = kept.size();
    } catch (JournalException e) {
      if (!failing) {
        LOG.warn("dropping services' log lines: {}", Text.cause(e));
      }
      failing = true;
    } finally {
      stored.add(written);
      dropped.add((long) lines.size() - written);
      room.release(weight);
    }
  }

  /** Other code may have put anything under that key of the logging context. */
  private static boolean isXid(String text) {
    try {
      Names.check("xid", text, Names.LONGEST);
      return true;
    } catch (RefusedException e) {
      return false;
    }
  }

  private LogLine bounded(LogLine line) {
    long now = clock.getAsLong();
    return new LogLine(
        line.at() < 0 || line.at() > now + MAX_SKEW_MS ? now : line.at(),
        line.level(),
        line.xid(),
        line.branch() == null ? null : Text.limited(line.branch(), Names.LONGEST),
        Text.limited(line.logger(), MAX_LOGGER),
        Text.limited(line.message(), LogLine.MAX_TEXT),
        line.error() == null ? null : Text.limited(line.error(), LogLine.MAX_TEXT));
  }
}
