package io.entente.coordinator.internal.api.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.protocol.internal.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The rows that are in an undo's way, as tables of their three values. */
final class ConflictText {
  private static final List<String> VERSIONS = List.of("before", "after", "current");

  private final Terminal terminal;

  ConflictText(Terminal terminal) {
    this.terminal = terminal;
  }

  void show(Json conflict, boolean parked) {
    JsonNode all;
    try {
      all = new ObjectMapper().readTree(conflict.bytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    all.path("rows").forEach(this::show);
    int more = all.path("total").asInt() - all.path("rows").size();
    if (more > 0) {
      terminal.line("  and " + more + " more rows");
    }
    if (parked) {
      terminal.line();
      terminal.line(
          "  CURRENT is what the last attempt found. If that has been put right since, use"
              + " \"entente tx retry\".");
      terminal.line(
          "  \"entente tx keep\" leaves these rows as they are, and \"entente tx restore\""
              + " overwrites them.");
      terminal.line(
          "  Both undo the branch's other rows. \"entente tx resolve\" undoes no row at all.");
      terminal.line("  To act only on what is shown here, add --seal " + all.path("seal").asText());
    }
  }

  private void show(JsonNode row) {
    terminal.line();
    terminal.line("  Row " + row.path("row").asText() + ": " + row.path("problem").asText());
    Set<String> columns = new LinkedHashSet<>();
    VERSIONS.forEach(version -> row.path(version).fieldNames().forEachRemaining(columns::add));
    List<List<Terminal.Cell>> lines = new ArrayList<>();
    lines.add(Terminal.row("    COLUMN", "BEFORE", "AFTER", "CURRENT"));
    for (String column : columns) {
      lines.add(
          Terminal.row(
              "    " + column,
              value(row.path("before"), column),
              value(row.path("after"), column),
              value(row.path("current"), column)));
    }
    terminal.table(lines);
  }

  private static String value(JsonNode version, String column) {
    return version.isObject() ? version.path(column).asText("NULL") : "(no row)";
  }
}
