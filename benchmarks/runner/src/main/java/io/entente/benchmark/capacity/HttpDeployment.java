package io.entente.benchmark.capacity;

import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.ProcessUsage;
import io.entente.benchmark.load.LoadGenerator;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A checkout's server, with callers that post plans to it and a participant that it calls. */
final class HttpDeployment implements AutoCloseable {
  private final CoordinatorProcess coordinator;
  private final ChildProcess participant;
  private final HttpLoadClient client;
  private long transactions;

  HttpDeployment(Path folder, Path checkout) throws IOException {
    coordinator =
        new CoordinatorProcess(
            List.of(checkout.resolve("bin/entente").toString()),
            BenchmarkServer.environment(Map.of()),
            Files.createDirectories(folder));
    try {
      participant =
          new ChildProcess(
              ChildProcess.java("-XX:+UseSerialGC", NoOpHttpParticipant.class.getName()),
              Map.of(),
              folder.resolve("participant.log"));
      client =
          new HttpLoadClient(
              coordinator.httpAddress(), "http://127.0.0.1:" + participant.readLine());
    } catch (IOException | RuntimeException e) {
      coordinator.close();
      throw e;
    }
  }

  /** Posts plans flat out, and fails unless each had both its Confirms. */
  LoadGenerator.Result load(int callers, int seconds) throws IOException, InterruptedException {
    LoadGenerator.Result load =
        LoadGenerator.flatOut(client.callers(callers).iterator()::next, callers, seconds);
    transactions += load.count();
    participant.writeLine("count");
    BenchmarkServer.expect(2 * transactions, Long.parseLong(participant.readLine()));
    return load;
  }

  /** The transactions so far. */
  long transactions() {
    return transactions;
  }

  /** The server's CPU time so far. */
  long cpuNanos() throws IOException {
    return ProcessUsage.of(coordinator.child()).cpuNanos();
  }

  @Override
  public void close() {
    try (coordinator;
        participant) {
      client.close();
    }
  }
}
