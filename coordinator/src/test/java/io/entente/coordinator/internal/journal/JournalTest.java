package io.entente.coordinator.internal.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.coordinator.internal.engine.Binding;
import io.entente.coordinator.internal.engine.Entry;
import io.entente.coordinator.internal.engine.Event;
import io.entente.coordinator.internal.engine.Fact;
import io.entente.coordinator.internal.engine.LogClock;
import io.entente.protocol.Reason;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.BranchPlan;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.Mode;
import io.entente.protocol.internal.Phase;
import io.entente.protocol.internal.Plan;
import io.entente.protocol.internal.Status;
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

  private static Entry began(long began, String xid) {
    BranchPlan branch = BranchPlan.of("a", "stock", Json.of("1.50"), List.of());
    return new Entry(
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

  private static List<Entry> finished(long began, String xid, long at) {
    Reason reason = new Reason(Reason.Code.TIMEOUT, null, "late");
    return List.of(
        began(began, xid),
        new Entry(began, xid, 1, new Event.RollbackDecided(at, reason, List.of(), Map.of()), 0),
        new Entry(began, xid, 2, new Event.Finished(at), 0));
  }

  private static Entry failure(int sequence, int replaces) {
    return new Entry(
        1000, "x", sequence, new Event.Failed(1, "a", Phase.TRY, sequence, "no", 0), replaces);
  }

  static void write(Store store, List<Entry> entries, Binding... bindings) {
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
          new Batch(
              entries, Stream.of(bindings).collect(Collectors.toMap(Fact::place, each -> each))),
          () -> durable.complete(true));
      durable.join();
    }
  }

  @Test
  void aBatchsEventsShareAKeyForEachTransactionAndAFailureHasItsOwn() throws RocksDBException {
    List<Entry> other = finished(2000, "y", 5);
    Entry stuck = new Entry(1000, "x", 4, new Event.Stuck(1), 0);
    try (Store store = Store.open(folder)) {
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
      LogReader log = new LogReader(store);
      assertThat(log.entries("y")).isEqualTo(other);
      assertThat(log.entries("x"))
          .containsExactly(began(1000, "x"), failure(1, 0), failure(3, 0), stuck);
      assertThat(store.db.get(store.events, Format.eventKey(2000, 1))).isNull();
    }
  }

  @Test
  void format1HoldsEventsOneAfterAnotherInAValue() {
    byte[] value = HexFormat.of().parseHex("03bf62617401ff" + "07bf62617402ff" + "0abf62617403ff");
    assertThat(new Format().decode(Format.eventKey(1, 1), value))
        .containsExactly(
            new Event.CommitAsked(1), new Event.CommitDecided(2, Map.of()), new Event.Finished(3));
    assertThatThrownBy(() -> new Format().decode(Format.eventKey(1, 1), Arrays.copyOf(value, 15)))
        .isInstanceOf(JournalException.class);
  }

  private Map<Path, Long> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.collect(Collectors.toMap(path -> path, path -> path.toFile().length()));
    }
  }

  @Test
  void recoveryGivesTheOpenTransactionsAndTheRestCanBeFound() {
    try (Store store = Store.open(folder)) {
      write(
          store,
          List.of(began(1000, "x")),
          new Binding("stock", "db-1", Kind.TCC, RetryPolicy.never()));
      write(store, finished(2000, "X", 3));
      write(store, List.of(began(3000, "y")));
    }
    try (Store store = Store.open(folder)) {
      LogReader log = new LogReader(store);
      List<String> open = new ArrayList<>();
      log.forEachOpen(transaction -> open.add(transaction.xid()));
      assertThat(open).containsExactly("x", "y");
      assertThat(log.entries("X")).isEqualTo(finished(2000, "X", 3));
      assertThat(log.find("z")).isNull();
      assertThat(log.lastBegan()).isEqualTo(3000);
      assertThat(log.facts(Fact.BINDINGS, Binding.class))
          .containsExactly(new Binding("stock", "db-1", Kind.TCC, RetryPolicy.never()));
      assertThat(Verifier.verify(store)).isEqualTo(new Verifier.Report(3, 2, 5, List.of()));
    }
  }

  @Test
  void aFailureReplacesTheOneBeforeIt() {
    try (Store store = Store.open(folder)) {
      write(store, List.of(began(1000, "x"), failure(1, 0), failure(2, 0), failure(3, 2)));
      write(store, List.of(failure(4, 3)));
      assertThat(new LogReader(store).entries("x"))
          .extracting(Entry::sequence)
          .containsExactly(0, 1, 4);
    }
  }

  @Test
  void historyExpiresAroundWhatIsOpenOrFinishedLately() {
    try (Store store = Store.open(folder)) {
      List<Entry> entries = new ArrayList<>();
      for (int i = 1; i <= 12_000; i++) {
        entries.addAll(
            i == 7 ? List.of(began(i, "open")) : finished(i, "x" + i, i == 6000 ? 500 : 20));
      }
      write(store, entries);
      assertThat(expire(store, 100)).isEqualTo(11_998);
      LogReader log = new LogReader(store);
      assertThat(log.find("open").status()).isEqualTo(Status.ACTIVE);
      assertThat(log.find("x6000").status()).isEqualTo(Status.ROLLED_BACK);
      assertThat(log.find("x8")).isNull();
      assertThat(log.lastBegan()).isEqualTo(12_000);

      write(store, List.of(began(20_000, "x8")));
      assertThat(expire(store, 1000)).isOne();
      assertThat(log.find("x8").began()).isEqualTo(20_000);
      assertThat(Verifier.verify(store)).isEqualTo(new Verifier.Report(2, 2, 2, List.of()));
    }
  }

  @Test
  void whatHasOutlivedOneCompactionGivesItsSpaceBackWhenItExpires() {
    try (Store store = Store.open(folder)) {
      Random dice = new Random(1);
      List<Entry> entries = new ArrayList<>(finished(30_000, "short", 40));
      for (int i = 1; i <= 20_000; i++) {
        entries.addAll(finished(i, new BigInteger(600, dice).toString(36), 500));
      }
      write(store, entries);
      Reclaimer reclaimer = new Reclaimer();
      assertThat(expire(store, 100)).isOne();
      reclaimer.run(store, false, 0);
      assertThat(eventBytes(store)).isGreaterThan(1 << 20);

      assertThat(expire(store, 1000)).isEqualTo(20_000);
      reclaimer.run(store, false, 60_000);
      assertThat(eventBytes(store)).isZero();
    }
  }

  private static long eventBytes(Store store) {
    return store.db.getColumnFamilyMetaData(store.events).size();
  }

  @Test
  void aHashCoversTheJournalAndNotTheMembersNote() {
    try (Store store = Store.open(folder)) {
      store.apply(null, new byte[] {1});
      String empty = Digest.of(store).sha256();
      store.apply(null, new byte[] {2});
      assertThat(Digest.of(store).sha256()).isEqualTo(empty);
      write(store, List.of(began(1000, "x")));
      assertThat(Digest.of(store).sha256()).isNotEqualTo(empty);
    }
  }

  @Test
  void aReaderFollowsALiveWriterAndChangesNothing() throws IOException {
    try (Store store = Store.open(folder)) {
      write(store, List.of(began(1000, "x")));
      try (Store reader = Store.openToRead(folder)) {
        write(store, List.of(began(2000, "y")));
        reader.catchUp();
        assertThat(Verifier.verify(reader)).isEqualTo(new Verifier.Report(2, 2, 2, List.of()));
      }
    }
    Map<Path, Long> before = files();
    try (Store reader = Store.openToRead(folder)) {
      assertThat(new LogReader(reader).find("y")).isNotNull();
    }
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void aClosedReaderRefusesToCatchUp() {
    Store.open(folder).close();
    Store reader = Store.openToRead(folder);
    reader.close();
    assertThatThrownBy(reader::catchUp).hasMessageContaining("the journal is closed");
  }

  @Test
  void verificationNamesEachKindOfDamage() throws RocksDBException {
    try (Store store = Store.open(folder)) {
      write(
          store,
          List.of(
              began(1, "unindexed"),
              began(2, "forgotten"),
              began(3, "garbled"),
              began(4, "hasty"),
              new Entry(4, "hasty", 1, new Event.CommitDecided(1, Map.of()), 0)));
      store.db.delete(store.xids, Format.bytes("unindexed"));
      store.db.delete(store.open, Format.bytes(2));
      store.db.put(store.events, Format.eventKey(3, 0), new byte[] {1, 2, 3});
      assertThat(String.join("\n", Verifier.verify(store).problems()))
          .contains(
              "\"unindexed\" cannot be found by its xid",
              "\"forgotten\" is open, but a restart would not recover it",
              "record 3/0 cannot be read",
              "\"hasty\": it commits with a branch that is not done");
    }
  }

  @Test
  void aTornLastWriteIsDroppedButDamageBeforeItIsRefused() throws IOException {
    try (Store store = Store.open(folder)) {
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
    assertThatThrownBy(() -> Store.open(folder))
        .isInstanceOf(JournalException.class)
        .hasMessageContaining("checksum");
    Files.write(log, Arrays.copyOf(whole, whole.length - 5));
    try (Store store = Store.open(folder)) {
      assertThat(new LogReader(store).find("x")).isNotNull();
      assertThat(Verifier.verify(store)).isEqualTo(new Verifier.Report(1, 1, 1, List.of()));
    }
  }

  @Test
  void aDirectoryInUseIsRefused() {
    try (Store store = Store.open(folder)) {
      assertThatThrownBy(() -> Store.open(folder))
          .hasMessageEndingWith("is locked: another coordinator is using it");
      write(store, List.of(began(1000, "x")));
    }
  }

  @Test
  void aNewerFormatIsRefusedUntouched() throws IOException {
    Store.open(folder).close();
    Files.writeString(folder.resolve("FORMAT"), "entente 2\n");
    Map<Path, Long> before = files();
    assertThatThrownBy(() -> Store.open(folder))
        .hasMessageContaining("has format 2, which is newer");
    assertThatThrownBy(() -> Store.openToRead(folder)).hasMessageContaining("upgrade Entente");
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void aLostJournalIsNeverReplacedByAnEmptyOne() throws IOException {
    Files.writeString(folder.resolve("FORMAT"), "entente 1\n");
    assertThatThrownBy(() -> Store.open(folder))
        .hasMessageStartingWith("cannot open data directory");
  }

  @Test
  void aFolderOfOtherFilesIsRefused() throws IOException {
    Files.writeString(folder.resolve("notes.txt"), "mine");
    assertThatThrownBy(() -> Store.open(folder)).hasMessageContaining("such as \"notes.txt\"");
    assertThat(files()).hasSize(2);
  }

  private static long expire(Store store, long finishedBefore) {
    LongAdder expired = new LongAdder();
    new Retention(store, store)
        .expire(
            LogClock.of(new LogReader(store)), finishedBefore + 1_000_000, 1_000_000, expired::add);
    return expired.sum();
  }
}
