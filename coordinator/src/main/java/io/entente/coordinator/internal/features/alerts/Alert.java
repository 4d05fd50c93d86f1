package io.entente.coordinator.internal.features.alerts;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.monitor.AlertRule;
import java.time.Instant;
import java.util.List;

/**
 * A rule that holds, for all that it holds for. Component names are the fields of the HTTP API.
 *
 * @param summary names no transaction and no resource, so that every viewer may read it
 * @param subjects up to 20 xids, resources, jobs or rules, for viewers of every resource
 * @param link a path in the console
 */
public record Alert(
    @ApiField(as = AlertRule.class) String rule,
    String node,
    Instant since,
    String summary,
    List<String> subjects,
    String link) {

  public Alert withoutSubjects() {
    return new Alert(rule, node, since, summary, List.of(), link);
  }
}
