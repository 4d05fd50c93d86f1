package io.entente.system.cluster;

import static io.entente.rigs.CoordinatorRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.coordinator.internal.settings.SettingValues;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.InProcessCluster;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Changing a cluster, and starting a node wrongly. */
class ClusterAdminTest {
  @TempDir Path folder;

  @Test
  @Execution(CONCURRENT)
  void nodesAreAddedAndRemovedButNeverSoThatTheMajorityIsLost() {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1")) {
      nodes.start("a", "b", "c").await("a", "b", "c");
      nodes.settings.merge("cluster", "," + nodes.listed("d"), String::concat);
      nodes.start("d");
      assertThat(nodes.entente("b", "cluster", "transfer", "d").error(1))
          .contains("no node has the id", "a, b, c");
      assertThat(nodes.entente("b", "cluster", "add", "d").error(2)).contains("ID=HOST:PORT");
      assertThat(
              nodes.entente("b", "cluster", "add", nodes.listed("a").replace("a=", "d=")).error(1))
          .contains("node a is at");
      assertThat(nodes.entente("b", "cluster", "add", nodes.listed("d")).ok()).contains("joining");
      nodes.await("a", "b", "c", "d");

      ApiTestClient api = new ApiTestClient(nodes.http("b"));
      assertThat(api.post("/v1/cluster/nodes/d/transfer", "").status()).isEqualTo(200);
      assertThat(nodes.await("a", "b", "c", "d")).isEqualTo("d");
      assertThat(api.post("/v1/cluster/nodes/d/remove", "").detail(409)).contains("transfer");
      nodes.entente("b", "cluster", "remove", "d").ok();
      nodes.await("a", "b", "c");
      nodes.stop("d");

      nodes.entente("b", "cluster", "transfer", "a").ok();
      nodes.stop("c");
      eventually()
          .until(() -> nodes.entente("b", "cluster", "status").out().contains("unreachable"));
      assertThat(nodes.entente("b", "cluster", "remove", "b").error(1)).contains("no majority");
      assertThat(nodes.entente("b", "cluster", "transfer", "c").error(1)).contains("unreachable");
      assertThat(nodes.entente("b", "cluster", "remove", "c", "--json").json().get("nodes"))
          .hasSize(2);
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aDirectoryThatIsNotThisNodesIsRefusedAndLeftAsItIs() throws IOException {
    try (InProcessCluster ours = new InProcessCluster(folder.resolve("ours"), "127.0.0.1");
        InProcessCluster theirs = new InProcessCluster(folder.resolve("theirs"), "127.0.0.1")) {
      theirs.start("a", "b", "c").await("a", "b", "c");
      theirs.stopAll();
      Path foreign = theirs.data("c");
      assertRefused(foreign, () -> ours.start("c", foreign), "belongs to another cluster");
      assertRefused(foreign, () -> theirs.start("b", foreign), "belongs to node \"c\"");
      assertRefused(
          foreign,
          () -> TestCoordinator.start(Map.of("data", foreign.toString())),
          "belongs to a member of a cluster");
      assertRefused(
          foreign, () -> theirs.start("d", foreign), "\"d\" is not in the cluster's list");

      // A new cluster at the same addresses.
      theirs.start("a", folder.resolve("new-a"));
      theirs.start("b", folder.resolve("new-b"));
      theirs.entente("a", "cluster", "init", "--yes").ok();
      theirs.await("a", "b");
      assertRefused(foreign, () -> theirs.start("c", foreign), "belongs to another cluster");
      Path single = folder.resolve("single");
      TestCoordinator.start(Map.of("data", single.toString())).close();
      assertRefused(single, () -> theirs.start("c", single), "single node's history");
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aNodeThatIsRemovedAndAddedAtANewAddressJoinsAndFollowsAnyLeader() {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1")) {
      nodes.start("a", "b", "c").await("a", "b", "c");
      nodes.entente("a", "cluster", "remove", "c").ok();
      nodes.stop("c");
      String moved = nodes.listed("d").replace("d=", "c=");
      nodes.entente("a", "cluster", "add", moved).ok();
      nodes.settings.put("cluster", nodes.listed("a") + "," + nodes.listed("b") + "," + moved);
      nodes.start("c", folder.resolve("moved"));
      String leader = nodes.await("a", "b", "c");

      String next = leader.equals("a") ? "b" : "a";
      nodes.entente("a", "cluster", "transfer", next).ok();
      nodes.stop(leader);
      new ApiTestClient(nodes.http(next))
          .put("/v1/config/shop", "{'values': {'k': 'v'}}")
          .json(200);
      nodes.awaitSameState(next, "c");
    }
  }

  private static void assertRefused(
      Path data, ThrowableAssert.ThrowingCallable start, String reason) throws IOException {
    Map<Path, Integer> before = contents(data);
    assertThatThrownBy(start).hasMessageContaining(reason);
    assertThat(contents(data)).isEqualTo(before);
  }

  private static Map<Path, Integer> contents(Path data) throws IOException {
    Map<Path, Integer> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(data)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.put(file, Arrays.hashCode(Files.readAllBytes(file)));
      }
    }
    return contents;
  }

  /** Only the settings are read, so nothing is dialled. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a=127.0.0.1:1,b=192.0.2.1:1 | needs cluster-ca",
        "a=192.0.2.1:1 | could not reach this one",
        "a=127.0.0.1:1,a=127.0.0.1:2 | repeats",
        "a=127.0.0.1:1,b=127.0.0.1:1 | repeats",
        "a=127.0.0.1 | is not HOST:PORT",
        "127.0.0.1:1 | is not ID=HOST:PORT",
        "a=127.0.0.1:1,b/c=127.0.0.1:2 | is not a node's id",
        "none | both node and cluster"
      })
  void aWrongListIsRefusedWithItsCause(String list, String cause) {
    SettingValues values =
        new SettingValues()
            .set(Setting.NODE, "a", "--node")
            .set(Setting.CLUSTER, list, "--cluster");
    assertThatThrownBy(() -> ServerSettings.of(values)).hasMessageContaining(cause);
  }
}
