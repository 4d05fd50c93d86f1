package io.entente.coordinator.internal.features.revisions;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.DocumentFile;
import io.entente.coordinator.internal.api.cli.EditOptions;
import io.entente.coordinator.internal.api.cli.PagedItems;
import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.document.RawFields;
import io.entente.protocol.internal.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What {@code entente rules} and {@code entente config} do alike, on one document's routes. */
public final class RevisionCommands {
  private final ApiClient remote;
  private final Terminal terminal;
  private final ServerOptions output;
  private final String path;

  public RevisionCommands(ApiClient remote, Terminal terminal, ServerOptions output, String path) {
    this.remote = remote;
    this.terminal = terminal;
    this.output = output;
    this.path = path;
  }

  /** Prints it as a file that {@link #apply} takes. */
  public void print(@Nullable Long version) {
    terminal.show(
        output,
        remote.get(path + (version == null ? "" : "?version=" + version), Json.class),
        document -> DocumentFile.yaml(document).lines().forEach(terminal::line));
  }

  /** Changes one section of the latest version. If another edit comes between, it is refused. */
  public <T> void amend(
      String section,
      TypeReference<T> type,
      String empty,
      Consumer<T> change,
      EditOptions options) {
    RawFields document = remote.get(path, RawFields.class);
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

  public void apply(Map<String, ? extends @Nullable Object> document, EditOptions options) {
    Map<String, @Nullable Object> body = new LinkedHashMap<>(document);
    body.putIfAbsent("by", options.by);
    if (options.note != null) {
      body.put("note", options.note);
    }
    if (options.dryRun) {
      body.put("dryRun", true);
    }
    terminal.show(output, remote.put(path, body, RevisionRoutes.Applied.class), this::report);
  }

  public void rollBack(long version, EditOptions options) {
    RevisionRoutes.Rollback fields =
        new RevisionRoutes.Rollback(version, null, options.by, options.note, options.dryRun);
    terminal.show(
        output,
        remote.post(path + "/rollback", fields, RevisionRoutes.Applied.class),
        this::report);
  }

  public void history(int limit) {
    PagedItems<RevisionHistory.Version> found =
        PagedItems.gather(
            limit,
            RevisionHistory.MAX_PAGE,
            (after, most) -> {
              RevisionHistory.History page =
                  remote.get(
                      ApiClient.page(path + "/history", after, most),
                      RevisionHistory.History.class);
              return new PagedItems<>(page.versions(), page.next());
            });
    terminal.show(output, new RevisionHistory.History(found.items(), found.next()), this::describe);
  }

  private void describe(RevisionHistory.History history) {
    for (RevisionHistory.Version each : history.versions()) {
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
      terminal.line(PagedItems.MORE);
    }
  }

  private void report(RevisionRoutes.Applied applied) {

    list(applied.changes());
    terminal.line(
        applied.dryRun()
            ? "Dry run: version " + applied.version() + " stays in force."
            : (applied.changes().isEmpty() ? "Nothing differs. " : "")
                + "Version "
                + applied.version()
                + " is in force.");
  }

  private void list(List<JsonDiff.Change> changes) {
    for (JsonDiff.Change change : changes) {
      if (change.before() != null) {
        terminal.line("  - " + change.path() + ": " + change.before());
      }
      if (change.after() != null) {
        terminal.line("  + " + change.path() + ": " + change.after());
      }
    }
  }
}
