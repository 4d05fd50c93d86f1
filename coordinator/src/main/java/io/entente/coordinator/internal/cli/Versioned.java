package io.entente.coordinator.internal.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.coordinator.internal.document.Sections;
import io.entente.coordinator.internal.http.VersionRoutes;
import io.entente.coordinator.internal.query.Differences;
import io.entente.coordinator.internal.query.Versions;
import io.entente.protocol.internal.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What {@code entente rules} and {@code entente config} do alike, on one document's routes. */
final class Versioned {
  private final Remote remote;
  private final Terminal terminal;
  private final boolean json;
  private final String path;

  Versioned(
      ServerOptions options, Map<String, String> environment, Terminal terminal, String path) {
    remote = new Remote(options, environment);
    this.terminal = terminal;
    json = options.json;
    this.path = path;
  }

  /** Prints it as a file that {@link #apply} takes. */
  void print(@Nullable Long version) {
    Json document =
        remote.ask(
            path + (version == null ? "" : "?version=" + version),
            null,
            Json.class,
            Remote.READ_MS);
    if (json) {
      terminal.json(remote.mapper, document);
    } else {
      DocumentFile.yaml(document).lines().forEach(terminal::line);
    }
  }

  /** Changes one section of the latest version. If another edit comes between, it is refused. */
  <T> void amend(
      String section,
      TypeReference<T> type,
      String empty,
      Consumer<T> change,
      EditOptions options) {
    Sections document = remote.ask(path, null, Sections.class, Remote.READ_MS);
    try {
      T value =
          remote.mapper.readValue(
              requireNonNullElse(document.get(section), Json.of(empty)).bytes(), type);
      change.accept(value);
      Map<String, @Nullable Object> next = new LinkedHashMap<>(document);
      next.put(section, value);
      apply(next, options);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void apply(Map<String, ? extends @Nullable Object> document, EditOptions options) {
    Map<String, @Nullable Object> body = new LinkedHashMap<>(document);
    body.putIfAbsent("by", options.by);
    if (options.note != null) {
      body.put("note", options.note);
    }
    if (options.dryRun) {
      body.put("dryRun", true);
    }
    report(remote.ask("PUT", path, body, VersionRoutes.Applied.class, Remote.READ_MS));
  }

  void rollBack(long version, EditOptions options) {
    report(
        remote.ask(
            path + "/rollback",
            new VersionRoutes.Terms(version, null, options.by, options.note, options.dryRun),
            VersionRoutes.Applied.class,
            Remote.READ_MS));
  }

  void history(int limit, @Nullable Long before) {
    Versions.History history =
        remote.ask(
            path + "/history?limit=" + limit + "&before=" + Objects.toString(before, ""),
            null,
            Versions.History.class,
            Remote.READ_MS);
    if (json) {
      terminal.json(remote.mapper, history);
      return;
    }
    for (Versions.Version each : history.versions()) {
      terminal.line(
          "version "
              + each.version()
              + (each.restores() == null ? "" : " (rollback to " + each.restores() + ")"),
          each.at(),
          each.by(),
          each.note());
      list(each.changes());
    }
    if (history.versions().isEmpty()) {
      terminal.line("There is no version to show.");
    } else if (history.next() != null) {
      terminal.line("There are more: add --before " + history.next());
    }
  }

  private void report(VersionRoutes.Applied applied) {
    if (json) {
      terminal.json(remote.mapper, applied);
      return;
    }
    list(applied.changes());
    terminal.line(
        applied.dryRun()
            ? "Dry run: version " + applied.version() + " stays in force."
            : (applied.changes().isEmpty() ? "Nothing differs. " : "")
                + "Version "
                + applied.version()
                + " is in force.");
  }

  private void list(List<Differences.Change> changes) {
    for (Differences.Change change : changes) {
      if (change.before() != null) {
        terminal.line("  - " + change.path() + ": " + change.before());
      }
      if (change.after() != null) {
        terminal.line("  + " + change.path() + ": " + change.after());
      }
    }
  }
}
