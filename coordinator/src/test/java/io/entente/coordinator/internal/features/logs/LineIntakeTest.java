package io.entente.coordinator.internal.features.logs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.entente.coordinator.internal.api.query.TimeRange;
import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.monitor.ServerMetrics;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.protocol.internal.message.LogLine;
import io.entente.protocol.internal.message.Message;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LineIntakeTest {
  private static final long NOW = 1_000_000;
  private static final int MIB = 1 << 20;

  @TempDir Path data;
  private final Instance sender = new Instance("shop", "1", "-", null);
  private final ServerMetrics metrics = new ServerMetrics();
  private final Deque<Runnable> writes = new ArrayDeque<>();
  private boolean diskLow;
  private LineStore store;
  private LineIntake intake;

  @BeforeEach
  void open() {
    RocksStore.open(data).close();
    store = new LineStore(data, MIB, NOW);
    intake = new LineIntake(store, writes::add, () -> diskLow, () -> NOW, metrics);
  }

  @AfterEach
  void close() {
    store.close();
  }

  private boolean offer(long at, String xid, String message) {
    return intake.offer(
        sender,
        new Message.Lines(
            List.of(new LogLine(at, LogLine.Level.INFO, xid, null, "log", message, null)), 0));
  }

  private List<LineSearch.View> written(String xid) {
    while (!writes.isEmpty()) {
      writes.remove().run();
    }
    return new LineSearch(xid, null, LogLine.Level.TRACE, TimeRange.ALWAYS, 1000, null)
        .run(store)
        .lines();
  }

  @Test
  void aSlowDiskOrAFullOneCostsLinesAndNoWait() {
    long taken = IntStream.range(0, 1000).filter(i -> offer(i, "x", "m".repeat(4000))).count();
    assertThat(taken).isBetween(400L, 600L);
    assertThat(metrics.registry.scrape()).contains("fate=\"dropped\"} " + (1000 - taken));
    written("x");
    assertThat(offer(1, "x", "room again")).isTrue();
    diskLow = true;
    assertThat(offer(1, "x", "no disk")).isFalse();
  }

  @Test
  void aSecondTakesOnlySoManyLinesAndAnEmptyBatchQueuesNothing() {
    assertThat(intake.offer(sender, new Message.Lines(List.of(), 1))).isTrue();
    assertThat(writes).isEmpty();
    assertThat(IntStream.rangeClosed(0, LineIntake.LINES_A_SECOND).filter(i -> !offer(1, "x", "")))
        .containsExactly(LineIntake.LINES_A_SECOND);
  }

  @Test
  void whatASenderDidNotBoundIsBoundedHere() {
    offer(Long.MAX_VALUE, "x", "m".repeat(100_000));
    offer(1, "x\0y", "under another's index");
    assertThat(written(null))
        .singleElement()
        .satisfies(
            line -> {
              assertThat(line.at()).isEqualTo(Instant.ofEpochMilli(NOW));
              assertThat(line.message()).hasSize(LogLine.MAX_TEXT);
            });
  }

  @Test
  void theOldestLinesGoToKeepItsSize() {
    Random random = new Random(1);
    byte[] noise = new byte[1500];
    for (int i = 0; i < 3000; i++) {
      random.nextBytes(noise);
      offer(i, "x" + i, HexFormat.of().formatHex(noise));
      writes.remove().run();
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              assertThat(written("x0")).isEmpty();
              assertThat(
                      Stream.of(data.resolve("lines").toFile().listFiles())
                          .mapToLong(File::length)
                          .sum())
                  .isLessThan(2L * MIB);
            });
    assertThat(written("x2999")).hasSize(1);
  }

  @Test
  void aDamagedStoreStartsAfresh() throws IOException {
    offer(1, "x", "lost");
    written("x");
    store.close();
    Files.writeString(data.resolve("lines/CURRENT"), "damage");
    open();
    offer(2, "x", "kept");
    assertThat(written("x")).map(LineSearch.View::message).containsExactly("kept");
  }
}
