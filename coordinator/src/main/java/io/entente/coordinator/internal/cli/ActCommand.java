package io.entente.coordinator.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.engine.Act;
import io.entente.coordinator.internal.http.Acts;
import io.entente.coordinator.internal.query.Search;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente tx retry}, and the other acts of an operator. */
@Command(abbreviateSynopsis = true, sortOptions = false)
final class ActCommand implements Runnable {
  private static final String UNANSWERED =
      "a call has had no answer and may yet take effect; look at the participant before doing its work by hand";

  private final Act.Type type;
  private final Map<String, String> environment;
  private final Terminal terminal;

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "XID",
      description = "One transaction. Without it, every open one that meets the conditions.")
  @Nullable String xid;

  @Option(names = "--note", paramLabel = "TEXT", description = "Why, for the history.")
  @Nullable String note;

  @Option(
      names = "--by",
      paramLabel = "NAME",
      description = "Who, for the history. Default: your user name.")
  String by = System.getProperty("user.name", "");

  @Option(names = "--dry-run", description = "Says what would happen, and changes nothing.")
  boolean dryRun;

  @Mixin Conditions conditions = new Conditions();
  @Mixin ServerOptions options = new ServerOptions();

  private final Aim aim = new Aim();
  private final Ending ending = new Ending();

  /** Which branch, for the acts that take one. */
  static final class Aim {
    @Parameters(
        index = "0+",
        arity = "0..1",
        paramLabel = "BRANCH",
        description = "Its branch; @sender for a message's check.")
    @Nullable String named;

    @Option(
        names = "--branch",
        paramLabel = "NAME",
        description = "With conditions: only this branch. Default: those on --resource, or all.")
    @Nullable String filter;
  }

  /** The flag of resolve alone. */
  static final class Ending {
    @Option(
        names = "--outcome",
        paramLabel = "OUTCOME",
        description = "done or rejected. Needed where the decision rests on the branch.")
    Act.@Nullable Outcome outcome;
  }

  private ActCommand(Act.Type type, Map<String, String> environment, Terminal terminal) {
    this.type = type;
    this.environment = environment;
    this.terminal = terminal;
  }

  static CommandLine of(Act.Type type, Map<String, String> environment, Terminal terminal) {
    ActCommand act = new ActCommand(type, environment, terminal);
    CommandLine command = new CommandLine(act).setCommandName(type.toString());
    if (type.takesBranch()) {
      command.addMixin("aim", act.aim);
    }
    if (type == Act.Type.RESOLVE) {
      command.addMixin("ending", act.ending);
    }
    command
        .getCommandSpec()
        .usageMessage()
        .description(
            switch (type) {
              case RETRY ->
                  "Calls waiting and parked branches now, or releases a restored transaction.";
              case ROLLBACK -> "Rolls back a transaction that is not decided.";
              case COMMIT -> "Commits a restored open transaction whose commit the backup missed.";
              case PARK -> "Stops a branch's retries.";
              case RESOLVE -> "Records that a person has done a parked branch's work.";
              case KEEP ->
                  "Undoes a parked branch, but keeps the rows that were changed from outside.";
              case RESTORE ->
                  "Undoes a parked branch, and overwrites the changes that tx show lists.";
            });
    return command;
  }

  @Override
  public void run() {
    Search search = conditions.search();
    if ((xid != null) == search.hasCondition()) {
      throw RefusedException.invalid("give either an xid or conditions, such as --stuck or --open");
    }
    if (type.needsNote() && (note == null || note.isBlank())) {
      throw RefusedException.invalid(
          type
              + " needs a --note that says "
              + (type == Act.Type.RESOLVE ? "what was done" : "why"));
    }
    Remote remote = new Remote(options, environment);
    if (xid == null) {
      many(remote, search);
    } else {
      one(remote, xid);
    }
  }

  private void one(Remote remote, String target) {
    String path = Remote.transaction(target);
    if (type.takesBranch()) {
      if ((aim.named == null) == (aim.filter == null)) {
        throw RefusedException.invalid("name one branch: entente tx " + type + " XID BRANCH");
      }
      path +=
          "/branches/" + Remote.segment("branch name", requireNonNullElse(aim.named, aim.filter));
    }
    Json result =
        remote.ask(
            path + "/" + type,
            new Acts.Order(by, note, Objects.toString(ending.outcome, null), null, dryRun),
            Json.class,
            Remote.READ_MS);
    if (options.json) {
      terminal.json(remote.mapper, result);
      return;
    }
    try {
      print(remote.mapper.readValue(result.bytes(), Acts.Effect.class));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void many(Remote remote, Search search) {
    Acts.Order order =
        new Acts.Order(by, note, Objects.toString(ending.outcome, null), aim.filter, dryRun);
    long matched = 0;
    long refused = 0;
    String next = null;
    do {
      Acts.Many page =
          remote.ask(
              Remote.searching("/v1/acts/" + type, search.page(next, Search.MAX_LIMIT)),
              order,
              Acts.Many.class,
              Remote.READ_MS);
      if (options.json) {
        terminal.json(remote.mapper, page);
      } else {
        page.transactions().forEach(this::print);
      }
      terminal.out().flush(); // The act goes on even if nobody reads.
      matched += page.transactions().size();
      refused += page.transactions().stream().filter(Acts.Effect::refused).count();
      next = page.next();
    } while (next != null);
    if (refused > 0) {
      throw new RefusedException(
          ErrorCode.OTHER,
          type
              + (dryRun ? " would be" : " was")
              + " refused for "
              + refused
              + " of "
              + matched
              + " transactions");
    } else if (!options.json) {
      terminal.line(
          "Open transactions that matched: " + matched + (dryRun ? ". Nothing was changed." : "."));
    }
  }

  private void print(Acts.Effect effect) {
    terminal.line(
        effect.xid(),
        (dryRun ? "(dry run) " : "") + (effect.refused() ? "refused: " : "") + effect.effect());
    if (effect.unanswered()) {
      terminal.line(effect.xid(), UNANSWERED);
    }
  }
}
