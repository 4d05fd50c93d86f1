package io.entente.coordinator.internal.api.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.DocumentFile;
import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente tx submit}. */
@Command(
    name = "submit",
    description =
        "Runs a plan. Exits 0 if it has committed, 3 if it has rolled back, and 4 if it is not"
            + " finished.")
public final class SubmitCommand extends Subcommand implements Callable<Integer> {

  @Parameters(
      paramLabel = "FILE",
      description = DocumentFile.FORMS + " If it has no xid, it gets a new one.")
  Path file = Path.of("");

  @Option(
      names = "--wait",
      paramLabel = "DURATION",
      description = "How long to wait for its end, up to 5m. Default: 10s, or 0 for an open plan.")
  String wait = "";

  @Mixin ServerOptions options = new ServerOptions();

  public SubmitCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Override
  public Integer call() {
    ApiClient remote = remote(options);
    Map<String, Json> plan =
        DocumentFile.read(file, "a plan is an object, with a mode and branches");
    if (plan.getOrDefault("xid", Json.NULL).equals(Json.NULL)) {
      plan.put("xid", Json.of("\"" + UUID.randomUUID() + '"'));
    }
    Json answer;
    try {
      answer =
          remote.ask(
              "POST",
              "/v1/transactions?wait=" + URLEncoder.encode(wait, UTF_8),
              plan,
              Json.class,
              6 * ApiClient.READ_MS);
    } catch (RefusedException e) {
      throw new RefusedException(
          ErrorCode.OTHER,
          e.code() == ErrorCode.UNAVAILABLE
              ? e.detail() + "; to try again safely, use the xid " + plan.get("xid")
              : e.detail());
    }
    Views.TransactionView transaction = remote.read(answer, Views.TransactionView.class);
    terminal.show(options, answer, whole -> new TransactionText(terminal).show(transaction));
    return !transaction.status().isFinished() ? 4 : transaction.status().isCommit() ? 0 : 3;
  }
}
