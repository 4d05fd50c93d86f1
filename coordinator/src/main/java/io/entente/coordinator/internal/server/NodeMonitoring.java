package io.entente.coordinator.internal.server;

import io.entente.coordinator.internal.monitor.LoopTelemetry;
import io.entente.coordinator.internal.monitor.MetricsExporter;
import io.entente.coordinator.internal.monitor.NodeTroubles;
import io.entente.coordinator.internal.monitor.RecentRates;
import io.entente.coordinator.internal.monitor.ServerMetrics;
import io.entente.coordinator.internal.monitor.SpanRecorder;
import io.entente.coordinator.internal.settings.MonitoringSettings;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.transaction.state.Principal;
import java.io.File;
import java.util.function.LongSupplier;

/** What a server keeps in order to be watched, for its whole life. */
final class NodeMonitoring {
  final NodeTroubles troubles = new NodeTroubles();
  final ServerMetrics metrics;
  final LoopTelemetry telemetry;
  final RecentRates rates;
  final MetricsExporter exporter;

  NodeMonitoring(
      ServerSettings settings, ServerMetrics metrics, LongSupplier clock, ShutdownStack stops) {

    this.metrics = metrics;
    MonitoringSettings monitoring = settings.monitoring();
    SpanRecorder spans =
        monitoring.export() == null ? null : spans(monitoring.export(), settings.node());
    if (spans != null) {
      stops.add(spans::close);
    }
    telemetry = new LoopTelemetry(monitoring.metrics() ? metrics : null, spans);
    rates = new RecentRates(metrics, clock.getAsLong());

    exporter = new MetricsExporter(metrics, clock);
    stops.add(exporter::close);
    File data = settings.data().toFile();
    metrics.gauge("disk.free.bytes", "Room on the data directory's disk", data::getUsableSpace);
    metrics.gauge("disk.size.bytes", "The size of the data directory's disk", data::getTotalSpace);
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
    return exporter.scrape(role.vitals(), role.lags(), who.covers(Principal.Role.VIEWER, "*"));
  }
}
