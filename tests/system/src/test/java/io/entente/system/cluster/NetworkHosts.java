package io.entente.system.cluster;

import static io.entente.rigs.CoordinatorRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.coordinator.internal.server.launch.Main;
import io.entente.examples.processes.ChildProcess;
import io.entente.rigs.CommandRun;
import io.entente.rigs.RawHttp;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/**
 * Four hosts, each a network namespace behind a link with delay and loss, and the nodes that run on
 * them. This process is on the same network. It must have namespaces of its own, whose end is all
 * that cleans up.
 */
final class NetworkHosts {
  private static final int COUNT = 4;
  private static final String DELAY_MS = "3+2";
  private static final String LOSS_PERCENT = "0.5";

  /** The host of each node that {@code cluster} lists. */
  final Map<String, Integer> listed = new TreeMap<>(Map.of("a", 1, "b", 2, "c", 3));

  private final Map<String, ChildProcess> running = new TreeMap<>();
  private final Map<String, Path> directories = new HashMap<>();
  private final Path folder;

  NetworkHosts(Path folder) throws IOException {
    this.folder = folder;
    // The names of the namespaces are files in /run.
    shell(
        "mount -t tmpfs none /run; ip link set lo up; ip link add lan up type bridge; ip address"
            + " add 10.77.0.100/24 dev lan");
    for (int host = 1; host <= COUNT; host++) {
      connect(host);
    }
  }

  /**
   * Not every kernel has netem, so the packets pass through wirefilter, between two tap devices.
   */
  private void connect(int host) throws IOException {
    shell(
        """
        ip netns add host#
        ip link add bridge# up type bridge
        ip link add veth# up master bridge# type veth peer name eth0 netns host#
        ip -n host# address add 10.77.0.#/24 dev eth0
        ip -n host# link set eth0 up
        ip -n host# link set lo up
        ip tuntap add near# mode tap
        ip tuntap add far# mode tap
        ip link set near# up master bridge#
        ip link set far# up master lan
        """
            .replace("#", "" + host));
    String hub = "/run/hub" + host;
    Path log = folder.resolve("links.log");
    new ChildProcess(
        List.of("vde_switch", "--hub", "--tap", "near" + host, "--sock", hub), Map.of(), log);
    eventually().until(() -> Files.exists(Path.of(hub, "ctl")));
    new ChildProcess(
        List.of("wirefilter", "-v", hub + ":tap://far" + host, "-d", DELAY_MS, "-l", LOSS_PERCENT),
        Map.of(),
        log);
  }

  private static void shell(String script) throws IOException {
    ChildProcess.run("sh", "-ec", script);
  }

  /**
   * A JVM that starts quickly. Its process id is not unique on the machine, so it keeps no file by
   * it.
   */
  static List<String> java(String... mainAndArguments) {
    List<String> command =
        ChildProcess.java("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");
    command.addAll(List.of(mainAndArguments));
    return command;
  }

  /** Each look is a request over the links, so it looks less often than other tests do. */
  static ConditionFactory soon() {
    return eventually()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(400));
  }

  private static String address(int host, int port) {
    return "10.77.0." + host + ":" + port;
  }

  /** What an SDK connects to: every host, whether or not it has a node now. */
  static String sdkAddresses() {
    return IntStream.rangeClosed(1, COUNT)
        .mapToObj(host -> address(host, 7440))
        .collect(Collectors.joining(","));
  }

  String entry(String id) {
    return id + "=" + address(listed.get(id), 7442);
  }

  URI http(String id) {
    return URI.create("http://" + address(listed.get(id), 7441));
  }

  Path data(String id) {
    return directories.get(id);
  }

  Path newDirectory() throws IOException {
    return Files.createTempDirectory(folder, "data");
  }

  void startEmpty(String... ids) throws IOException {
    for (String id : ids) {
      directories.put(id, newDirectory());
    }
    start(ids);
  }

  /** Starts members side by side, each on the directory that it had. */
  void start(String... ids) throws IOException {
    String cluster = listed.keySet().stream().map(this::entry).collect(Collectors.joining(","));
    for (String id : ids) {
      launch(id, "--node", id, "--cluster", cluster);
    }
    for (String id : ids) {
      assertThat(running.get(id).readLine()).contains("ready");
    }
  }

  /** Starts a single node on this one's host. */
  void startAlone(String id, Path data) throws IOException {
    directories.put(id, data);
    assertThat(launch(id).readLine()).contains("ready");
  }

  private ChildProcess launch(String id, String... flags) throws IOException {
    List<String> command = new ArrayList<>(List.of("ip", "netns", "exec", "host" + listed.get(id)));
    command.addAll(java("-Xmx256m", Main.class.getName(), "serve", "--insecure"));
    command.addAll(List.of("--bind", "10.77.0." + listed.get(id), "--data", data(id).toString()));
    command.addAll(List.of(flags));
    // With so short a log, a node that starts empty gets a snapshot.
    Map<String, String> settings =
        Map.of("ENTENTE_MAX_RAFT_LOG", "64KiB", "ENTENTE_STUCK_AFTER", "1s");
    running.put(id, new ChildProcess(command, settings, folder.resolve(id + ".log")));
    return running.get(id);
  }

  ChildProcess process(String id) {
    return running.get(id);
  }

  void stop(String id) {
    assertThat(running.remove(id).stop()).as("the exit code of " + id).isIn(0, 143);
  }

  void kill(String... ids) {
    Stream.of(ids).forEach(id -> running.remove(id).kill());
  }

  void plug(String id, boolean in) throws IOException {
    shell(
        "ip link set veth"
            + listed.get(id)
            + (in ? " master bridge" + listed.get(id) : " nomaster"));
  }

  /** Runs the command, and gives it every listed node. */
  CommandRun entente(String... arguments) {
    String servers =
        listed.keySet().stream().map(id -> http(id).toString()).collect(Collectors.joining(","));
    return CommandRun.run(Map.of("ENTENTE_SERVER", servers), arguments);
  }

  /** Runs the command against one node. */
  CommandRun through(String id, String... arguments) {
    return CommandRun.run(Map.of("ENTENTE_SERVER", http(id).toString()), arguments);
  }

  /**
   * Waits until exactly the running nodes vote, are ready and lag little, and returns the leader.
   */
  String awaitWhole() {
    JsonNode[] status = new JsonNode[1];
    soon()
        .untilAsserted(
            () -> {
              status[0] = entente("cluster", "status", "--json").json();
              assertThat(status[0].get("nodes"))
                  .filteredOn(node -> node.get("role").asText().matches("leader|follower"))
                  .filteredOn(node -> node.path("lag").asLong() < 20)
                  .extracting(node -> node.get("id").asText())
                  .as(status[0].toString())
                  .containsExactlyElementsOf(running.keySet());
              running.keySet().forEach(id -> assertThat(readiness(id)).as(id).isEqualTo(200));
            });
    return status[0].get("leader").asText();
  }

  int readiness(String id) {
    return RawHttp.get(http(id), "/health/ready").statusCode();
  }

  void awaitSameState() {
    soon()
        .untilAsserted(
            () ->
                assertThat(
                        running.keySet().stream()
                            .map(id -> RawHttp.get(http(id), "/v1/cluster/hash").body())
                            .distinct())
                    .singleElement()
                    .asString()
                    .contains("sha256"));
  }

  /** The running nodes, but for one. */
  List<String> except(String id) {
    return running.keySet().stream().filter(other -> !other.equals(id)).toList();
  }

  void printLogs() throws IOException {
    for (String id : directories.keySet()) {
      List<String> lines = Files.readAllLines(folder.resolve(id + ".log"));
      lines
          .subList(Math.max(0, lines.size() - 25), lines.size())
          .forEach(line -> System.out.println(id + ": " + line));
    }
  }
}
