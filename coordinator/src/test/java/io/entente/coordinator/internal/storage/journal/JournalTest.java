package io.entente.coordinator.internal.storage.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalClock;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.ResourceBinding;
import io.entente.protocol.Reason;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDBException;

class JournalTest {
  @TempDir Path folder;

  private static JournalEntry began(long began, String xid) {
    BranchPlan branch = BranchPlan.of("a", "stock", Json.of("1.50"), List.of());
    return new JournalEntry(
        began,
        xid,
        0,
        new Event.Began(
            began / 1000,
            new Plan(
                xid,
                Mode.TCC,
                false,
                0,
                Map.of(),
                List.of(branch),
                null,
                null,
                0,
                null,
                null,
                List.of()),
            9,
            null),
        0);
  }

  private static List<JournalEntry> finished(long began, String xid, long at) {
    Reason reason = new Reason(Reason.Code.TIMEOUT, null, "late");
    return List.of(
        began(began, xid),
        new JournalEntry(
            began, xid, 1, new Event.RollbackDecided(at, reason, List.of(), Map.of()), 0),
        new JournalEntry(began, xid, 2, new Event.Finished(at), 0));
  }

  private static JournalEntry failure(int sequence, int replaces) {
    return new JournalEntry(
        1000, "x", sequence, new Event.Failed(1, "a", Phase.TRY, sequence, "no", 0), replaces);
  }

  static void write(RocksStore store, List<JournalEntry> entries, ResourceBinding... bindings) {
    CompletableFuture<Boolean> durable = new CompletableFuture<>();
    RocksJournal.Observer observer =
        new RocksJournal.Observer() {
          @Override
          public void synced(long bytes, long nanos) {
            // The callback says the same.
          }

          @Override
          public void failed(Throwable cause) {
            durable.completeExceptionally(cause);
          }
        };
    try (RocksJournal journal = new RocksJournal(store, observer)) {
      journal.append(
          new RecordBatch(
              entries, Stream.of(bindings).collect(Collectors.toMap(Fact::place, each -> each))),
          () -> durable.complete(true));
      durable.join();
    }
  }

  @Test
  void aBatchsEventsShareAKeyForEachTransactionAndAFailureHasItsOwn() throws RocksDBException {
    List<JournalEntry> other = finished(2000, "y", 5);
    JournalEntry stuck = new JournalEntry(1000, "x", 4, new Event.Stuck(1), 0);
    try (RocksStore store = RocksStore.open(folder)) {
      write(
          store,
          List.of(
              began(1000, "x"),
              other.get(0),
              failure(1, 0),
              other.get(1),
              failure(2, 0),
              failure(3, 2),
              other.get(2),
              stuck));
      JournalReader log = new JournalReader(store);
      assertThat(log.entries("y")).isEqualTo(other);
      assertThat(log.entries("x"))
          .containsExactly(began(1000, "x"), failure(1, 0), failure(3, 0), stuck);
      assertThat(store.db.get(store.events, JournalFormat.eventKey(2000, 1))).isNull();
    }
  }

  @Test
  void format1HoldsEventsOneAfterAnotherInAValue() {
    byte[] value = HexFormat.of().parseHex("03bf62617401ff" + "07bf62617402ff" + "0abf62617403ff");
    assertThat(new JournalFormat().decode(JournalFormat.eventKey(1, 1), value))
        .containsExactly(
            new Event.CommitAsked(1), new Event.CommitDecided(2, Map.of()), new Event.Finished(3));
    assertThatThrownBy(
            () ->
                new JournalFormat().decode(JournalFormat.eventKey(1, 1), Arrays.copyOf(value, 15)))
        .isInstanceOf(JournalException.class);
  }

  private Map<Path, Long> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.collect(Collectors.toMap(path -> path, path -> path.toFile().length()));
    }
  }

  @Test
  void recoveryGivesTheOpenTransactionsAndTheRestCanBeFound() {
    try (RocksStore store = RocksStore.open(folder)) {
      write(
          store,
          List.of(began(1000, "x")),
          new ResourceBinding("stock", "db-1", ResourceKind.TCC, RetryPolicy.never()));
      write(store, finished(2000, "X", 3));
      write(store, List.of(began(3000, "y")));
    }
    try (RocksStore store = RocksStore.open(folder)) {
      JournalReader log = new JournalReader(store);
      List<String> open = new ArrayList<>();
      log.forEachOpen(transaction -> open.add(transaction.xid()));
      assertThat(open).containsExactly("x", "y");
      assertThat(log.entries("X")).isEqualTo(finished(2000, "X", 3));
      assertThat(log.find("z")).isNull();
      assertThat(log.lastBegan()).isEqualTo(3000);
      assertThat(log.facts(Fact.BINDINGS, ResourceBinding.class))
          .containsExactly(
              new ResourceBinding("stock", "db-1", ResourceKind.TCC, RetryPolicy.never()));
      assertThat(JournalVerifier.verify(store))
          .isEqualTo(new JournalVerifier.Report(3, 2, 5, List.of()));
    }
  }

  @Test
  void aFailureReplacesTheOneBeforeIt() {
    try (RocksStore store = RocksStore.open(folder)) {
      write(store, List.of(began(1000, "x"), failure(1, 0), failure(2, 0), failure(3, 2)));
      write(store, List.of(failure(4, 3)));
      assertThat(new JournalReader(store).entries("x"))
          .extracting(JournalEntry::sequence)
          .containsExactly(0, 1, 4);
    }
  }

  @Test
  void historyExpiresAroundWhatIsOpenOrFinishedLately() {
    try (RocksStore store = RocksStore.open(folder)) {
      List<JournalEntry> entries = new ArrayList<>();
      for (int i = 1; i <= 12_000; i++) {
        entries.addAll(
            i == 7 ? List.of(began(i, "open")) : finished(i, "x" + i, i == 6000 ? 500 : 20));
      }
      write(store, entries);
      assertThat(expire(store, 100)).isEqualTo(11_998);
      JournalReader log = new JournalReader(store);
      assertThat(log.find("open").status()).isEqualTo(Status.ACTIVE);
      assertThat(log.find("x6000").status()).isEqualTo(Status.ROLLED_BACK);
      assertThat(log.find("x8")).isNull();
      assertThat(log.lastBegan()).isEqualTo(12_000);

      write(store, List.of(began(20_000, "x8")));
      assertThat(expire(store, 1000)).isOne();
      assertThat(log.find("x8").began()).isEqualTo(20_000);
      assertThat(JournalVerifier.verify(store))
          .isEqualTo(new JournalVerifier.Report(2, 2, 2, List.of()));
    }
  }

  @Test
  void whatHasOutlivedOneCompactionGivesItsSpaceBackWhenItExpires() {
    try (RocksStore store = RocksStore.open(folder)) {
      Random dice = new Random(1);
      List<JournalEntry> entries = new ArrayList<>(finished(30_000, "short", 40));
      for (int i = 1; i <= 20_000; i++) {
        entries.addAll(finished(i, new BigInteger(600, dice).toString(36), 500));
      }
      write(store, entries);
      DiskReclaimer reclaimer = new DiskReclaimer();
      assertThat(expire(store, 100)).isOne();
      reclaimer.run(store, false, 0);
      assertThat(eventBytes(store)).isGreaterThan(1 << 20);

      assertThat(expire(store, 1000)).isEqualTo(20_000);
      reclaimer.run(store, false, 60_000);
      assertThat(eventBytes(store)).isZero();
    }
  }

  private static long eventBytes(RocksStore store) {
    return store.db.getColumnFamilyMetaData(store.events).size();
  }

  @Test
  void aHashCoversTheJournalAndNotTheMembersNote() {
    try (RocksStore store = RocksStore.open(folder)) {
      store.apply(null, new byte[] {1});
      String empty = StoreDigest.of(store).sha256();
      store.apply(null, new byte[] {2});
      assertThat(StoreDigest.of(store).sha256()).isEqualTo(empty);
      write(store, List.of(began(1000, "x")));
      assertThat(StoreDigest.of(store).sha256()).isNotEqualTo(empty);
    }
  }

  @Test
  void aReaderFollowsALiveWriterAndChangesNothing() throws IOException {
    try (RocksStore store = RocksStore.open(folder)) {
      write(store, List.of(began(1000, "x")));
      try (RocksStore reader = RocksStore.openToRead(folder)) {
        write(store, List.of(began(2000, "y")));
        reader.catchUp();
        assertThat(JournalVerifier.verify(reader))
            .isEqualTo(new JournalVerifier.Report(2, 2, 2, List.of()));
      }
    }
    Map<Path, Long> before = files();
    try (RocksStore reader = RocksStore.openToRead(folder)) {
      assertThat(new JournalReader(reader).find("y")).isNotNull();
    }
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void aClosedReaderRefusesToCatchUp() {
    RocksStore.open(folder).close();
    RocksStore reader = RocksStore.openToRead(folder);
    reader.close();
    assertThatThrownBy(reader::catchUp).hasMessageContaining("the journal is closed");
  }

  @Test
  void verificationNamesEachKindOfDamage() throws RocksDBException {
    try (RocksStore store = RocksStore.open(folder)) {
      write(
          store,
          List.of(
              began(1, "unindexed"),
              began(2, "forgotten"),
              began(3, "garbled"),
              began(4, "hasty"),
              new JournalEntry(4, "hasty", 1, new Event.CommitDecided(1, Map.of()), 0)));
      store.db.delete(store.xids, JournalFormat.bytes("unindexed"));
      store.db.delete(store.open, JournalFormat.bytes(2));
      store.db.put(store.events, JournalFormat.eventKey(3, 0), new byte[] {1, 2, 3});
      assertThat(String.join("\n", JournalVerifier.verify(store).problems()))
          .contains(
              "\"unindexed\" cannot be found by its xid",
              "\"forgotten\" is open, but a restart would not recover it",
              "record 3/0 cannot be read",
              "\"hasty\": it commits with a branch that is not done");
    }
  }

  @Test
  void aTornLastWriteIsDroppedButDamageBeforeItIsRefused() throws IOException {
    try (RocksStore store = RocksStore.open(folder)) {
      write(store, List.of(began(1000, "x")));
      write(store, List.of(began(2000, "y")));
    }
    Path log =
        files().keySet().stream()
            .filter(file -> file.toString().endsWith(".log"))
            .findAny()
            .orElseThrow();
    byte[] whole = Files.readAllBytes(log);
    byte[] damaged = whole.clone();
    damaged[40] ^= 1;
    Files.write(log, damaged);
    assertThatThrownBy(() -> RocksStore.open(folder))
        .isInstanceOf(JournalException.class)
        .hasMessageContaining("checksum");
    Files.write(log, Arrays.copyOf(whole, whole.length - 5));
    try (RocksStore store = RocksStore.open(folder)) {
      assertThat(new JournalReader(store).find("x")).isNotNull();
      assertThat(JournalVerifier.verify(store))
          .isEqualTo(new JournalVerifier.Report(1, 1, 1, List.of()));
    }
  }

  @Test
  void aDirectoryInUseIsRefused() {
    try (RocksStore store = RocksStore.open(folder)) {
      assertThatThrownBy(() -> RocksStore.open(folder))
          .hasMessageEndingWith("is locked: another coordinator is using it");
      write(store, List.of(began(1000, "x")));
    }
  }

  @Test
  void aNewerFormatIsRefusedUntouched() throws IOException {
    RocksStore.open(folder).close();
    Files.writeString(folder.resolve("FORMAT"), "entente 2\n");
    Map<Path, Long> before = files();
    assertThatThrownBy(() -> RocksStore.open(folder))
        .hasMessageContaining("has format 2, which is newer");
    assertThatThrownBy(() -> RocksStore.openToRead(folder)).hasMessageContaining("upgrade Entente");
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void aLostJournalIsNeverReplacedByAnEmptyOne() throws IOException {
    Files.writeString(folder.resolve("FORMAT"), "entente 1\n");
    assertThatThrownBy(() -> RocksStore.open(folder))
        .hasMessageStartingWith("cannot open data directory");
  }

  @Test
  void aFolderOfOtherFilesIsRefused() throws IOException {
    Files.writeString(folder.resolve("notes.txt"), "mine");
    assertThatThrownBy(() -> RocksStore.open(folder)).hasMessageContaining("such as \"notes.txt\"");
    assertThat(files()).hasSize(2);
  }

  private static long expire(RocksStore store, long finishedBefore) {
    LongAdder expired = new LongAdder();
    new Retention(store, store)
        .expire(
            JournalClock.of(new JournalReader(store)),
            finishedBefore + 1_000_000,
            1_000_000,
            expired::add);
    return expired.sum();
  }
}
