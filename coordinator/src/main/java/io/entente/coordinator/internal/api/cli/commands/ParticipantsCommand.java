package io.entente.coordinator.internal.api.cli.commands;

import io.entente.coordinator.internal.api.cli.SourceOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.coordinator.internal.dispatch.ResourceRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code entente participants}. */
@Command(
    name = "participants",
    description = "Lists the resources, their instances, and the calls that wait for them.")
public final class ParticipantsCommand extends Subcommand implements Runnable {

  @Mixin SourceOptions options = new SourceOptions();

  public ParticipantsCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Override
  public void run() {
    read(options, log -> terminal.show(options, log.participants(), this::print));
  }

  private void print(Views.Participants participants) {
    if (participants.resources().isEmpty()) {
      terminal.line("No resource has been served yet.");
    } else if (options.data == null) {
      terminal.table(connections(participants));
    } else {
      // A directory knows what was served, but not who is connected.
      terminal.table(
          Terminal.row("RESOURCE", "BARRIER STORE"),
          participants.resources(),
          each -> Terminal.row(each.resource(), each.store()));
    }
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
            "FAILURES",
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
      for (ResourceRegistry.InstanceLoad instance : resource.instances()) {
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
}
