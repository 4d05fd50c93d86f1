package io.entente.coordinator.internal.features.alerts;

import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.protocol.internal.Text;
import java.time.Instant;
import java.util.List;

/**
 * What a webhook is told. Component names are its JSON fields.
 *
 * @param status firing, resolved or, from a node that no longer leads and so cannot tell, moved
 * @param key the same in every notice of one alert, whichever node leads
 * @param text all of it in a line, under the name that chat webhooks show
 */
public record AlertNotice(
    String status,
    String key,
    String rule,
    String node,
    Instant since,
    Instant at,
    String summary,
    List<String> subjects,
    String url,
    String text) {
  static final String FIRING = "firing";
  static final String RESOLVED = "resolved";
  static final String MOVED = "moved";

  static AlertNotice of(String status, Alert alert, String console, long now) {
    String url = console + alert.link();
    // A chat would take the @ in a name for a mention.
    List<String> quoted = alert.subjects().stream().map(name -> "`" + name + "`").toList();
    String what = alert.summary() + (alert.subjects().isEmpty() ? "" : ": " + Text.list(quoted));
    String text =
        switch (status) {
          case FIRING -> what + " " + url;
          case MOVED ->
              "this node no longer leads; the leader will say so if it still holds. It was: "
                  + what;
          default -> "it was: " + what;
        };
    return new AlertNotice(
        status,
        AlertRule.named(alert.rule()).needsEngine
            ? alert.rule()
            : alert.rule() + "/" + alert.node(),
        alert.rule(),
        alert.node(),
        alert.since(),
        Instant.ofEpochMilli(now),
        alert.summary(),
        alert.subjects(),
        url,
        "[" + status + "] Entente " + alert.rule() + " on " + alert.node() + ": " + text);
  }

  boolean isFiring() {
    return status.equals(FIRING);
  }
}
