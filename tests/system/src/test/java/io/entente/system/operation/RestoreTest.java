package io.entente.system.operation;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.compatibility.Directories;
import io.entente.coordinator.internal.features.jobs.JobClock;
import io.entente.coordinator.internal.storage.journal.JournalReader;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestoreTest extends CoordinatorRig {
  @TempDir Path folder;

  private TestCoordinator restore(TestCoordinator from, String name) {
    String backup = folder.resolve(name + "-backup").toString();
    String data = folder.resolve(name).toString();
    entente("backup", backup, "--server", from.httpAddress().toString()).ok();
    entente("restore", backup, "--data", data).ok();
    return own(TestCoordinator.start(Map.of("data", data)));
  }

  private static long watermark(TestCoordinator server) {
    return new ApiTestClient(server.httpAddress())
        .get("/v1/watermark")
        .json(200)
        .get("began")
        .asLong();
  }

  @Test
  void aRestoreSaysHowToFindWhatItsBackupMissed() {
    ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
    long newest =
        api.post("/v1/transactions", "{'xid': 'in', 'mode': 'tcc', 'open': true}")
            .json(202)
            .get("began")
            .asLong();
    String backup = folder.resolve("backup").toString();
    entente("backup", backup, "--server", coordinator.httpAddress().toString()).ok();
    api.post("/v1/transactions", "{'xid': 'missed', 'mode': 'tcc', 'open': true}").json(202);

    assertThat(entente("restore", backup, "--data", folder.resolve("data").toString()).ok())
        .contains("FROM entente_barrier WHERE began > " + newest + "\n");
  }

  @Test
  void thePurgeStaysBehindTheBackupUntilAnOperatorSettlesIt() {
    long began =
        new ApiTestClient(coordinator.httpAddress())
            .post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}")
            .json(202)
            .get("began")
            .asLong();
    TestCoordinator restored = restore(coordinator, "first");
    ApiTestClient api = new ApiTestClient(restored.httpAddress());
    api.post("/v1/transactions/x/rollback?wait=1m", "{'by': 'ops'}").json(200);
    assertThat(watermark(restored)).isEqualTo(began);
    assertThat(watermark(restore(restored, "second"))).isEqualTo(began);
    eventually().until(() -> api.get("/v1/alerts").body().contains("unsettled-restore"));

    entente("settle", "--server", restored.httpAddress().toString()).ok();
    assertThat(watermark(restored)).isGreaterThan(began);
    restored.restart();
    assertThat(watermark(restored)).isGreaterThan(began);
  }

  @Test
  void aSequenceThatTheBackupDoesNotKnowIsHeld() {
    TestCoordinator restored = restore(coordinator, "data");
    ApiTestClient api = new ApiTestClient(restored.httpAddress());
    api.put("/v1/sequences/invoice", "{'kind': 'gapless'}").json(200);
    assertThat(api.post("/v1/sequences/invoice/next", "{'key': 'k'}").detail(409))
        .contains("is held");
    api.post("/v1/restore/settle", "").json(200);
    api.post("/v1/sequences/invoice/next", "{'key': 'k'}").json(409);
    api.post("/v1/sequences/invoice/release", "{'next': 2}").json(200);
    assertThat(api.post("/v1/sequences/invoice/next", "{'key': 'k'}").at(200, "/value"))
        .isEqualTo("2");
    assertThat(api.put("/v1/sequences/new", "{'kind': 'gapless'}").at(200, "/held"))
        .isEqualTo("false");
  }

  @Test
  void dataAndBackupsAreTheirOwnersAloneAndSoIsAnOlderReleasesDirectory() throws IOException {
    restore(coordinator, "data");
    Path older = Directories.unpack("identity.zip", folder.resolve("older"));
    Files.setPosixFilePermissions(older, PosixFilePermissions.fromString("rwxr-xr-x"));
    for (String name : List.of("older", "new")) {
      own(TestCoordinator.start(Map.of("data", folder.resolve(name).toString())));
    }
    for (String name : List.of("data", "data-backup", "older", "new")) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name))))
          .as(name)
          .isEqualTo("rwx------");
    }
  }

  @Test
  void aStoredRestoreDelayAndJobClockAreReadAsTheyWereMeant() throws IOException {
    try (RocksStore store = RocksStore.openToRead(Directories.unpack("settled.zip", folder))) {
      JournalReader log = new JournalReader(store);
      assertThat(log.fact(Fact.RESTORE, Fact.Restore.class))
          .isEqualTo(new Fact.Restore(1_767_225_600_000L, 7, 1_767_225_660_000L));
      JobClock clock = log.fact(JobClock.PREFIX + "gone", JobClock.class);
      assertThat(clock.spent())
          .containsExactly(new JobClock.Stretch(0, 0), new JobClock.Stretch(8999, 9000));
      assertThat(clock.rewoundFrom()).isEqualTo(9000);
      assertThat(log.find("delayed").delayMs()).isEqualTo(1000);
    }
  }
}
