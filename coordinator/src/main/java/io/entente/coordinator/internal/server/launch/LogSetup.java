package io.entente.coordinator.internal.server.launch;

import ch.qos.logback.classic.AsyncAppender;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** The command's own logging, set in code because reading XML would slow every start. */
final class LogSetup {
  private static final String APPENDER = "entente";
  private static final String QUEUE = "entente-queue";
  private static final int QUEUED_LINES = 4096;

  private LogSetup() {}

  /** For the server, whose settings say how. It changes only what the command itself has set up. */
  static void adjust(boolean json, String level) {
    if (LoggerFactory.getILoggerFactory() instanceof LoggerContext context
        && context.getLogger(Logger.ROOT_LOGGER_NAME).getAppender(APPENDER)
            instanceof ConsoleAppender<ILoggingEvent> appender) {
      appender.setEncoder(json ? json(context) : text(context));
      // The loop's thread logs, and must not wait for whoever reads standard error.
      var queue = new AsyncAppender();
      queue.setContext(context);
      queue.setName(QUEUE);
      queue.setQueueSize(QUEUED_LINES);
      queue.setNeverBlock(true);
      queue.addAppender(appender);
      queue.start();
      context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(queue);
      context.getLogger(Logger.ROOT_LOGGER_NAME).detachAppender(appender);
      // The libraries' debug lines would bury ours, and may show headers.
      Level chosen = Level.toLevel(level);
      context
          .getLogger(Logger.ROOT_LOGGER_NAME)
          .setLevel(chosen.equals(Level.DEBUG) ? Level.INFO : chosen);
      context.getLogger("io.entente").setLevel(chosen);
    }
  }

  /** Writes what is queued, or gives up after a second. Nothing is logged after it. */
  static void flush() {
    if (LoggerFactory.getILoggerFactory() instanceof LoggerContext context
        && context.getLogger(Logger.ROOT_LOGGER_NAME).getAppender(QUEUE)
            instanceof AsyncAppender queue) {
      queue.stop();
    }
  }

  private static Encoder<ILoggingEvent> text(LoggerContext context) {
    var line = new LogLine();
    line.start();
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setContext(context);
    encoder.setLayout(line);
    encoder.start();
    return encoder;
  }

  private static Encoder<ILoggingEvent> json(LoggerContext context) {
    var encoder = new JsonEncoder();
    encoder.setContext(context);
    encoder.setWithSequenceNumber(false);
    encoder.setWithNanoseconds(false);
    encoder.setWithContext(false);
    encoder.setWithMessage(false);
    encoder.setWithArguments(false);
    encoder.setWithFormattedMessage(true);
    encoder.start();
    return encoder;
  }

  static void configure(LoggerContext context) {
    var appender = new ConsoleAppender<ILoggingEvent>();
    appender.setContext(context);
    appender.setTarget("System.err");
    appender.setName(APPENDER);
    appender.setEncoder(text(context));
    appender.start();
    var root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(Level.INFO);
    root.addAppender(appender);
    // Ratis logs every failed attempt to reach a node. Only its own failures are news.
    context.getLogger("org.apache.ratis").setLevel(Level.OFF);
    context.getLogger("org.apache.ratis.server.raftlog").setLevel(Level.ERROR);
    context.getLogger("org.apache.ratis.server.impl.StateMachineUpdater").setLevel(Level.ERROR);
    // Its gRPC and OpenTelemetry's exporter use the JDK's logging, and the first is as talkative.
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.WARNING);
  }
}
