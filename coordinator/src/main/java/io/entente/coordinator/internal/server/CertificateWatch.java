package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.coordinator.internal.monitor.NodeTroubles;
import io.entente.coordinator.internal.settings.MemberSettings;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.tls.TlsFiles;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes up renewed certificates, and alerts while one is broken or near its end. */
final class CertificateWatch {
  private final List<TlsFiles> all;
  private final InstantSource wallClock;

  /** Refuses to start on a certificate that no peer would take. */
  CertificateWatch(ServerSettings settings, InstantSource wallClock) {
    this.wallClock = wallClock;
    MemberSettings cluster = settings.cluster();
    all =
        Stream.of(
                settings.network().portFiles(),
                settings.network().callFiles(),
                cluster == null ? null : cluster.forwardingFiles(),
                cluster == null ? null : cluster.raft().tls())
            .filter(Objects::nonNull)
            .toList();
    for (TlsFiles files : all) {
      String invalidity = files.invalidity(wallClock.instant());
      if (invalidity != null) {
        throw new StartException(invalidity + ", and the clock reads " + wallClock.instant());
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with its executor.
  void start(NodeServices services) {
    if (!all.isEmpty()) {
      services
          .housekeeping()
          .scheduleWithFixedDelay(() -> check(services.monitoring().troubles), 0, 1, SECONDS);
    }
  }

  private void check(NodeTroubles troubles) {
    Instant now = wallClock.instant();
    String summary =
        all.stream()
            .map(files -> files.refresh(now))
            .filter(Objects::nonNull)
            .distinct()
            .collect(Collectors.joining("; "));
    troubles.set(AlertRule.CERTIFICATE, summary.isEmpty() ? null : summary, false);
  }
}
