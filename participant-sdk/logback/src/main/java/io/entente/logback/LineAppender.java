package io.entente.logback;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import io.entente.protocol.internal.message.LogLine;
import io.entente.sdk.internal.telemetry.LogContext;
import java.util.function.LongSupplier;
import java.util.zip.CRC32;

/**
 * Chooses the lines to send, on the thread that logs them. Nothing on a line's way to the
 * coordinator logs anything itself.
 */
final class LineAppender extends UnsynchronizedAppenderBase<ILoggingEvent> {
  private final LogLine.Level lowest;
  private final double sample;
  private final LineQueue backlog;
  private final LineRateLimit chatter;

  /** Its own, since the error that ends a noisy transaction is the line that is looked for. */
  private final LineRateLimit trouble;

  LineAppender(LogOptions options, LineQueue backlog, LongSupplier nanoTime) {
    lowest = LogLine.Level.valueOf(options.level().name());
    sample = options.sample();
    this.backlog = backlog;
    chatter = new LineRateLimit(options.linesPerSecond(), nanoTime);
    trouble = new LineRateLimit(options.linesPerSecond(), nanoTime);
  }

  @Override
  protected void append(ILoggingEvent event) {
    String xid = event.getMDCPropertyMap().get(LogContext.XID);
    // A coordinator that is embedded in this process is no part of the service.
    if (xid == null || event.getLoggerName().startsWith("io.entente.coordinator.")) {
      return;
    }
    LogLine.Level level = LineConverter.level(event);
    boolean severe = LineConverter.isSevere(level);
    if (level.compareTo(lowest) < 0 || !(severe || isSampled(xid)) || !LineConverter.isName(xid)) {
      return;
    }
    if ((severe ? trouble : chatter).take(xid)) {
      backlog.add(LineConverter.of(event, xid));
    } else {
      backlog.countDropped(1);
    }
  }

  /** Every service, in every release, must come to the same answer. */
  private boolean isSampled(String xid) {
    CRC32 hash = new CRC32();
    hash.update(xid.getBytes(UTF_8));
    return hash.getValue() < sample * (1L << Integer.SIZE);
  }
}
