package io.entente.coordinator.internal.server;

import io.entente.coordinator.internal.alert.Alert;
import io.entente.coordinator.internal.alert.Troubles;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.journal.LineStore;
import io.entente.coordinator.internal.monitor.Exposition;
import io.entente.coordinator.internal.monitor.LineIntake;
import io.entente.coordinator.internal.monitor.Metrics;
import io.entente.coordinator.internal.monitor.Pulse;
import io.entente.coordinator.internal.monitor.Spans;
import io.entente.coordinator.internal.monitor.Telemetry;
import io.entente.coordinator.internal.rules.AlertRule;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.File;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;

/** What a server keeps in order to be watched, for its whole life. */
final class Observatory {
  final Troubles troubles = new Troubles();
  final Metrics metrics;
  final Telemetry telemetry;
  final Pulse pulse;
  final LineStore lines;
  final LineIntake intake;
  private final Exposition exposition;

  /** Those that held at the latest look. */
  volatile List<Alert> alerts = List.of();

  Observatory(
      Settings settings, Metrics metrics, Admission admission, LongSupplier clock, Stops stops) {
    this.metrics = metrics;
    Monitoring terms = settings.monitoring();
    Spans spans = terms.export() == null ? null : spans(terms.export(), settings.node());
    if (spans != null) {
      stops.add(spans::close);
    }
    telemetry = new Telemetry(terms.metrics() ? metrics : null, spans);
    pulse = new Pulse(metrics, clock.getAsLong());
    lines = new LineStore(settings.data(), terms.maxLinesBytes(), clock.getAsLong());
    stops.add(lines::close);
    intake =
        new LineIntake(
            lines,
            stops.own(Executors.newSingleThreadExecutor(new DefaultThreadFactory("entente-lines"))),
            admission::isDiskLow,
            clock,
            metrics);
    exposition = new Exposition(metrics, clock);
    stops.add(exposition::close);
    File data = settings.data().toFile();
    metrics.gauge("disk.free.bytes", "Room on the data directory's disk", data::getUsableSpace);
    metrics.gauge("disk.size.bytes", "The size of the data directory's disk", data::getTotalSpace);
    for (AlertRule rule : AlertRule.values()) {
      metrics.gauge(
          "alerts.firing",
          "1 while the server's own rule holds",
          () -> alerts.stream().filter(each -> each.rule().equals(rule.toString())).count(),
          "rule",
          rule.toString());
    }
  }

  private static Spans spans(Telemetry.Export export, String node) {
    try {
      return new Spans(export, node);
    } catch (NoClassDefFoundError e) {
      throw new StartException(
          "otlp-endpoint needs opentelemetry-sdk-trace and opentelemetry-exporter-otlp on the class path");
    }
  }

  String scrape(Role role, Principal who) {
    return exposition.scrape(role.vitals(), role.lags(), who.covers(Principal.Role.VIEWER, "*"));
  }
}
