package io.entente.compatibility;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.Meter;
import java.util.Locale;
import java.util.regex.Pattern;

/** The names in users' properties, dashboards and alerts. */
final class NameFacts {
  private NameFacts() {}

  /** Takes the metadata that Spring Boot's processor makes. */
  static void addProperties(Facts facts, JsonNode metadata) {
    for (JsonNode property : metadata.get("properties")) {
      String name = property.get("name").asText();
      facts.add(name, "is a " + property.path("type").asText());
      if (property.has("defaultValue")) {
        facts.add(name, "defaults to " + property.get("defaultValue"));
      }
    }
  }

  /** Takes Prometheus text. */
  static void addScrape(Facts facts, String scrape) {
    Pattern.compile("(?m)^# TYPE (entente_\\w+) (\\w+)$")
        .matcher(scrape)
        .results()
        .forEach(type -> facts.add(type.group(1), "is a " + type.group(2)));
    Pattern.compile("(?m)^(entente_\\w+)\\{(.*)} ")
        .matcher(scrape)
        .results()
        .forEach(
            series ->
                Pattern.compile("(\\w+)=\"[^\"]*\"")
                    .matcher(series.group(2))
                    .results()
                    .forEach(
                        label -> facts.add(series.group(1), "has the label " + label.group(1))));
  }

  static void addMeter(Facts facts, Meter.Id meter) {
    facts.add(meter.getName(), "is a " + meter.getType().name().toLowerCase(Locale.ROOT));
    meter.getTags().forEach(tag -> facts.add(meter.getName(), "has the label " + tag.getKey()));
  }
}
