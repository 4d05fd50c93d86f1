package io.entente.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.coordinator.internal.storage.journal.MemberDirectory;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.InProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The states in which a crash or a lost folder can leave a member's directory. */
class MemberRecoveryTest {
  private static final String[] ALL = {"a", "b", "c"};
  private static final String OPEN = "{'xid': 'x%d', 'mode': 'tcc', 'open': true, 'timeout': '1h'}";

  @TempDir Path folder;
  private int begun;

  @Test
  void aNodeGetsOverASnapshotOrAWriteThatACrashCutShort() throws IOException {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1")) {
      nodes.start(ALL).await(ALL);
      nodes.entente("a", "cluster", "transfer", "a").ok();
      begin(nodes);
      nodes.awaitSameState(ALL);
      nodes.stop("c");
      Path data = nodes.data("c");
      Path old = folder.resolve("old");
      copy(data, old);
      nodes.start("c");
      begin(nodes);
      nodes.awaitSameState(ALL);
      nodes.stop("c");
      nodes.start("c").awaitSameState(ALL); // Every start takes a snapshot.
      nodes.stop("c");

      // The snapshot has arrived, and the store and the log's open segment end before it.
      Files.move(old.resolve("raft/snapshots"), folder.resolve("old-snapshots"));
      Files.move(data.resolve("raft/snapshots"), old.resolve("raft/snapshots"));
      Files.move(data, folder.resolve("new"));
      Files.move(old, data);
      catchesUp(nodes);

      // The old store has been moved away, and the new one is not in its place yet.
      Files.move(data.resolve("journal"), folder.resolve("journal"));
      catchesUp(nodes);

      cutAWriteShort(data);
      catchesUp(nodes);

      Files.move(data.resolve("raft"), folder.resolve("raft"));
      assertThatThrownBy(() -> nodes.start("c")).hasMessageContaining("has lost its raft folder");
    }
  }

  @Test
  void aMemberThatNeverGotItsSnapshotIsNotRestored() {
    MemberDirectory joiner = new MemberDirectory(folder.resolve("joiner"), 16 << 20);
    assertThat(joiner.mark()).isNull();
    joiner.mark(new MemberDirectory.Mark(UUID.randomUUID(), "b", false, List.of()));
    joiner.open().close();

    assertThat(
            CommandRun.run(
                    Map.of(),
                    "restore",
                    folder.resolve("joiner").toString(),
                    "--data",
                    folder.resolve("restored").toString())
                .error(1))
        .contains("has not had its cluster's data");
  }

  /** Adds the start of an entry to the Raft log, and the zeros that Ratis writes ahead. */
  private static void cutAWriteShort(Path data) throws IOException {
    try (Stream<Path> files = Files.walk(data.resolve("raft"))) {
      Path open =
          files.filter(file -> file.toString().contains("log_inprogress_")).findAny().orElseThrow();
      byte[] start = Arrays.copyOfRange(Files.readAllBytes(open), 8, 36);
      Files.write(open, Arrays.copyOf(start, 64 << 10), StandardOpenOption.APPEND);
    }
  }

  private void catchesUp(InProcessCluster nodes) {
    nodes.start("c");
    begin(nodes);
    nodes.awaitSameState(ALL);
    assertThat(nodes.stop("c")).isNull();
  }

  private void begin(InProcessCluster nodes) {
    for (int i = 0; i < 5; i++) {
      new ApiTestClient(nodes.http("a")).post("/v1/transactions", OPEN, begun++).json(202);
    }
  }

  static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
  }
}
