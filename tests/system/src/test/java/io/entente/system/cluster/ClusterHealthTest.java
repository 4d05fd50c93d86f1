package io.entente.system.cluster;

import static io.entente.rigs.CoordinatorRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.entente.rigs.ApiTestClient;
import io.entente.rigs.InProcessCluster;
import io.entente.sdk.Entente;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** Members that are behind, have diverged, or are short of disk. */
class ClusterHealthTest {
  private static final String[] ALL = {"a", "b", "c"};
  private static final String OPEN = "{'xid': '%s', 'mode': 'tcc', 'open': true, 'timeout': '1h'}";
  private static final String NO_DISK_HAS = "900000GiB";

  private Path folder;
  private InProcessCluster nodes;

  @BeforeEach
  void prepare(@TempDir Path made) {
    folder = made;
    nodes = new InProcessCluster(folder, "127.0.0.1");
    nodes.settings.put("alert-grace", "2s");
  }

  @AfterEach
  void close() {
    nodes.close();
  }

  private ApiTestClient api(String id) {
    return new ApiTestClient(nodes.http(id));
  }

  private void begin(String prefix, int count) {
    ApiTestClient api = api("a");
    for (int i = 0; i < count; i++) {
      api.post("/v1/transactions", OPEN, prefix + i).json(202);
    }
  }

  private void awaitAlert(String id, String rule) {
    ApiTestClient api = api(id);
    eventually()
        .untilAsserted(
            () ->
                assertThat(api.get("/metrics").body())
                    .containsPattern("entente_alerts\\S*\"" + rule + "\"\\S* 1"));
  }

  /** Takes a and b back to old copies of their directories, after c has had more. */
  private void leaveCWithAnotherHistory(int itsEntries) throws IOException {
    nodes.start(ALL).await(ALL);
    nodes.stopAll();
    for (String id : List.of("a", "b")) {
      MemberRecoveryTest.copy(nodes.data(id), folder.resolve("old-" + id));
    }
    nodes.start(ALL).await(ALL);
    begin("lost", itsEntries);
    nodes.awaitSameState(ALL);
    nodes.stopAll();
    for (String id : List.of("a", "b")) {
      nodes.start(id, folder.resolve("old-" + id));
    }
    nodes.await("a", "b");
  }

  @Test
  @Execution(CONCURRENT)
  void aMemberWhoseLogHasDivergedIsNotReadyAndSaysWhatToDo() throws IOException {
    leaveCWithAnotherHistory(10);
    begin("kept", 30);
    nodes.start("c");

    awaitAlert("c", "not-replicating");
    assertThat(api("c").get("/health/ready").detail(503)).contains("diverged", "on an empty one");
    eventually()
        .untilAsserted(
            () ->
                assertThat(api("a").get("/v1/alerts").body()).contains("member-behind", "node c"));

    nodes.stop("c");
    nodes.start("c", folder.resolve("empty"));
    ApiTestClient replaced = api("c");
    eventually().until(() -> replaced.get("/health/ready").status() == 200);
    nodes.awaitSameState(ALL);
    eventually().until(() -> !replaced.get("/v1/alerts").body().contains("member-behind"));
  }

  /**
   * With one member, both histories have the same terms and indexes, so Raft sees no difference.
   */
  @Test
  @Execution(CONCURRENT)
  void aDivergenceThatRaftCannotSeeStopsTheMemberForGood() throws IOException {
    nodes.settings.put("cluster", nodes.listed("a"));
    nodes.start("a").await("a");
    nodes.stop("a");
    MemberRecoveryTest.copy(nodes.data("a"), folder.resolve("old-a"));
    addB(nodes.data("a"), nodes.data("b"));
    nodes.stopAll();
    addB(folder.resolve("old-a"), folder.resolve("other-b"));
    nodes.stopAll();

    nodes.start("a", folder.resolve("old-a"));
    nodes.start("b");
    // Whichever of the two is elected, the other finds that it has another history.
    String loser =
        eventually()
            .until(
                () ->
                    Stream.of("a", "b")
                        .filter(id -> api(id).get("/health/ready").body().contains("no more part"))
                        .findAny(),
                found -> found.isPresent())
            .orElseThrow();
    awaitAlert(loser, "not-replicating");
    nodes.stop(loser);
    Path data = loser.equals("a") ? folder.resolve("old-a") : nodes.data("b");
    assertThatThrownBy(() -> nodes.start(loser, data)).hasMessageContaining("has diverged");
  }

  private void addB(Path ofA, Path ofB) {
    nodes.settings.put("cluster", nodes.listed("a") + "," + nodes.listed("b"));
    nodes.start("a", ofA);
    nodes.await("a");
    nodes.entente("a", "cluster", "add", nodes.listed("b")).ok();
    nodes.start("b", ofB);
    nodes.await("a", "b");
    nodes.awaitSameState("a", "b");
  }

  @Test
  @Execution(CONCURRENT)
  void aLeaderThatIsShortOfDiskHandsOverUnlessAllAre() {
    nodes.start("b", "c");
    nodes.settings.put("min-free-disk", NO_DISK_HAS);
    nodes.start("a").await(ALL);
    nodes.entente("b", "cluster", "transfer", "a").ok();
    ApiTestClient api = api("a");
    eventually().until(() -> api.post("/v1/transactions", OPEN, "x").status() == 202);

    nodes.stopAll();
    String leader = nodes.start(ALL).await(ALL);
    eventually()
        .during(Duration.ofSeconds(5))
        .atMost(Duration.ofSeconds(8))
        .until(() -> api.get("/v1/cluster").at(200, "/leader").equals(leader));
    assertThat(api.post("/v1/transactions", OPEN, "y").detail(429)).contains("min-free-disk");
    assertThat(api.put("/v1/config/shop", "{'values': {'k': 'v'}}").detail(429))
        .contains("min-free-disk");
    api.put("/v1/rules", "{'limits': [{'concurrent': 1}]}").json(429);
    api.put("/v1/jobs/j", "{'every': '1h', 'plan': {'branches': [{'name': 'a', 'resource': 'r'}]}}")
        .json(429);
  }

  @Test
  @Execution(CONCURRENT)
  void aSnapshotLetsGoOfHistoryThatHasExpired() {
    nodes.settings.put("cluster", nodes.listed("a"));
    nodes.start("a").await("a");
    try (Entente entente = Entente.connect(nodes.address("a"), "shop")) {
      new HistoryFiller(entente).add(24);
      // A run returns at the decision, and only what has finished expires.
      eventually()
          .until(
              () ->
                  api("a")
                      .get("/v1/transactions?open=true")
                      .json(200)
                      .get("transactions")
                      .isEmpty());
    }
    nodes.stop("a");
    nodes.settings.put("retention", "1s");
    nodes.settings.put("min-free-disk", NO_DISK_HAS);
    nodes.start("a"); // Every start takes a snapshot.
    Path snapshots = nodes.data("a").resolve("raft/snapshots");
    assertThat(size(snapshots)).isGreaterThan(12 << 20);

    eventually().ignoreExceptions().until(() -> size(snapshots) < 2 << 20);
    nodes.stop("a");
    nodes.start("a").await("a");
  }

  private static long size(Path tree) {
    try (Stream<Path> files = Files.walk(tree)) {
      return files.map(Path::toFile).mapToLong(File::length).sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
