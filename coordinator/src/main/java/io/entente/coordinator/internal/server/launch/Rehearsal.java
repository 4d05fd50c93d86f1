package io.entente.coordinator.internal.server.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.entente.coordinator.internal.api.cli.Terminal;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PipedReader;
import java.io.PipedWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Starts a throwaway server in its working directory and runs a command against it, so that the two
 * JVMs list the classes that they load. It ends by itself, whatever becomes of its parent.
 */
final class Rehearsal {
  static final String TOKENS = "tokens.json";

  private Rehearsal() {}

  /** Takes the command line that runs {@code entente}. */
  public static void main(String[] command) throws IOException, InterruptedException {
    CompletableFuture.delayedExecutor(2, MINUTES).execute(() -> Runtime.getRuntime().halt(1));
    LogProvider.install();
    PipedWriter out = new PipedWriter();
    BufferedReader lines = new BufferedReader(new PipedReader(out));
    Terminal terminal =
        new Terminal(new PrintWriter(out), new PrintWriter(System.err, true, UTF_8), false);
    String[] serve = {"serve", "--data=data", "--port=0", "--http-port=0", "--tokens=" + TOKENS};
    new Thread(() -> Runtime.getRuntime().halt(Main.run(serve, Map.of(), terminal))).start();
    String ready = lines.readLine();
    ProcessBuilder list = new ProcessBuilder(command).inheritIO();
    list.command()
        .addAll(List.of("tx", "list", "--server", ready.substring(ready.lastIndexOf(' ') + 1)));
    Runtime.getRuntime().halt(list.start().waitFor());
  }
}
