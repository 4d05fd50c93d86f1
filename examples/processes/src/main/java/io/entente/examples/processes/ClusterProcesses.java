package io.entente.examples.processes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Three nodes, each an {@code entente serve} on loopback. */
public final class ClusterProcesses implements RunningCoordinator {
  public static final List<String> IDS = List.of("a", "b", "c");

  private static final Pattern LEADER = Pattern.compile("\"leader\":\"(\\w+)\"");
  private static final int ANSWER_MS = 1000;
  private static final int LOG_CHARACTERS = 8000;

  private final Map<String, CoordinatorProcess> nodes = new TreeMap<>();
  private final Map<String, Integer> raftPorts = new TreeMap<>();
  private final ReservedPorts ports = new ReservedPorts(IDS.size());
  private final @Nullable PartitionProxy partitionProxy;

  /**
   * Returns once all three vote. Their Raft traffic passes through the switchboard, if there is
   * one.
   */
  public ClusterProcesses(
      List<String> launcher,
      Map<String, String> environment,
      Path folder,
      @Nullable PartitionProxy partitionProxy)
      throws IOException {
    this.partitionProxy = partitionProxy;
    List<String> listed = new ArrayList<>();
    for (String id : IDS) {
      int port = ports.get(listed.size());
      raftPorts.put(id, port);
      listed.add(
          id + "=127.0.0.1:" + (partitionProxy == null ? port : partitionProxy.listenFor(port)));
    }
    for (String id : IDS) {
      Map<String, String> own = new HashMap<>(environment);
      own.put("ENTENTE_NODE", id);
      own.put("ENTENTE_CLUSTER", String.join(",", listed));
      own.put("ENTENTE_RAFT_PORT", String.valueOf(raftPorts.get(id)));
      nodes.put(
          id, new CoordinatorProcess(launcher, own, Files.createDirectories(folder.resolve(id))));
    }
    awaitWhole();
  }

  public Set<String> ids() {
    return nodes.keySet();
  }

  public CoordinatorProcess node(String id) {
    return requireNonNull(nodes.get(id));
  }

  /** Waits until a node says that it leads, and returns its id. */
  public String leader() {
    return await(
        "a leader",
        () ->
            IDS.stream()
                .filter(
                    id ->
                        LEADER
                            .matcher(read(id, "/v1/cluster"))
                            .results()
                            .anyMatch(found -> found.group(1).equals(id)))
                .findAny());
  }

  /** Waits until the leader hears from both followers, and both are ready. */
  public void awaitWhole() {
    await(
        "two followers",
        () ->
            Optional.of(read(leader(), "/v1/cluster"))
                .filter(status -> status.split("\"follower\"", -1).length == IDS.size())
                .filter(
                    status -> IDS.stream().noneMatch(id -> read(id, "/health/ready").isEmpty())));
  }

  /** Waits until all are at one index, and returns whether their states are then the same. */
  public boolean agree() {
    List<String> hashes =
        await(
            "one index",
            () ->
                Optional.of(IDS.stream().map(id -> read(id, "/v1/cluster/hash")).toList())
                    .filter(
                        all ->
                            !all.contains("")
                                && all.stream()
                                        .map(each -> each.split(",", -1)[0])
                                        .distinct()
                                        .count()
                                    == 1));
    return Set.copyOf(hashes).size() == 1;
  }

  /**
   * Holds back the Raft traffic that a node sends, or is sent, or both. Its clients still reach it.
   */
  public void cut(String id, boolean sending, boolean receiving) {
    requireNonNull(partitionProxy)
        .cut(node(id).child().handle(), requireNonNull(raftPorts.get(id)), sending, receiving);
  }

  public void mend() {
    requireNonNull(partitionProxy).mend();
  }

  @Override
  public String address() {
    return nodes.values().stream()
        .map(CoordinatorProcess::address)
        .collect(Collectors.joining(","));
  }

  @Override
  public URI httpAddress() {
    return node(leader()).httpAddress();
  }

  @Override
  public void awaitNoneOpen() {
    await(
        "no open transaction",
        () ->
            Optional.of(read(leader(), "/v1/transactions?open=true&limit=1"))
                .filter(page -> page.contains("\"transactions\":[]")));
  }

  /** Empty unless the node answers with success, and soon. */
  private String read(String id, String path) {
    try {
      HttpURLConnection connection =
          (HttpURLConnection) node(id).httpAddress().resolve(path).toURL().openConnection();
      connection.setConnectTimeout(ANSWER_MS);
      connection.setReadTimeout(path.endsWith("hash") ? 0 : ANSWER_MS);
      try (InputStream in = connection.getInputStream()) {
        return new String(in.readAllBytes(), UTF_8);
      } finally {
        connection.disconnect(); // After a refusal it would stay open until it is collected.
      }
    } catch (IOException e) {
      return "";
    }
  }

  private <T> T await(String what, Supplier<Optional<T>> look) {
    for (long start = System.nanoTime();
        System.nanoTime() - start < MINUTES.toNanos(2);
        LockSupport.parkNanos(MILLISECONDS.toNanos(100))) {
      Optional<T> found = look.get();
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw new IllegalStateException(
        "the cluster has not come to "
            + what
            + " in two minutes"
            + IDS.stream().map(this::describe).collect(Collectors.joining()));
  }

  /** A test's folder is deleted with its logs, so a failure carries them. */
  private String describe(String id) {
    String log;
    try {
      log = Files.readString(node(id).data().resolveSibling("coordinator.log"));
    } catch (IOException e) {
      log = e.toString();
    }
    return "%nnode %s: ready: %s, cluster: %s%n%s"
        .formatted(
            id,
            !read(id, "/health/ready").isEmpty(),
            read(id, "/v1/cluster"),
            log.substring(Math.max(0, log.length() - LOG_CHARACTERS)));
  }

  @Override
  public void close() {
    nodes.values().forEach(node -> node.child().kill());
    ports.close();
  }
}
