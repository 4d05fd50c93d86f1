package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.entente.examples.processes.ReservedPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A reader's terminals: it runs shell blocks from the root of the checkout, and compares what they
 * print. Only the ports and the files that they write are moved, so that runs do not collide.
 */
final class ShellSession implements AutoCloseable {
  private static final Pattern SERVER =
      Pattern.compile("entente serve|bin/example (stock|orders)|participant\\.js");
  private static final Pattern ONLY_READS =
      Pattern.compile("((curl( http\\S+)+|bin/entente tx show .*)\n)+");
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final ReservedPorts ports = new ReservedPorts(4);
  private final Path scratch;
  private final Map<String, String> moved = new LinkedHashMap<>();
  private final Map<String, String> environment;
  private final Deque<Process> servers = new ArrayDeque<>();

  private record Started(Process process, Path output, Path errors) {
    String printed() throws IOException {
      return Files.readString(output).strip();
    }
  }

  ShellSession(Path scratch) {
    this.scratch = scratch;
    String rpc = port(0);
    String http = port(1);
    moved.put("bin/example stock", "bin/example stock --server.port=8081");
    moved.put(
        "bin/example orders",
        "bin/example orders --server.port=8080 --stock.url=http://127.0.0.1:8081");
    moved.put("7441", http);
    moved.put("8080", port(2));
    moved.put("8081", port(3));
    moved.put("target/bank.json", scratch.resolve("bank.json").toString());
    environment =
        Map.of(
            "ENTENTE_DATA",
            scratch.resolve("data").toString(),
            "ENTENTE_PORT",
            rpc,
            "ENTENTE_HTTP_PORT",
            http,
            "ENTENTE_SERVERS",
            "127.0.0.1:" + rpc,
            "ENTENTE_SERVER",
            "http://127.0.0.1:" + http,
            "no_proxy",
            "127.0.0.1");
  }

  private String port(int index) {
    return String.valueOf(ports.get(index));
  }

  /**
   * Runs commands, which must print the expected text. In that, … stands for any text. A server
   * stays running, and commands that only read are repeated until the effects before them show.
   */
  void run(Block commands, String expected) throws Exception {
    String pattern =
        Stream.of(relocate(expected.strip()).split("…", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*", "(?s)", ""));
    if (SERVER.matcher(commands.text()).find()) {
      Started server = start(commands);
      servers.push(server.process);
      await().atMost(PATIENCE).untilAsserted(() -> assertPrints(commands, server, pattern));
    } else if (ONLY_READS.matcher(commands.text()).matches()) {
      await()
          .atMost(PATIENCE)
          .untilAsserted(() -> assertPrints(commands, finish(commands), pattern));
    } else {
      assertPrints(commands, finish(commands), pattern);
    }
  }

  private static void assertPrints(Block commands, Started started, String pattern)
      throws IOException {
    assertThat(started.printed())
        .as("%s, with the errors: %s", commands.place(), Files.readString(started.errors))
        .matches(pattern);
  }

  private Started finish(Block commands) throws Exception {
    Started started = start(commands);
    if (!started.process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
      servers.push(started.process);
      throw new AssertionError(commands.place() + " has not ended");
    }
    assertThat(started.process.exitValue())
        .as("%s: %s", commands.place(), Files.readString(started.errors))
        .isZero();
    return started;
  }

  private Started start(Block commands) throws IOException {
    Path output = Files.createTempFile(scratch, "output", "");
    Path errors = Files.createTempFile(scratch, "errors", "");
    ProcessBuilder shell = new ProcessBuilder("bash", "-ec", relocate(commands.text()));
    shell.environment().keySet().removeIf(name -> name.startsWith("ENTENTE_"));
    shell.environment().putAll(environment);
    shell
        .directory(Page.ROOT.toFile())
        .redirectOutput(output.toFile())
        .redirectError(errors.toFile());
    return new Started(shell.start(), output, errors);
  }

  private String relocate(String text) {
    for (Map.Entry<String, String> each : moved.entrySet()) {
      text = text.replaceAll("\\b" + Pattern.quote(each.getKey()) + "\\b", each.getValue());
    }
    return text;
  }

  @Override
  public void close() {
    for (Process server : servers) {
      server.descendants().forEach(ProcessHandle::destroyForcibly);
      server.destroyForcibly().onExit().join();
    }
    ports.close();
  }
}
