package io.entente.coordinator.internal.storage.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.FlushOptions;

/** Damage to the write-ahead log, at every place in turn. */
class DamageTest {
  private static final int BATCHES = 3;

  @TempDir Path folder;
  private Path log;
  private byte[] whole;

  /** Where each batch ends in the file. */
  private final List<Integer> ends = new ArrayList<>();

  private void write(int inputBytes) throws IOException {
    try (RocksStore store = RocksStore.open(folder.resolve("original"))) {
      log = logs(store).get(0);
      for (int i = 1; i <= BATCHES; i++) {
        append(store, i, inputBytes);
        ends.add((int) Files.size(log));
      }
    }
    whole = Files.readAllBytes(log);
  }

  private static List<Path> logs(RocksStore store) throws IOException {
    return DataDirectory.list(store.directory.journal()).stream()
        .filter(file -> file.toString().endsWith(".log"))
        .sorted()
        .toList();
  }

  private static void append(RocksStore store, int i, int inputBytes) {
    Plan plan =
        new Plan(
            "x" + i,
            Mode.TCC,
            false,
            0,
            Map.of(),
            List.of(BranchPlan.of("a", "r", Json.of("1".repeat(inputBytes)), List.of())),
            null,
            null,
            0,
            null,
            null,
            List.of());
    RocksJournal.write(
        store,
        store,
        new RecordBatch(
            List.of(new JournalEntry(i, plan.xid(), 0, new Event.Began(0, plan, 1, null), 0)),
            Map.of()));
  }

  /** How many transactions a start finds, or -1 if it refuses. */
  private long start(byte[] damaged) throws IOException {
    Path copy = folder.resolve("copy");
    DataDirectory.delete(copy);
    Files.createDirectories(copy.resolve("journal"));
    Files.copy(folder.resolve("original/FORMAT"), copy.resolve("FORMAT"));
    for (Path file : DataDirectory.list(log.getParent())) {
      Files.write(
          copy.resolve("journal").resolve(file.getFileName()),
          file.equals(log) ? damaged : Files.readAllBytes(file));
    }
    try (RocksStore store = RocksStore.open(copy)) {
      return JournalVerifier.verify(store).transactions();
    } catch (JournalException e) {
      assertThat(copy.resolve("journal").resolve(log.getFileName()))
          .as("the evidence")
          .hasBinaryContent(damaged);
      return -1;
    }
  }

  /** Each batch's header, the start and the end of its body, and the edges of the log's blocks. */
  private int[] places() {
    return Stream.concat(Stream.of(0, 32_768, 65_536), ends.stream())
        .flatMapToInt(edge -> IntStream.range(edge - 2, edge + 9))
        .filter(place -> place >= 0 && place < whole.length)
        .toArray();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 30_000})
  void aTornTailLosesOnlyTheBatchThatWasBeingWritten(int inputBytes) throws IOException {
    write(inputBytes);
    for (int length : places()) {
      assertThat(start(Arrays.copyOf(whole, length)))
          .as("cut at %d", length)
          .isEqualTo(ends.stream().filter(end -> end <= length).count());
    }
    assertThat(start(Arrays.copyOf(whole, whole.length + 5000)))
        .as("zeros after the end")
        .isEqualTo(BATCHES);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 30_000})
  void aChangedByteIsRefusedWhereverItIs(int inputBytes) throws IOException {
    write(inputBytes);
    for (int place : places()) {
      byte[] damaged = whole.clone();
      damaged[place] ^= 0x10;
      assertThat(start(damaged)).as("a change at %d of %s", place, ends).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 30_000})
  void zerosBeforeTheLastBatchAreRefused(int inputBytes) throws IOException {
    write(inputBytes);
    for (int from : List.of(0, ends.get(0))) {
      for (int to : List.of(from + 7, ends.get(1))) {
        byte[] damaged = whole.clone();
        Arrays.fill(damaged, from, to, (byte) 0);
        assertThat(start(damaged)).as("zeros from %d to %d", from, to).isEqualTo(-1);
      }
    }
  }

  @Test
  void aLogThatALaterOneFollowsMayNotBeCutAtAll() throws Exception {
    try (RocksStore store = RocksStore.open(folder.resolve("original"));
        FlushOptions waiting = new FlushOptions().setWaitForFlush(true)) {
      log = logs(store).get(0);
      for (int i = 1; i <= BATCHES; i++) {
        append(store, i, 1);
        ends.add((int) Files.size(log));
      }
      store.db.flush(waiting, store.events);
      append(store, BATCHES + 1, 1);
      assertThat(logs(store)).hasSize(2).startsWith(log);
    }
    whole = Files.readAllBytes(log);
    assertThat(start(whole)).isEqualTo(BATCHES + 1);
    for (int length : places()) {
      assertThat(start(Arrays.copyOf(whole, length))).as("cut at %d", length).isEqualTo(-1);
    }
    Files.delete(log);
    assertThatThrownBy(() -> RocksStore.open(folder.resolve("original")))
        .hasMessageContaining("Missing WAL");
  }
}
