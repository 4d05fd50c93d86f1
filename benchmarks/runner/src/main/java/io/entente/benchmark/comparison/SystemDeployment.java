package io.entente.benchmark.comparison;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.ProcessUsage;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadProcess;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import java.io.File;
import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One system's two processes: its coordinator, and an application that both calls and serves. */
final class SystemDeployment implements AutoCloseable {
  /** Seata's best settings. Every system's application gets them too. */
  private static final List<String> TUNED =
      List.of("-XX:+UseParallelGC", "-Xms2g", "-Xmx2g", "-Dio.netty.leakDetection.level=disabled");

  private static final String QUIET = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn";

  /** DBOS has none. Its server is the PostgreSQL that bin/bench has started. */
  private final @Nullable ChildProcess coordinator;

  private final ComparedSystem system;
  final ChildProcess application;
  final long readyMs;
  private long transactions;

  /**
   * Entente's server and its SDK's core come from this checkout, which has been built.
   *
   * @param durable whether a transaction is a body of two steps in sequence
   */
  SystemDeployment(
      ComparedSystem system,
      Path folder,
      @Nullable BankDatabase bankDatabase,
      boolean durable,
      Path checkout)
      throws IOException {
    this.system = system;
    if (system.isPeer()) {
      requireOnlyLoopback(system);
    }
    Files.createDirectories(folder);
    long start = System.nanoTime();
    List<String> command;
    if (system.isSeata()) {
      coordinator = seata(system, folder);
      command = java(seataClassPath(true), "io.entente.benchmark.seata.SeataApplication");
    } else if (system == ComparedSystem.RESTATE) {
      coordinator = RestateServer.start(folder);
      String order = durable ? "sequential" : "parallel";
      command = peer("RestateApplication", RestateServer.INGRESS, RestateServer.ADMIN, order);
    } else if (system == ComparedSystem.DBOS) {
      coordinator = null;
      command =
          peer(
              "DbosApplication",
              requireNonNull(System.getenv("TEST_POSTGRESQL_URL"), "DBOS needs PostgreSQL"));
    } else {
      CoordinatorProcess entente =
          new CoordinatorProcess(
              List.of(checkout.resolve("bin/entente").toString()),
              BenchmarkServer.environment(Map.of()),
              folder);
      coordinator = entente.child();
      command =
          java(
              String.join(
                  File.pathSeparator,
                  checkout.resolve("protocol/target/classes").toString(),
                  checkout.resolve("participant-sdk/core/target/classes").toString(),
                  System.getProperty("java.class.path")),
              QUIET,
              (durable ? DurableApplication.class : EntenteApplication.class).getName(),
              entente.address(),
              system.name());
    }
    long coordinatorReady = System.nanoTime();
    if (bankDatabase != null) {
      command.addAll(bankDatabase.arguments());
    }
    application = new ChildProcess(command, Map.of(), folder.resolve("application.log"));
    awaitReady(application);
    readyMs =
        NANOSECONDS.toMillis((coordinator == null ? System.nanoTime() : coordinatorReady) - start);
  }

  /** A peer may listen on every address, or call its makers. */
  private static void requireOnlyLoopback(ComparedSystem system) throws IOException {
    for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      if (each.isUp() && !each.isLoopback()) {
        throw new IOException(
            system
                + " runs only in the network namespace that bin/bench makes, and this one has "
                + each.getName());
      }
    }
  }

  private static List<String> peer(String mainClass, String... arguments) {
    Path target = BenchmarkServer.home().resolve("benchmarks/peers/target");
    List<String> command =
        java(
            target.resolve("classes") + File.pathSeparator + target.resolve("lib/*"),
            QUIET,
            "io.entente.benchmark.peers." + mainClass);
    command.addAll(List.of(arguments));
    return command;
  }

  private static ChildProcess seata(ComparedSystem system, Path folder) throws IOException {
    ChildProcess server =
        new ChildProcess(
            java(
                seataClassPath(false),
                "io.entente.benchmark.seata.SeataServer",
                folder.toString(),
                system == ComparedSystem.SEATA_SYNC ? "sync" : "async"),
            Map.of(),
            folder.resolve("coordinator.log"));
    awaitReady(server);
    return server;
  }

  /**
   * Seata's client is one jar, and its server the same classes and more in many. Neither works
   * beside the other.
   */
  private static String seataClassPath(boolean client) throws IOException {
    Path target = BenchmarkServer.home().resolve("benchmarks/seata/target");
    try (Stream<Path> jars = Files.list(target.resolve("lib"))) {
      return Stream.concat(
              Stream.of(target.resolve("classes")),
              jars.sorted()
                  .filter(
                      jar -> {
                        String name = jar.getFileName().toString();
                        return !name.startsWith("seata-")
                            || name.startsWith("seata-all-") == client;
                      }))
          .map(Path::toString)
          .collect(Collectors.joining(File.pathSeparator));
    }
  }

  private static List<String> java(String classPath, String... rest) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                classPath));
    command.addAll(TUNED);
    command.addAll(List.of(rest));
    return command;
  }

  private static void awaitReady(ChildProcess child) throws IOException {
    String line = child.readLine();
    if (!line.equals(LoadProcess.READY)) {
      throw new IOException("a process that was starting said: " + line);
    }
  }

  /**
   * Runs a load, flat out if its rate is 0, and fails unless each transaction had both its
   * Confirms, or both its steps.
   */
  LoadProcess.Measurement load(int callers, int seconds, int perSecond) throws IOException {
    application.writeLine(callers + " " + seconds + " " + perSecond);
    LoadProcess.Measurement load =
        LoadProcess.Measurement.parse(
            application.readLine(Duration.ofMinutes(5).plusSeconds(seconds)));
    // A group that is undone runs its Confirms again. The audit of the balances is exact.
    long told = 2 * load.transactions();
    BenchmarkServer.expect(
        told,
        system == ComparedSystem.ENTENTE_GROUPED
            ? Math.min(told, load.confirms())
            : load.confirms());
    transactions += load.transactions();
    return load;
  }

  ProcessUsage serverUsage() throws IOException {
    return coordinator != null
        ? ProcessUsage.of(coordinator)
        : ProcessUsage.ofFamily(
            ProcessHandle.of(Long.parseLong(System.getenv("BENCH_POSTGRESQL_PID"))).orElseThrow());
  }

  /** All that have finished, those of the warm-up too. */
  long transactions() {
    return transactions;
  }

  @Override
  public void close() {
    application.kill();
    if (coordinator != null) {
      coordinator.kill();
    }
  }
}
