package io.entente.logback;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.StackTraceElementProxy;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.LogLine;
import io.entente.sdk.internal.telemetry.LogContext;
import io.netty.buffer.ByteBufUtil;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns Logback's events into lines that the wire and the coordinator take. */
final class LineConverter {
  private static final int MAX_CAUSES = 8;

  /** Above what a line's field names, time and level take on the wire. */
  private static final int OVERHEAD_BYTES = 100;

  private LineConverter() {}

  static LogLine of(ILoggingEvent event, String xid) {
    String branch = event.getMDCPropertyMap().get(LogContext.BRANCH);
    IThrowableProxy thrown = event.getThrowableProxy();
    return new LogLine(
        event.getTimeStamp(),
        level(event),
        xid,
        branch == null ? null : Text.limited(branch, Names.LONGEST),
        Text.limited(event.getLoggerName(), Names.LONGEST),
        Text.limited(String.valueOf(event.getFormattedMessage()), LogLine.MAX_TEXT),
        thrown == null ? null : stackTrace(thrown));
  }

  static LogLine.Level level(ILoggingEvent event) {
    return switch (event.getLevel().toInt()) {
      case Level.ERROR_INT -> LogLine.Level.ERROR;
      case Level.WARN_INT -> LogLine.Level.WARN;
      case Level.INFO_INT -> LogLine.Level.INFO;
      case Level.DEBUG_INT -> LogLine.Level.DEBUG;
      default -> LogLine.Level.TRACE;
    };
  }

  static boolean isSevere(LogLine.Level level) {
    return level.compareTo(LogLine.Level.WARN) >= 0;
  }

  /** An application may use the same key of the logging context for something else. */
  static boolean isName(String text) {
    try {
      Names.check("name", text, Names.LONGEST);
      return true;
    } catch (RefusedException e) {
      return false;
    }
  }

  /** At least its size on the wire. */
  static int bytes(LogLine line) {
    return OVERHEAD_BYTES
        + bytes(line.xid())
        + bytes(line.branch())
        + bytes(line.logger())
        + bytes(line.message())
        + bytes(line.error());
  }

  private static int bytes(@Nullable String text) {
    return text == null ? 0 : ByteBufUtil.utf8Bytes(text);
  }

  /** Each cause gets an equal part of the room, since a plain cut would lose the deepest. */
  private static String stackTrace(IThrowableProxy thrown) {
    List<IThrowableProxy> chain =
        Stream.iterate(thrown, Objects::nonNull, IThrowableProxy::getCause).toList();
    List<IThrowableProxy> shown =
        Stream.concat(
                Stream.of(thrown), chain.stream().skip(Math.max(1, chain.size() - MAX_CAUSES + 1)))
            .toList();
    String between = "\nCaused by: ";
    int room = LogLine.MAX_TEXT / shown.size() - between.length();
    return shown.stream().map(each -> describe(each, room)).collect(Collectors.joining(between));
  }

  private static String describe(IThrowableProxy thrown, int room) {
    StringBuilder text = new StringBuilder(thrown.getClassName());
    if (thrown.getMessage() != null) {
      text.append(": ").append(Text.limited(thrown.getMessage(), room));
    }
    StackTraceElementProxy[] frames = thrown.getStackTraceElementProxyArray();
    int own = frames.length - thrown.getCommonFrames();
    for (int i = 0; i < own && text.length() <= room; i++) {
      text.append("\n\tat ").append(frames[i].getStackTraceElement());
    }
    return Text.limited(text.toString(), room);
  }
}
