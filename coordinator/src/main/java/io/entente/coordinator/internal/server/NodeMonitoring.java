package io.entente.coordinator.internal.server;

import io.entente.coordinator.internal.features.alerts.Alert;
import io.entente.coordinator.internal.features.logs.LineIntake;
import io.entente.coordinator.internal.features.logs.LineStore;
import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.coordinator.internal.monitor.LoopTelemetry;
import io.entente.coordinator.internal.monitor.MetricsExporter;
import io.entente.coordinator.internal.monitor.NodeTroubles;
import io.entente.coordinator.internal.monitor.RecentRates;
import io.entente.coordinator.internal.monitor.ServerMetrics;
import io.entente.coordinator.internal.monitor.SpanRecorder;
import io.entente.coordinator.internal.settings.MonitoringSettings;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.File;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;

/** What a server keeps in order to be watched, for its whole life. */
final class NodeMonitoring {
  final NodeTroubles troubles = new NodeTroubles();
  final ServerMetrics metrics;
  final LoopTelemetry telemetry;
  final RecentRates pulse;
  final LineStore lines;
  final LineIntake intake;
  private final MetricsExporter exposition;

  /** Those that held at the latest look. */
  volatile List<Alert> alerts = List.of();

  NodeMonitoring(
      ServerSettings settings,
      ServerMetrics metrics,
      Admission admission,
      LongSupplier clock,
      ShutdownStack stops) {
    this.metrics = metrics;
    MonitoringSettings terms = settings.monitoring();
    SpanRecorder spans = terms.export() == null ? null : spans(terms.export(), settings.node());
    if (spans != null) {
      stops.add(spans::close);
    }
    telemetry = new LoopTelemetry(terms.metrics() ? metrics : null, spans);
    pulse = new RecentRates(metrics, clock.getAsLong());
    lines = new LineStore(settings.data(), terms.maxLinesBytes(), clock.getAsLong());
    stops.add(lines::close);
    intake =
        new LineIntake(
            lines,
            stops.own(Executors.newSingleThreadExecutor(new DefaultThreadFactory("entente-lines"))),
            admission::isDiskLow,
            clock,
            metrics);
    exposition = new MetricsExporter(metrics, clock);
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

  private static SpanRecorder spans(LoopTelemetry.Export export, String node) {
    try {
      return new SpanRecorder(export, node);
    } catch (NoClassDefFoundError e) {
      throw new StartException(
          "otlp-endpoint needs opentelemetry-sdk-trace and opentelemetry-exporter-otlp on the class"
              + " path");
    }
  }

  String scrape(NodeRole role, Principal who) {
    return exposition.scrape(role.vitals(), role.lags(), who.covers(Principal.Role.VIEWER, "*"));
  }
}
