package io.entente.coordinator.internal.api.cli.commands;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.EditOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.http.routes.ActRoutes;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente tx retry}, and the other acts of an operator. */
@Command
public final class ActCommand extends Subcommand implements Runnable {
  private static final String UNANSWERED =
      "a call has had no answer and may yet take effect; look at the participant before doing its"
          + " work by hand";

  private final OperatorAct.Type type;

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "XID",
      description =
          "The transaction. Without it, the command acts on every open transaction that"
              + " meets the conditions, and on held ones only with --held.")
  @Nullable String xid;

  @Mixin SearchOptions conditions = new SearchOptions();
  @Mixin EditOptions options = new EditOptions();

  private final BranchChoice aim = new BranchChoice();
  private final Ending ending = new Ending();
  private final Shown shown = new Shown();
  private final ByConditions sweep = new ByConditions();

  /** Which branch, for the acts that take one. */
  static final class BranchChoice {
    @Parameters(
        index = "0+",
        arity = "0..1",
        paramLabel = "BRANCH",
        description = "The branch. A message's sender is the branch @sender.")
    @Nullable String named;

    @Option(
        names = "--branch",
        paramLabel = "NAME",
        description =
            "When acting by conditions, takes only this branch. Default: those on"
                + " --resource, or all.")
    @Nullable String filter;
  }

  /** The flag of resolve alone. */
  static final class Ending {
    @Option(
        names = "--outcome",
        paramLabel = "OUTCOME",
        description =
            "done or rejected. It is needed for a pivot or a message's sender, and decides"
                + " the transaction.")
    OperatorAct.@Nullable Outcome outcome;
  }

  /** The flag of keep and restore. */
  static final class Shown {
    @Option(
        names = "--seal",
        paramLabel = "SEAL",
        description =
            "The seal that tx show has printed. The act is refused if its report of changed"
                + " rows is no longer current.")
    @Nullable String seal;
  }

  /** The flag of the acts that end a branch's parking. */
  static final class ByConditions {
    @Option(
        names = "--parked-too",
        description =
            "When acting by conditions, includes the branches that an operator has parked.")
    boolean parkedToo;
  }

  private ActCommand(OperatorAct.Type type, Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
    this.type = type;
  }

  public static CommandLine of(
      OperatorAct.Type type, Map<String, String> environment, Terminal terminal) {
    ActCommand act = new ActCommand(type, environment, terminal);
    CommandLine command = new CommandLine(act).setCommandName(type.toString());
    if (type.takesBranch()) {
      command.addMixin("aim", act.aim);
    }
    if (type != OperatorAct.Type.PARK) {
      command.addMixin("sweep", act.sweep);
    }
    if (type == OperatorAct.Type.RESOLVE) {
      command.addMixin("ending", act.ending);
    } else if (type.needsNote()) {
      command.addMixin("shown", act.shown);
    }
    command
        .getCommandSpec()
        .usageMessage()
        .description(
            switch (type) {
              case RETRY ->
                  "Calls waiting and parked branches now, or releases a restored transaction.";
              case ROLLBACK -> "Rolls back a transaction that is not decided.";
              case COMMIT -> "Commits an open transaction that was undecided in a restored backup.";
              case PARK -> "Stops a branch's retries.";
              case RESOLVE ->
                  "Records that a person has done a parked branch's work. It needs a --note.";
              case KEEP ->
                  "Finishes a parked undo, but keeps the rows that were changed from outside. It"
                      + " needs a --note.";
              case RESTORE ->
                  "Finishes a parked undo, and overwrites the rows that were changed from outside."
                      + " It needs a --note.";
            });
    return command;
  }

  @Override
  public void run() {
    TransactionSearch search = conditions.search();
    if ((xid != null) == search.hasCondition()) {
      throw RefusedException.invalid("give either an xid or conditions, such as --stuck or --open");
    }
    if (type.needsNote() && (options.note == null || options.note.isBlank())) {
      throw RefusedException.invalid(
          type
              + " needs a --note that says "
              + (type == OperatorAct.Type.RESOLVE ? "what was done" : "why"));
    }
    ApiClient remote = remote(options);
    if (xid == null) {
      many(remote, search);
    } else {
      one(remote, xid);
    }
  }

  private void one(ApiClient remote, String target) {
    String path = ApiClient.transaction(target);
    if (type.takesBranch()) {
      if ((aim.named == null) == (aim.filter == null)) {
        throw RefusedException.invalid("name one branch: entente tx " + type + " XID BRANCH");
      }
      path +=
          "/branches/"
              + ApiClient.segment("branch name", requireNonNullElse(aim.named, aim.filter));
    }
    terminal.show(
        options,
        remote.post(path + "/" + type, order(null), Json.class),
        result -> print(remote.read(result, ActRoutes.ActResult.class)));
  }

  private ActRoutes.ActDocument order(@Nullable String branch) {
    return new ActRoutes.ActDocument(
        options.by,
        options.note,
        Objects.toString(ending.outcome, null),
        branch,
        shown.seal,
        sweep.parkedToo,
        options.dryRun);
  }

  private void many(ApiClient remote, TransactionSearch search) {
    long matched = 0;
    long refused = 0;
    String next = null;
    do {
      String target =
          ApiClient.searching("/v1/acts/" + type, search.page(next, TransactionSearch.MAX_LIMIT));
      ActRoutes.Many page = remote.post(target, order(aim.filter), ActRoutes.Many.class);
      terminal.show(options, page, each -> each.transactions().forEach(this::print));
      terminal.out().flush(); // The act goes on even if nobody reads.
      matched += page.transactions().size();
      refused += page.transactions().stream().filter(ActRoutes.ActResult::refused).count();
      next = page.next();
    } while (next != null);
    if (refused > 0) {
      throw new RefusedException(
          ErrorCode.OTHER,
          type
              + (options.dryRun ? " would be" : " was")
              + " refused for "
              + refused
              + " of "
              + matched
              + " transactions");
    } else if (!options.json) {
      terminal.line(
          "Open transactions that matched: "
              + matched
              + (options.dryRun ? ". Nothing was changed." : "."));
    }
  }

  private void print(ActRoutes.ActResult effect) {
    terminal.line(
        effect.xid(),
        (options.dryRun ? "(dry run) " : "")
            + (effect.refused() ? "refused: " : "")
            + effect.effect());
    if (effect.unanswered()) {
      terminal.line(effect.xid(), UNANSWERED);
    }
  }
}
