package io.entente.system.process;

import static io.entente.support.Prerequisite.need;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.server.launch.Main;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server as its own process, on a disk that is watched or that fails. */
class DiskTest {
  private static final List<String> ENTENTE =
      ChildProcess.java("-XX:TieredStopAtLevel=1", Main.class.getName());
  private static final String PLAN =
      "{'xid': 'order-%d.', 'mode': 'tcc', 'timeout': '1d', 'branches': [{'name': 'a', 'resource':"
          + " 'r', 'input': '%s'}]}";

  @TempDir Path folder;

  private static List<String> under(List<String> wrapper) {
    return Stream.concat(wrapper.stream(), ENTENTE.stream()).toList();
  }

  private boolean works(String... command) {
    try {
      return new ChildProcess(List.of(command), Map.of(), folder.resolve("tool.log")).awaitExit()
          == 0;
    } catch (IOException e) {
      return false;
    }
  }

  /** kill -9 leaves the page cache, so only the system calls can show that a sync has happened. */
  @Test
  void answersAndCallsLeaveAfterTheSyncThatFollowsTheirRecord() throws IOException {
    Path trace = folder.resolve("trace");
    need(works("strace", "-o", trace.toString(), "true"), "strace cannot run here");
    try (CoordinatorProcess server =
        new CoordinatorProcess(
            under(
                List.of(
                    "strace",
                    "-f",
                    "--seccomp-bpf",
                    "-y",
                    "-s",
                    "1000000",
                    "-e",
                    "trace=write,writev,fsync,fdatasync",
                    "-o",
                    trace.toString())),
            Map.of(),
            folder)) {
      try {
        ApiTestClient api = new ApiTestClient(server.httpAddress());
        IntStream.range(0, 20)
            .forEach(i -> api.post("/v1/transactions?wait=0", PLAN, i, "").json(202));
        try (StockResource stock = new StockResource();
            Entente client = stock.servedBy(Entente.connect(server.address(), "warehouse"))) {
          assertThat(
                  client.tcc("called").branch("a", StockResource.RESERVE, StockResource.BOOK).run())
              .isInstanceOf(Outcome.Committed.class);
        }
      } finally {
        server.child().handle().children().forEach(ProcessHandle::destroy);
        server.child().awaitExit();
      }
    }
    List<String> lines = Files.readAllLines(trace, ISO_8859_1);
    for (int i = 0; i < 20; i++) {
      String xid = "order-" + i + ".";
      expectSyncBetween(lines, xid, xid);
    }
    // In CBOR, one letter for its length stands between a key and a short text.
    expectSyncBetween(lines, "called", "phasectry");
    // The Try's record shares its batch with the decision.
    expectSyncBetween(lines, "phasectry", "phasegconfirm");
  }

  private static void expectSyncBetween(List<String> lines, String recorded, String sent) {
    int written = first(lines, 0, line -> line.contains(".log>") && line.contains(recorded));
    int begun =
        first(lines, written, line -> line.matches("\\d+ +f(data)?sync\\(\\d+<.*\\.log>.*"));
    String thread = lines.get(begun).split(" ")[0] + " ";
    int synced = first(lines, begun, line -> line.startsWith(thread) && line.endsWith("= 0"));
    assertThat(first(lines, 0, line -> line.contains("<socket:") && line.contains(sent)))
        .as(sent)
        .isGreaterThan(synced);
  }

  private static int first(List<String> lines, int from, Predicate<String> wanted) {
    return IntStream.range(from, lines.size())
        .filter(i -> wanted.test(lines.get(i)))
        .findFirst()
        .orElseThrow();
  }

  /** Submits until the server stops answering, and returns how many it acknowledged. */
  private int fill(CoordinatorProcess server) throws IOException {
    ApiTestClient api = new ApiTestClient(server.httpAddress());
    int acknowledged = 0;
    try {
      while (acknowledged < 5000
          && api.post("/v1/transactions?wait=0", PLAN, acknowledged, "x".repeat(20_000)).status()
              == 202) {
        acknowledged++;
      }
    } catch (CompletionException e) {
      assertThat(e).hasCauseInstanceOf(IOException.class);
    }
    assertThat(server.child().awaitExit()).isEqualTo(1);
    assertThat(Files.readString(folder.resolve("coordinator.log")))
        .contains("stopping: cannot write to");
    return acknowledged;
  }

  private static void expectAll(CoordinatorProcess server, int acknowledged) throws IOException {
    server.restart();
    ApiTestClient api = new ApiTestClient(server.httpAddress());
    assertThat(acknowledged).isGreaterThan(10);
    IntStream.range(0, acknowledged)
        .forEach(i -> api.get("/v1/transactions/order-" + i + ".").json(200));
    api.post("/v1/transactions?wait=0", PLAN, -1, "").json(202);
    assertThat(api.get("/v1/log/verify").json(200).get("problems")).isEmpty();
  }

  @Test
  void afterAFailedWriteNothingMoreIsAcknowledgedAndNothingIsLost() throws IOException {
    try (CoordinatorProcess server = new CoordinatorProcess(ENTENTE, Map.of(), folder)) {
      need(
          works("prlimit", "--pid", "" + server.child().handle().pid(), "--fsize=1000000"),
          "prlimit cannot run here");
      expectAll(server, fill(server));
    }
  }

  /** A process that keeps a disk of its own mounted as the data directory. */
  private ChildProcess smallDisk(int megabytes, int takenBytes) throws IOException {
    String data = Files.createDirectory(folder.resolve("coordinator")).toString();
    String mount =
        "mount -t tmpfs -o size="
            + megabytes
            + "m tmpfs \"$0\" && head -c "
            + takenBytes
            + " /dev/zero >\"$0/.ballast\"";
    need(works("unshare", "-Urm", "sh", "-c", mount, data), "a small disk cannot be mounted here");
    ChildProcess disk =
        new ChildProcess(
            List.of("unshare", "-Urm", "sh", "-c", mount + " && echo ready && exec cat", data),
            Map.of(),
            folder.resolve("disk.log"));
    disk.readLine();
    return disk;
  }

  private static List<String> on(ChildProcess disk) {
    return under(
        List.of("nsenter", "--preserve-credentials", "-U", "-m", "-t", "" + disk.handle().pid()));
  }

  private static ApiTestClient.Answer store(ApiTestClient api, int number) {
    byte[] noise = new byte[600_000];
    new Random(number).nextBytes(noise);
    return api.post(
        "/v1/transactions?wait=1m",
        "{'xid': 'order-%d.', 'mode': 'saga', 'branches': [{'name': 'a', 'input': '%s', 'resource':"
            + " 'r'}], 'timeout': '1ms'}",
        number,
        Base64.getEncoder().encodeToString(noise));
  }

  @Test
  void expiryGivesTheSpaceBackWhileWritesAreRefused() throws IOException {
    try (ChildProcess disk = smallDisk(400, 0);
        CoordinatorProcess server =
            new CoordinatorProcess(
                on(disk),
                Map.of("ENTENTE_MIN_FREE_DISK", "250MiB", "ENTENTE_RETENTION", "10s"),
                folder)) {
      ApiTestClient api = new ApiTestClient(server.httpAddress());
      int stored = 0;
      while (store(api, stored).status() == 200) {
        assertThat(++stored).as("what has been stored with no refusal").isLessThan(2000);
      }
      CoordinatorRig.eventually().until(() -> server.metric("entente_disk_free_bytes") > 390 << 20);
      CoordinatorRig.eventually().until(() -> api.get("/health/ready").status() == 200);
      store(api, -1).json(200);
    }
  }

  /** A table's file is made only by a flush, and here a folder is in its way. */
  @Test
  void aFailedFlushStopsAnIdleServerAndNothingIsLost() throws IOException {
    try (CoordinatorProcess server = new CoordinatorProcess(ENTENTE, Map.of(), folder)) {
      List<Path> obstacles = new ArrayList<>();
      for (int i = 0; i < 100; i++) {
        Path table = server.data().resolve("journal/%06d.sst".formatted(i));
        if (!Files.exists(table)) {
          obstacles.add(Files.createDirectory(table));
        }
      }
      ApiTestClient api = new ApiTestClient(server.httpAddress());
      IntStream.range(0, 11).forEach(i -> store(api, i).json(200));
      api.get("/v1/backup"); // It flushes, and is no write.
      assertThat(server.child().awaitExit()).isEqualTo(1);
      assertThat(folder.resolve("coordinator.log"))
          .content()
          .contains("stopping: cannot write to", ".sst");
      for (Path obstacle : obstacles) {
        Files.deleteIfExists(obstacle);
      }
      expectAll(server, 11);
    }
  }

  @Test
  void aFullDiskStopsTheServerAndWithRoomAgainNothingIsLost() throws IOException {
    try (ChildProcess disk = smallDisk(8, 6_000_000)) {
      try (CoordinatorProcess server =
          new CoordinatorProcess(on(disk), Map.of("ENTENTE_MIN_FREE_DISK", "0"), folder)) {
        int acknowledged = fill(server);
        assertThat(Files.readString(folder.resolve("coordinator.log"))).contains("No space left");
        Files.delete(Path.of("/proc/" + disk.handle().pid() + "/root" + server.data(), ".ballast"));
        expectAll(server, acknowledged);
      }
    }
  }
}
