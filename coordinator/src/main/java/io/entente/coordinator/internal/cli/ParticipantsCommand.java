package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.dispatch.Registry;
import io.entente.coordinator.internal.query.Views;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code entente participants}. */
@Command(
    name = "participants",
    description = "Lists the resources, their instances, and the calls that wait for them.")
final class ParticipantsCommand implements Runnable {
  private final Sources sources;
  private final Terminal terminal;

  @Mixin SourceOptions options = new SourceOptions();

  ParticipantsCommand(Sources sources, Terminal terminal) {
    this.sources = sources;
    this.terminal = terminal;
  }

  @Override
  public void run() {
    sources.use(
        options,
        (log, mapper) -> {
          Views.Participants participants = log.participants();
          if (options.json) {
            terminal.json(mapper, participants);
          } else if (participants.resources().isEmpty()) {
            terminal.line("No resource has been served yet.");
          } else {
            terminal.table(
                options.data == null ? connections(participants) : bindings(participants));
          }
        });
  }

  private static List<List<Terminal.Cell>> connections(Views.Participants participants) {
    List<List<Terminal.Cell>> rows = new ArrayList<>();
    rows.add(
        Terminal.row(
            "RESOURCE",
            "WAITING",
            "INSTANCE",
            "VERSION",
            "STATE",
            "ADDRESS",
            "IN FLIGHT",
            "CALLS",
            "FAILED",
            "BARRIER STORE"));
    for (Views.ResourceView resource : participants.resources()) {
      String name = resource.resource() + (resource.cutOff() ? " (cut off)" : "");
      if (resource.instances().isEmpty()) {
        rows.add(
            Terminal.row(
                name,
                resource.waiting(),
                "none",
                null,
                null,
                null,
                null,
                null,
                null,
                resource.store()));
      }
      for (Registry.InstanceLoad instance : resource.instances()) {
        rows.add(
            Terminal.row(
                name,
                resource.waiting(),
                instance.application() + "/" + instance.id(),
                instance.version(),
                instance.state(),
                instance.address(),
                instance.inFlight(),
                instance.calls(),
                instance.failures(),
                resource.store()));
      }
    }
    return rows;
  }

  /** A directory knows what was served, but not who is connected. */
  private static List<List<Terminal.Cell>> bindings(Views.Participants participants) {
    List<List<Terminal.Cell>> rows = new ArrayList<>();
    rows.add(Terminal.row("RESOURCE", "BARRIER STORE"));
    participants.resources().forEach(each -> rows.add(Terminal.row(each.resource(), each.store())));
    return rows;
  }
}
