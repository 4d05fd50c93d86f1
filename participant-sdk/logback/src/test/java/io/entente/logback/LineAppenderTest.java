package io.entente.logback;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.entente.protocol.internal.message.LogLine;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.wire.MessageTags;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

class LineAppenderTest {
  private final Logger log = (Logger) LoggerFactory.getLogger("shop");
  private final LongAdder dropped = new LongAdder();
  private final LineQueue backlog = new LineQueue(dropped);
  private long now;

  private void attach(double sample, int linesPerSecond) {
    LineAppender appender =
        new LineAppender(
            new LogOptions("shop", org.slf4j.event.Level.INFO, sample, linesPerSecond),
            backlog,
            () -> now);
    appender.setContext(log.getLoggerContext());
    appender.start();
    log.setAdditive(false);
    log.setLevel(Level.DEBUG);
    log.addAppender(appender);
    MDC.put("xid", "x");
  }

  @AfterEach
  void detach() {
    log.detachAndStopAllAppenders();
    MDC.clear();
  }

  private List<LogLine> lines() {
    return backlog.take(LineQueue.MAX_BYTES).lines();
  }

  @Test
  void onlyALineWithAnXidAndTheLevelIsTaken() {
    attach(1, 1000);
    log.debug("too low");
    MDC.put("branch", "a");
    log.info("held {}", 2);
    MDC.put("xid", "not an xid");
    log.error("somebody else's key");
    MDC.clear();
    log.error("outside");
    assertThat(lines())
        .singleElement()
        .satisfies(
            line ->
                assertThat(line)
                    .isEqualTo(
                        new LogLine(
                            line.at(), LogLine.Level.INFO, "x", "a", "shop", "held 2", null)));
    assertThat(dropped.sum()).isZero();
  }

  @Test
  void theXidDecidesTheSampleAndWarningsAlwaysPass() {
    attach(0.25, 1000);
    for (int i = 0; i < 12; i++) {
      MDC.put("xid", "order-" + i);
      log.info("first");
      log.info("second");
      log.warn("trouble");
    }
    List<LogLine> lines = lines();
    assertThat(lines).filteredOn(line -> line.level() == LogLine.Level.WARN).hasSize(12);
    // Services on other releases choose these too.
    assertThat(lines)
        .filteredOn(line -> line.level() == LogLine.Level.INFO)
        .map(LogLine::xid)
        .containsExactly("order-3", "order-3", "order-7", "order-7");
    assertThat(dropped.sum()).isZero();
  }

  @Test
  void aNoisyTransactionStarvesNeitherOthersNorItsOwnError() {
    attach(1, 100);
    IntStream.range(0, 500).forEach(i -> log.info("noise"));
    log.error("the cause");
    MDC.put("xid", "y");
    log.info("quiet");
    Message.Lines batch = backlog.take(LineQueue.MAX_BYTES);
    assertThat(batch.lines()).hasSize(12).map(LogLine::message).endsWith("the cause", "quiet");
    assertThat(batch.dropped()).isEqualTo(490);

    MDC.put("xid", "x");
    now += SECONDS.toNanos(1);
    log.info("the next second");
    assertThat(lines()).hasSize(1);
  }

  @Test
  void allTransactionsTogetherHaveALimit() {
    attach(1, 100);
    for (int i = 0; i < 150; i++) {
      MDC.put("xid", "x" + i);
      log.info("one");
    }
    assertThat(lines()).hasSize(100);
    assertThat(dropped.sum()).isEqualTo(50);
  }

  @Test
  void aFullBacklogDropsLinesAndKeepsRoomForErrors() {
    attach(1, 100_000);
    String page = "a".repeat(LogLine.MAX_TEXT);
    IntStream.range(0, 1000).forEach(i -> log.info(page));
    long kept = 1000 - dropped.sum();
    IntStream.range(0, 1000).forEach(i -> log.error(page));
    assertThat(backlog.bytes()).isLessThanOrEqualTo(LineQueue.MAX_BYTES);
    List<LogLine> lines = lines();
    assertThat(lines.size()).isGreaterThan((int) kept).isEqualTo(2000 - dropped.sum());
    assertThat(backlog.bytes()).isZero();
  }

  @Test
  void aBatchFitsItsSizeOnTheWireWhateverItsText() throws IOException {
    attach(1, 100_000);
    MDC.put("branch", "\ud83d");
    for (String text : List.of("", "\udc00", "€", "😀")) {
      IntStream.range(0, 300).forEach(i -> log.info(text));
      log.info(text.repeat(10_000));
    }
    log.info(null);
    log.error("€".repeat(10_000), new IOException("€".repeat(10_000)));
    int sent = 0;
    while (!backlog.isEmpty()) {
      Message.Lines batch = backlog.take(16_000);
      ByteArrayOutputStream wire = new ByteArrayOutputStream();
      MessageTags.codec().write(batch, wire);
      assertThat(wire.size()).isLessThanOrEqualTo(16_000);
      assertThat(batch.lines()).allMatch(line -> line.message().length() <= LogLine.MAX_TEXT);
      sent += batch.lines().size();
    }
    assertThat(sent).isEqualTo(4 * 301 + 1);
    assertThat(dropped.sum()).as("the error, which fits no batch").isOne();
  }

  @Test
  void aLongStackTraceKeepsItsDeepestCause() {
    attach(1, 1000);
    Exception thrown = new IOException("the disk is full");
    for (int i = 0; i < 20; i++) {
      thrown = new IllegalStateException("layer " + i + "!".repeat(2000), thrown);
    }
    log.error("failed", thrown);
    assertThat(lines().get(0).error())
        .hasSizeLessThanOrEqualTo(LogLine.MAX_TEXT)
        .startsWith("java.lang.IllegalStateException: layer 19")
        .contains("Caused by: java.io.IOException: the disk is full\n\tat ");
  }

  @Test
  void aLostBatchIsOwnedUpToInTheNext() {
    attach(1, 10);
    log.info("sent, and lost");
    log.info("over the limit");
    backlog.lose(backlog.take(LineQueue.MAX_BYTES));
    assertThat(backlog.take(LineQueue.MAX_BYTES)).isEqualTo(new Message.Lines(List.of(), 2));
    assertThat(dropped.sum()).isEqualTo(2);
    assertThat(backlog.isEmpty()).isTrue();
  }

  @Test
  void optionsOutOfRangeAreRefused() {
    assertThatThrownBy(() -> EntenteLogs.builder().sample(Double.NaN))
        .hasMessageContaining("0 and 1");
    assertThatThrownBy(() -> EntenteLogs.builder().linesPerSecond(0))
        .hasMessageContaining("10 and");
  }
}
