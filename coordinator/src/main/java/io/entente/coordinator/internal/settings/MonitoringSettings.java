package io.entente.coordinator.internal.settings;

import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.coordinator.internal.monitor.AlertThresholds;
import io.entente.coordinator.internal.monitor.LoopTelemetry;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Url;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings for watching a server.
 *
 * @param metrics whether the work is counted and timed
 * @param export null unless spans are exported
 * @param console the address that alerts link to, or null for this node's own
 */
public record MonitoringSettings(
    boolean jsonLog,
    String logLevel,
    boolean metrics,
    LoopTelemetry.@Nullable Export export,
    long maxLinesBytes,
    AlertThresholds thresholds,
    @Nullable Url webhook,
    long alertWaitMs,
    long alertRepeatMs,
    @Nullable String console) {
  private static final long ANY_SIZE = 1L << 50;
  private static final Pattern HEADER = Pattern.compile("([\\w-]+) *[=:] *([!-~][ -~]*)");

  static MonitoringSettings of(SettingValues values) {
    if (values.millis(Setting.ALERT_WINDOW) > AlertThresholds.MAX_WINDOW_MS) {
      throw values.wrong(Setting.ALERT_WINDOW, "it is longer than 1h");
    }
    Url console = url(values, Setting.CONSOLE_URL);
    return new MonitoringSettings(
        values.choice(Setting.LOG_FORMAT, "text", "json").equals("json"),
        values.choice(Setting.LOG_LEVEL, "debug", "info", "warn", "error"),
        values.flag(Setting.METRICS),
        export(values),
        values.bytes(Setting.MAX_LINES_SIZE, 1 << 20, 4L << 30),
        new AlertThresholds(
            Set.copyOf(values.list(Setting.ALERT_OFF, AlertRule::named)),
            values.millis(Setting.ALERT_OLD_AFTER),
            values.number(Setting.ALERT_ROLLBACK_RATE, 0, 1),
            values.number(Setting.ALERT_CPU, 0, 1),
            values.bytes(Setting.ALERT_FREE_DISK, 0, ANY_SIZE),
            values.millis(Setting.ALERT_WINDOW),
            values.millis(Setting.ALERT_GRACE)),
        url(values, Setting.ALERT_WEBHOOK),
        values.millis(Setting.ALERT_WAIT),
        values.millis(Setting.ALERT_REPEAT),
        console == null ? null : (console.origin() + console.path()).replaceFirst("/+$", ""));
  }

  private static LoopTelemetry.@Nullable Export export(SettingValues values) {
    Url collector = url(values, Setting.OTLP_ENDPOINT);
    double share = values.number(Setting.TRACE_SAMPLE, 0, 1);
    Map<String, String> headers = new LinkedHashMap<>();
    values
        .list(Setting.OTLP_HEADER, MonitoringSettings::header)
        .forEach(each -> headers.put(each.getKey(), each.getValue()));
    if (collector == null) {
      return null;
    } else if (collector.userInfo() != null || !collector.query().isEmpty()) {
      throw values.wrong(Setting.OTLP_ENDPOINT, "it takes no user and no query; use otlp-header");
    }
    String base = (collector.origin() + collector.path()).replaceFirst("(/v1/traces)?/*$", "");
    return new LoopTelemetry.Export(base + "/v1/traces", headers, share);
  }

  /** The refusal does not repeat it, since it may be a secret. */
  private static Map.Entry<String, String> header(String text) {
    Matcher header = HEADER.matcher(text);
    if (!header.matches()) {
      throw RefusedException.invalid("a header is NAME=VALUE, in ASCII");
    }
    return Map.entry(header.group(1), header.group(2));
  }

  private static @Nullable Url url(SettingValues values, Setting setting) {
    if (!values.isSet(setting)) {
      return null;
    }
    try {
      Url url = Url.parse(values.text(setting));
      if (URI.create(url.origin()).getHost() == null) {
        throw RefusedException.invalid("its host may have only letters, digits, dots and hyphens");
      }
      return url;
    } catch (RefusedException e) {
      throw values.wrong(setting, e.detail());
    }
  }
}
