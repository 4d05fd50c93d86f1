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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What {@code entente rules} and {@code entente config} do alike, on one document's routes. */
final class Versioned {
  private final Remote remote;
  private final Terminal terminal;
  private final ServerOptions output;
  private final String path;

  Versioned(Remote remote, Terminal terminal, ServerOptions output, String path) {
    this.remote = remote;
    this.terminal = terminal;
    this.output = output;
    this.path = path;
  }

  /** Prints it as a file that {@link #apply} takes. */
  void print(@Nullable Long version) {
    terminal.show(
        output,
        remote.get(path + (version == null ? "" : "?version=" + version), Json.class),
        document -> DocumentFile.yaml(document).lines().forEach(terminal::line));
  }

  /** Changes one section of the latest version. If another edit comes between, it is refused. */
  <T> void amend(
      String section,
      TypeReference<T> type,
      String empty,
      Consumer<T> change,
      EditOptions options) {
    Sections document = remote.get(path, Sections.class);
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
    terminal.show(output, remote.put(path, body, VersionRoutes.Applied.class), this::report);
  }

  void rollBack(long version, EditOptions options) {
    VersionRoutes.Terms terms =
        new VersionRoutes.Terms(version, null, options.by, options.note, options.dryRun);
    terminal.show(
        output, remote.post(path + "/rollback", terms, VersionRoutes.Applied.class), this::report);
  }

  void history(int limit) {
    Pages<Versions.Version> found =
        Pages.gather(
            limit,
            Versions.MAX_PAGE,
            (after, most) -> {
              Versions.History page =
                  remote.get(Remote.page(path + "/history", after, most), Versions.History.class);
              return new Pages<>(page.versions(), page.next());
            });
    terminal.show(output, new Versions.History(found.items(), found.next()), this::describe);
  }

  private void describe(Versions.History history) {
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
      terminal.line(Pages.MORE);
    }
  }

  private void report(VersionRoutes.Applied applied) {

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
