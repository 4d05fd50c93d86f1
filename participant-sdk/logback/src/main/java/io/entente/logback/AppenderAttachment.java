package io.entente.logback;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggerContextListener;
import io.entente.sdk.internal.telemetry.ClientObserver;
import io.entente.sdk.internal.telemetry.ObservedClient;
import org.slf4j.ILoggerFactory;
import org.slf4j.LoggerFactory;

/** Keeps an appender on its logger until the client closes. A new configuration takes it off. */
final class AppenderAttachment implements ClientObserver, LoggerContextListener {
  private final Logger logger;
  private final LineAppender appender;
  private final LineSender sender;
  private boolean closed;

  private AppenderAttachment(Logger logger, LineAppender appender, LineSender sender) {
    this.logger = logger;
    this.appender = appender;
    this.sender = sender;
  }

  static ClientObserver of(ObservedClient client, LogOptions options) {
    ILoggerFactory factory = LoggerFactory.getILoggerFactory();
    if (!(factory instanceof LoggerContext context)) {
      throw new IllegalStateException(
          "log lines can be sent only from Logback, and SLF4J logs to "
              + factory.getClass().getName());
    }
    LineQueue backlog = new LineQueue(client.linesDropped());
    LineAppender appender = new LineAppender(options, backlog, System::nanoTime);
    appender.setContext(context);
    appender.setName("entente");
    LineSender sender = new LineSender(client, backlog);
    sender.start();
    AppenderAttachment attachment =
        new AppenderAttachment(context.getLogger(options.logger()), appender, sender);
    context.addListener(attachment);
    attachment.onReset(context);
    return attachment;
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      logger.detachAppender(appender);
      appender.stop();
    }
    logger.getLoggerContext().removeListener(this);
    sender.flush();
  }

  @Override
  public boolean isResetResistant() {
    return true;
  }

  @Override
  public synchronized void onReset(LoggerContext context) {
    if (!closed) {
      appender.start();
      logger.addAppender(appender);
    }
  }

  @Override
  public void onStart(LoggerContext context) {}

  @Override
  public void onStop(LoggerContext context) {}

  @Override
  public void onLevelChange(Logger changed, Level level) {}
}
