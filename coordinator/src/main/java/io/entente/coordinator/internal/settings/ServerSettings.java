package io.entente.coordinator.internal.settings;

import io.entente.coordinator.internal.api.http.HttpEndpoint;
import io.entente.coordinator.internal.transaction.engine.EngineSettings;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.plan.Limits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A server's settings, checked. */
public record ServerSettings(
    Path data,
    NetworkSettings network,
    int port,
    int httpPort,
    EngineSettings engine,
    long retentionMs,
    HttpEndpoint.Settings http,
    long heartbeatMs,
    long stopGraceMs,
    long minFreeDiskBytes,
    long bufferBytes,
    long storeCacheBytes,
    MonitoringSettings monitoring,
    @Nullable MemberSettings cluster) {
  /** Room in a frame for an answer's other fields, beside a result of the largest size. */
  private static final int ANSWER_OVERHEAD_BYTES = 8 << 10;

  private static final long ANY_SIZE = 1L << 50;

  /** Reads the values, and refuses the first that is wrong. */
  public static ServerSettings of(SettingValues values) {
    EngineSettings settings =
        new EngineSettings(
            limits(values),
            retry(values),
            values.millis(Setting.TIMEOUT),
            values.millis(Setting.STUCK_AFTER),
            values.count(Setting.MAX_OPEN, 1, Integer.MAX_VALUE),
            ofHeap(values, Setting.MAX_OPEN_SIZE, 35, 1),
            values.millis(Setting.CALL_TIMEOUT),
            values.count(Setting.MAX_URL_CALLS, 1, 4096),
            values.count(Setting.MAX_QUEUED, 1, Integer.MAX_VALUE));
    int port = values.count(Setting.PORT, 0, 65_535);
    int httpPort = values.count(Setting.HTTP_PORT, 0, 65_535);
    if (port != 0 && port == httpPort) {
      throw RefusedException.invalid("port and http-port are both " + port);
    }
    NetworkSettings exposure = NetworkSettings.of(values);
    return new ServerSettings(
        values.pathOrDefault(Setting.DATA),
        exposure,
        port,
        httpPort,
        settings,
        values.millis(Setting.RETENTION),
        new HttpEndpoint.Settings(
            settings.limits().requestBytes(),
            values.millis(Setting.IDLE_TIMEOUT),
            values.millis(Setting.SLOW_CLIENT_TIMEOUT)),
        values.millis(Setting.HEARTBEAT),
        values.millis(Setting.STOP_GRACE),
        values.bytes(Setting.MIN_FREE_DISK, 0, ANY_SIZE),
        ofHeap(values, Setting.MAX_BUFFER_SIZE, 20, 1 << 20),
        values.bytes(Setting.STORE_CACHE, 16 << 20, 64L << 30),
        MonitoringSettings.of(values),
        MemberSettings.of(values, exposure.bind()));
  }

  private static long ofHeap(SettingValues values, Setting setting, int percent, long min) {
    return values.text(setting).equalsIgnoreCase("auto")
        ? Runtime.getRuntime().maxMemory() / 100 * percent
        : values.bytes(setting, min, ANY_SIZE);
  }

  /** This node's id. */
  public String node() {
    return cluster == null ? "single" : cluster.raft().node();
  }

  private static Limits limits(SettingValues values) {
    int request = (int) values.bytes(Setting.MAX_REQUEST, 16 << 10, 64 << 20);
    int payload = (int) values.bytes(Setting.MAX_PAYLOAD, 16, 64 << 20);
    if (payload > request - ANSWER_OVERHEAD_BYTES) {
      throw values.wrong(Setting.MAX_PAYLOAD, "it must be at least 8KiB below max-request");
    }
    return new Limits(
        values.count(Setting.MAX_NAME_LENGTH, 36, Names.LONGEST),
        values.count(Setting.MAX_BRANCHES, 1, 100_000),
        payload,
        request,
        values.count(Setting.MAX_JSON_DEPTH, 1, 500));
  }

  private static RetryPolicy retry(SettingValues values) {
    Duration initial = retryTime(values, Setting.RETRY_INITIAL);
    Duration max = retryTime(values, Setting.RETRY_MAX);
    double multiplier = values.number(Setting.RETRY_MULTIPLIER, 1, 100);
    String kind = values.text(Setting.RETRY_KIND).toLowerCase(Locale.ROOT);
    if (max.compareTo(initial) < 0 && !kind.equals("fixed")) {
      throw values.wrong(
          Setting.RETRY_MAX,
          "it is below retry-initial, which is " + Durations.format(initial.toMillis()));
    }
    RetryPolicy policy =
        switch (kind) {
          case "never" -> RetryPolicy.never();
          case "fixed" -> RetryPolicy.fixed(initial);
          case "linear" -> RetryPolicy.linear(initial, max);
          case "exponential" -> RetryPolicy.exponential(initial, multiplier, max);
          default ->
              throw values.wrong(
                  Setting.RETRY_KIND,
                  Text.quote(kind) + " is not never, fixed, linear or exponential");
        };
    if (!values.text(Setting.RETRY_MAX_ATTEMPTS).equalsIgnoreCase("none")) {
      policy =
          policy.maxAttempts(
              values.count(
                  Setting.RETRY_MAX_ATTEMPTS, 1, kind.equals("never") ? 1 : Integer.MAX_VALUE));
    }
    if (!values.text(Setting.RETRY_MAX_ELAPSED).equalsIgnoreCase("none")) {
      policy = policy.maxElapsed(retryTime(values, Setting.RETRY_MAX_ELAPSED));
    }
    return policy.jitter(values.number(Setting.RETRY_JITTER, 0, 1));
  }

  private static Duration retryTime(SettingValues values, Setting setting) {
    Duration time = Duration.ofMillis(values.millis(setting));
    if (time.compareTo(Duration.ofDays(365)) > 0) {
      throw values.wrong(setting, "it is longer than 365d");
    }
    return time;
  }
}
