package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.coordinator.internal.engine.Entry;
import io.entente.coordinator.internal.engine.Event;
import io.entente.coordinator.internal.journal.Batch;
import io.entente.coordinator.internal.loop.Loop;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What {@code /metrics} reports. Events are counted once they are durable. */
final class Metrics {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Counter begun = counter("transactions.begun", "Transactions accepted");
  private final Counter committed = decisions("commit");
  private final Counter rolledBack = decisions("rollback");
  private final Counter finished =
      counter("transactions.finished", "Transactions whose phase two has ended");
  private final Counter expired =
      counter("transactions.expired", "Transactions dropped from history");
  private final Counter failures =
      counter("calls.failed", "Attempts that failed or found no instance");
  private final Counter records = counter("journal.records", "Records written");
  private final Counter written = counter("journal.written.bytes", "Bytes written to the log");
  private final Timer syncs =
      Timer.builder("entente.journal.sync").description("Synced writes").register(registry);
  private volatile Loop.Load load = new Loop.Load(0, 0, 0, 0);

  Metrics() {
    gauge("transactions.open", "Transactions that have not finished", () -> load.open());
    gauge("transactions.stuck", "Open transactions that are flagged as stuck", () -> load.stuck());
    gauge("calls.in.flight", "Attempts that await an answer", () -> load.callsInFlight());
    gauge("journal.backlog.bytes", "Memory that waits for a sync", () -> load.backlogBytes());
  }

  void cluster(BooleanSupplier leads, BooleanSupplier knowsLeader) {
    gauge("cluster.leading", "1 while this node leads", () -> leads.getAsBoolean() ? 1 : 0);
    gauge(
        "cluster.leader.known",
        "1 while this node knows a leader",
        () -> knowsLeader.getAsBoolean() ? 1 : 0);
  }

  void durable(Batch batch) {
    records.increment(batch.entries().size());
    for (Entry entry : batch.entries()) {
      Event event = entry.event();
      if (event instanceof Event.Began) {
        begun.increment();
      } else if (event instanceof Event.CommitDecided) {
        committed.increment();
      } else if (event instanceof Event.RollbackDecided) {
        rolledBack.increment();
      } else if (event instanceof Event.Finished) {
        finished.increment();
      } else if (event instanceof Event.Failed) {
        failures.increment();
      }
    }
  }

  void synced(long bytes, long nanos) {
    written.increment((double) bytes);
    syncs.record(nanos, NANOSECONDS);
  }

  void expired(long transactions) {
    expired.increment((double) transactions);
  }

  String scrape(Loop.Load current) {
    load = current;
    return registry.scrape();
  }

  private Counter counter(String name, String help) {
    return Counter.builder("entente." + name).description(help).register(registry);
  }

  private Counter decisions(String decision) {
    return Counter.builder("entente.transactions.decided")
        .description("Decisions")
        .tag("decision", decision)
        .register(registry);
  }

  private void gauge(String name, String help, Supplier<Number> value) {
    Gauge.builder("entente." + name, value).description(help).register(registry);
  }
}
