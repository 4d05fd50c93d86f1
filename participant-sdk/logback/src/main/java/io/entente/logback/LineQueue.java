package io.entente.logback;

import io.entente.protocol.internal.message.LogLine;
import io.entente.protocol.internal.message.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The lines that wait to be sent, and the count of those left out. Many add, and one takes. */
final class LineQueue {
  static final int MAX_BYTES = 1 << 20;

  /** The rest is kept for warnings and errors. */
  private static final int MAX_CHATTER_BYTES = MAX_BYTES / 4 * 3;

  private record Entry(LogLine line, int bytes) {}

  private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
  private final AtomicInteger bytes = new AtomicInteger();
  private final AtomicLong unreported = new AtomicLong();
  private final LongAdder dropped;

  LineQueue(LongAdder dropped) {
    this.dropped = dropped;
  }

  void add(LogLine line) {
    int size = LineConverter.bytes(line);
    if (bytes.addAndGet(size)
        <= (LineConverter.isSevere(line.level()) ? MAX_BYTES : MAX_CHATTER_BYTES)) {
      entries.add(new Entry(line, size));
    } else {
      bytes.addAndGet(-size);
      countDropped(1);
    }
  }

  void countDropped(int lines) {
    dropped.add(lines);
    unreported.addAndGet(lines);
  }

  /** The coordinator has not read this batch, and so has not heard its count either. */
  void lose(Message.Lines batch) {
    countDropped(batch.lines().size());
    unreported.addAndGet(batch.dropped());
  }

  int bytes() {
    return bytes.get();
  }

  /** Whether it has neither lines nor losses to tell of. */
  boolean isEmpty() {
    return entries.isEmpty() && unreported.get() == 0;
  }

  /** Takes the oldest lines that fit. One that would not fit by itself is dropped. */
  Message.Lines take(int maxBytes) {
    List<LogLine> lines = new ArrayList<>();
    int room = maxBytes;
    for (Entry next = entries.peek(); next != null; next = entries.peek()) {
      if (next.bytes > maxBytes) {
        countDropped(1);
      } else if (next.bytes > room) {
        break;
      } else {
        lines.add(next.line);
        room -= next.bytes;
      }
      entries.remove();
      bytes.addAndGet(-next.bytes);
    }
    return new Message.Lines(lines, unreported.getAndSet(0));
  }
}
