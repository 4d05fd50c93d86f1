package io.entente.rigs;

import static io.entente.rigs.CoordinatorRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.coordinator.internal.server.Server;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.coordinator.internal.settings.SettingValues;
import io.entente.examples.processes.ReservedPorts;
import java.net.URI;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The nodes of a cluster in this process. All four ids have addresses, and the first three are
 * listed.
 */
public final class InProcessCluster implements AutoCloseable {
  private static final List<String> IDS = List.of("a", "b", "c", "d");

  /**
   * For every node that starts from now on. A long timeout keeps a slow machine from holding
   * elections.
   */
  public final Map<String, String> settings =
      new HashMap<>(Map.of("min-free-disk", "0", "election-timeout", "1s"));

  private final ReservedPorts ports = new ReservedPorts(3 * IDS.size());
  private final Map<String, Server> running = new TreeMap<>();
  private final Path folder;
  private final String host;

  public InProcessCluster(Path folder, String host) {
    this.folder = Path.of("").toAbsolutePath().relativize(folder); // As people type it.
    this.host = host;
    settings.put("cluster", listed("a") + "," + listed("b") + "," + listed("c"));
  }

  private int port(String id, int which) {
    return ports.get(3 * IDS.indexOf(id) + which);
  }

  public String listed(String id) {
    return id + "=" + host + ":" + port(id, 0);
  }

  public String address(String... ids) {
    return Stream.of(ids).map(id -> host + ":" + port(id, 1)).collect(Collectors.joining(","));
  }

  public URI http(String id) {
    return URI.create(
        (settings.containsKey("tls-cert") ? "https://" : "http://") + host + ":" + port(id, 2));
  }

  public Path data(String id) {
    return folder.resolve(id);
  }

  public InProcessCluster start(String... ids) {
    for (String id : ids) {
      start(id, data(id));
    }
    return this;
  }

  public Server start(String id, Path data) {
    SettingValues values =
        new SettingValues()
            .set(Setting.NODE, id, "node")
            .set(Setting.DATA, data.toString(), "data")
            .set(Setting.PORT, "" + port(id, 1), "port")
            .set(Setting.HTTP_PORT, "" + port(id, 2), "http-port");
    settings.forEach((key, value) -> values.set(Setting.named(key), value, key));
    Server server = new Server(ServerSettings.of(values), InstantSource.system());
    running.put(id, server);
    return server;
  }

  /** Returns what it had failed with, if anything. */
  public Throwable stop(String id) {
    Server server = running.remove(id);
    server.close();
    return server.failure().toCompletableFuture().getNow(null);
  }

  public CommandRun entente(String id, String... arguments) {
    Map<String, String> environment = new HashMap<>(Map.of("ENTENTE_SERVER", http(id).toString()));
    if (settings.containsKey("tls-cert")) {
      environment.put("ENTENTE_CA", settings.get("tls-cert"));
    }
    return CommandRun.run(environment, arguments);
  }

  /**
   * Waits until exactly these nodes are there and all ready to lead or follow, and returns the
   * leader.
   */
  public String await(String... ids) {
    return eventually()
        .ignoreExceptions()
        .until(
            () -> {
              Set<String> leaders = new HashSet<>();
              for (String id : ids) {
                JsonNode status = entente(id, "cluster", "status", "--json").json();
                assertThat(
                        status
                            .get("nodes")
                            .valueStream()
                            .filter(node -> node.get("role").asText().matches("leader|follower"))
                            .map(node -> node.get("id").asText()))
                    .containsExactly(ids);
                leaders.add(status.get("leader").asText());
              }
              return leaders;
            },
            leaders -> leaders.size() == 1)
        .iterator()
        .next();
  }

  public void awaitSameState(String... ids) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(
                        Stream.of(ids)
                            .map(
                                id -> new ApiTestClient(http(id)).get("/v1/cluster/hash").json(200))
                            .distinct())
                    .hasSize(1));
  }

  public void stopAll() {
    assertThat(List.copyOf(running.keySet()).stream().map(this::stop).toList())
        .allMatch(Objects::isNull);
  }

  @Override
  public void close() {
    try (ports) {
      stopAll();
    }
  }
}
