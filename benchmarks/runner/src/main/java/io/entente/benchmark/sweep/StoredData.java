package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Checks.committed;
import static io.entente.benchmark.sweep.Checks.expect;
import static io.entente.benchmark.sweep.Inputs.names;
import static io.entente.benchmark.sweep.Inputs.newKey;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.protocol.internal.message.LogLine;
import io.entente.protocol.internal.message.Message;
import io.entente.sdk.internal.connection.CoordinatorLink;
import io.entente.sdk.internal.telemetry.ClientObserver;
import io.entente.sdk.internal.telemetry.ObserverSource;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Fills the coordinator with what the cases read. */
final class StoredData {
  /** The first size of the history. The cases that run on it share one, since it cannot shrink. */
  static final int HISTORY = 300;

  static final Instant FIRST_RUN = Instant.parse("2025-01-01T00:00:00Z");

  private static final int AT_ONCE = 100;

  private final Fixture fixture;
  private final CompletableFuture<CoordinatorLink> link = new CompletableFuture<>();
  private final String oldest;
  private int transactions = 1;
  private int lines;

  StoredData(Fixture fixture) throws IOException {
    this.fixture = fixture;
    oldest = transaction(2);
    // Logback's appender needs to be SLF4J's provider, so this sends batches as it would.
    ObserverSource source =
        client -> {
          link.complete(client.link());
          return new ClientObserver() {};
        };
    fixture.entente.addTelemetry(source);
  }

  /** Gives the xid of a new, finished transaction. */
  String transaction(int branches) throws IOException {
    return fixture
        .api
        .commit(Inputs.plan("tcc", Inputs.branches(branches, NoOpHandlers.FIRST)))
        .path("xid")
        .asText();
  }

  /** Makes the history at least this long, and gives the xid of its oldest transaction. */
  String history(int length) {
    while (transactions < length) {
      Stream.generate(() -> fixture.server.transfers.plan().runAsync())
          .limit(AT_ONCE)
          .toList()
          .forEach(outcome -> committed(outcome.join()));
      transactions += AT_ONCE;
    }
    return oldest;
  }

  /** Adds this many transactions of two branches, and gives a time just after the last. */
  Instant afterNew(int count) {
    history(transactions + count);
    LockSupport.parkNanos(MILLISECONDS.toNanos(2));
    return Instant.now();
  }

  /** Gives the name of a new application, whose configuration has this many versions. */
  String configVersions(int versions) throws IOException {
    String application = newKey();
    for (int i = 0; i < versions; i++) {
      fixture.api.put("/v1/config/" + application, Inputs.newConfig(10));
    }
    return application;
  }

  /** Gives the name of a new job, which has run so often. */
  String job(int tasks, int runs) throws IOException {
    String job = newKey();
    fixture.api.put("/v1/jobs/" + job, Inputs.job(tasks));
    for (int i = 0; i < runs; i++) {
      runJob(job, i);
    }
    return job;
  }

  void runJob(String job, long run) throws IOException {
    Map<String, String> start = Map.of("dueAt", FIRST_RUN.plusSeconds(run).toString());
    expect(
        "done",
        fixture.api.post("/v1/jobs/" + job + "/runs?wait=1m", start).path("state").asText());
  }

  /** Logs this many lines under a new xid, and gives that once they can be found. */
  String logLines(int count) throws IOException {
    String xid = newKey();
    long now = System.currentTimeMillis();
    for (int sent = 0; sent < count; sent += AT_ONCE) {
      List<LogLine> batch =
          names(Math.min(AT_ONCE, count - sent)).stream()
              .map(name -> new LogLine(now, LogLine.Level.INFO, xid, null, "sweep", name, null))
              .toList();
      link.join().tellOnce(new Message.Lines(batch, 0)).join();
    }
    lines += count;
    long end = System.nanoTime() + MINUTES.toNanos(1);
    while (fixture.server.coordinator.metric("entente_lines_total{fate=\"stored\"}") < lines) {
      expect(true, System.nanoTime() < end);
      LockSupport.parkNanos(MILLISECONDS.toNanos(1));
    }
    return xid;
  }
}
