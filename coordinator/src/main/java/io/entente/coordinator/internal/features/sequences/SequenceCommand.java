package io.entente.coordinator.internal.features.sequences;

import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.SourceOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.storage.journal.JournalReader;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.plan.SequenceKind;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente sequence}. */
@Command(name = "sequence", description = "Makes sequences, and draws their numbers.")
public final class SequenceCommand extends Subcommand {

  public SequenceCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Command(name = "create", description = "Creates a sequence, unless the same one exists.")
  void create(
      @Mixin ServerOptions options,
      @Parameters(paramLabel = "NAME", description = "The sequence.") String name,
      @Option(
              names = "--kind",
              required = true,
              paramLabel = "KIND",
              description = "increasing or gapless.")
          SequenceKind kind,
      @Option(names = "--start", paramLabel = "N", description = "Its first number. Default: 1")
          @Nullable Long start) {
    Object body = start == null ? Map.of("kind", kind) : Map.of("kind", kind, "start", start);
    print(options, remote(options).put(path(name), body, SequenceView.class));
  }

  @Command(name = "release", description = "Lets a sequence go on after a restore.")
  void release(
      @Mixin ServerOptions options,
      @Parameters(paramLabel = "NAME", description = "The sequence.") String name,
      @Option(
              names = "--next",
              required = true,
              paramLabel = "N",
              description = "One more than the highest number that was given out.")
          long next) {
    print(
        options,
        remote(options).post(path(name) + "/release", Map.of("next", next), SequenceView.class));
  }

  @Command(name = "next", description = "Prints the next number, or the first of a range.")
  void next(
      @Mixin ServerOptions options,
      @Parameters(paramLabel = "NAME", description = "The sequence.") String name,
      @Option(
              names = "--key",
              paramLabel = "KEY",
              description = "A key always gets the same number. A gapless sequence needs one.")
          @Nullable String key,
      @Option(
              names = "--count",
              paramLabel = "N",
              defaultValue = "1",
              description = "How many to take. Default: 1")
          int count) {
    Object body = key == null ? Map.of("count", count) : Map.of("count", count, "key", key);
    terminal.show(
        options,
        remote(options).post(path(name) + "/next", body, SequenceRoutes.Numbers.class),
        drawn -> terminal.line(drawn.value()));
  }

  @Command(name = "list", description = "Lists the sequences.")
  void list(@Mixin SourceOptions options) {
    Consumer<SequenceView.All> show =
        found -> terminal.show(options, found, all -> table(all.sequences()));
    read(
        options,
        server -> show.accept(server.get("/v1/sequences", SequenceView.All.class)),
        store -> {
          store.catchUp();
          show.accept(SequenceView.all(new JournalReader(store), Principal.ANYONE));
        });
  }

  private void print(ServerOptions options, SequenceView sequence) {
    terminal.show(options, sequence, one -> table(List.of(one)));
  }

  private void table(List<SequenceView> sequences) {
    terminal.table(
        Terminal.row("SEQUENCE", "KIND", "START", "NEXT"),
        sequences,
        each ->
            Terminal.row(
                each.name(),
                each.kind(),
                each.start(),
                each.next() + (each.held() ? " (held)" : "")));
  }

  private static String path(String name) {
    return "/v1/sequences/" + ApiClient.segment("sequence", name);
  }
}
