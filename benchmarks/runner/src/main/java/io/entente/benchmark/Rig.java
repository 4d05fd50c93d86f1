package io.entente.benchmark;

import static java.util.Objects.requireNonNull;

import io.entente.benchmark.load.Load;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.sdk.Entente;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The real server, with this process as its application: it both calls and serves. */
final class Rig implements AutoCloseable {
  static final int CALLERS = 256;

  final CoordinatorProcess coordinator;
  final Entente client;
  final NoOp handlers;
  final Transfers transfers;

  /** Starts a server whose settings are the defaults, but for these variables. */
  Rig(Path folder, Map<String, String> variables) throws IOException {
    coordinator = coordinator(folder, variables);
    client = connect(coordinator.address());
    handlers = new NoOp(client);
    transfers = new Transfers(client, NoOp.FIRST, NoOp.SECOND);
  }

  /** Waits long for phase two, since a transaction counts only once that is over. */
  static Entente connect(String address) {
    return Entente.builder(address, "bench").phaseTwoWait(Duration.ofMinutes(1)).connect();
  }

  static Path home() {
    return Path.of(System.getProperty("entente.home", "."));
  }

  static CoordinatorProcess coordinator(Path folder, Map<String, String> variables)
      throws IOException {
    return new CoordinatorProcess(
        launcher(), environment(variables), Files.createDirectories(folder));
  }

  static List<String> launcher() {
    return List.of(home().resolve("bin/entente").toString());
  }

  /** Passes the user's JVM options on, so that the server can be profiled. */
  static Map<String, String> environment(Map<String, String> variables) {
    Map<String, String> environment = new HashMap<>(variables);
    environment.merge(
        "ENTENTE_JAVA_OPTS",
        System.getenv().getOrDefault("ENTENTE_JAVA_OPTS", ""),
        (ours, users) -> ours + " " + users);
    return environment;
  }

  /** Submits plans flat out, and fails unless each had both its Confirms. */
  Load.Result load(int seconds) throws InterruptedException {
    return load(seconds, 0);
  }

  /** The same at a fixed rate, unless that is 0. */
  Load.Result load(int seconds, int perSecond) throws InterruptedException {
    long before = handlers.effects();
    Load.Result load = Load.at(() -> transfers::submit, CALLERS, seconds, perSecond);
    expect(2 * load.count(), handlers.effects() - before);
    return load;
  }

  /** Starts the server again, and returns the milliseconds that it takes to be ready. */
  double restart() throws IOException {
    long start = System.nanoTime();
    coordinator.restart();
    return (double) (System.nanoTime() - start) / 1e6;
  }

  /** The size of the data directory. A file that goes while it is counted has none. */
  double diskMiB() {
    File[] files = requireNonNull(coordinator.data().resolve("journal").toFile().listFiles());
    return (double) Arrays.stream(files).mapToLong(File::length).sum() / (1 << 20);
  }

  void expectOpen(long count) throws IOException {
    double open = coordinator.metric("entente_transactions_open");
    if (open != count) {
      throw new IllegalStateException(open + " transactions are open, and not " + count);
    }
  }

  static void expect(long told, long effects) {
    if (told != effects) {
      throw new IllegalStateException(
          "the callers were told of " + told + " effects, but the participants had " + effects);
    }
  }

  @Override
  public void close() {
    client.close();
    coordinator.close();
  }
}
