package io.entente.coordinator.internal.server.launch;

import ch.qos.logback.classic.pattern.MDCConverter;
import ch.qos.logback.classic.pattern.ThrowableProxyConverter;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.LayoutBase;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;

/** A line of the log as text. Logback's patterns would load a hundred classes for it. */
final class LogLine extends LayoutBase<ILoggingEvent> {
  private final DateTimeFormatter times =
      DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX").withZone(ZoneId.systemDefault());
  private final MDCConverter mdc = new MDCConverter();
  private final ThrowableProxyConverter traces = new ThrowableProxyConverter();

  @Override
  public void start() {
    mdc.start();
    traces.start();
    super.start();
  }

  @Override
  public String doLayout(ILoggingEvent event) {
    String level = event.getLevel().toString();
    String about = mdc.convert(event);
    return times.format(event.getInstant())
        + " "
        + level
        + " ".repeat(6 - level.length())
        + (about.isEmpty() ? "" : "[" + about + "] ")
        + event.getFormattedMessage()
        + System.lineSeparator()
        + traces.convert(event);
  }
}
