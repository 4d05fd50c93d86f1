package io.entente.rigs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.server.launch.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Map;

/** One run of the {@code entente} command, in this process. */
public record CommandRun(int exit, String out, String err) {
  public static CommandRun run(Map<String, String> environment, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exit =
        Main.run(
            arguments,
            environment,
            new Terminal(new PrintWriter(out), new PrintWriter(err), false));
    return new CommandRun(exit, out.toString(), err.toString());
  }

  /** The output of a command that must have succeeded. */
  public String ok() {
    assertThat(exit).as(err).isZero();
    return out;
  }

  public JsonNode json() {
    try {
      return new ObjectMapper().readTree(ok());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The one line of a command that must have ended with this code. */
  public String error(int expectedExit) {
    assertThat(exit).as(out + err).isEqualTo(expectedExit);
    assertThat(err.lines()).hasSize(1);
    return err.strip();
  }
}
