package io.entente.examples.processes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** A child process that talks in lines, logs to a file, and does not outlive its parent. */
public final class ChildProcess implements AutoCloseable {
  private static final long TIMEOUT_SECONDS = 60;

  private final Process process;
  private final Path log;
  private final BufferedReader output;
  private final Thread shutdownHook;

  /** Starts a command, whose standard error is appended to {@code log}. */
  public ChildProcess(List<String> command, Map<String, String> environment, Path log)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
    // The parent's settings for its own coordinator must not reach a throwaway one.
    builder.environment().keySet().removeIf(name -> name.startsWith("ENTENTE_"));
    builder.environment().putAll(environment);
    this.log = log;
    process = builder.start();
    output = process.inputReader(UTF_8);
    shutdownHook = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  /** The command that runs a main class on this JVM's class path, after any JVM options. */
  public static List<String> java(String... optionsAndMain) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // As in the launcher, or a newer JDK's warnings would be in the child's output.
    command.addAll(
        List.of("--enable-native-access=ALL-UNNAMED", "-Dsun.misc.unsafe.memory.access=allow"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(optionsAndMain));
    return command;
  }

  /** Runs a command to its end, and returns its output. It throws unless the command succeeds. */
  public static String run(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(String.join(" ", command) + " failed: " + output.strip());
    }
    return output;
  }

  /** Waits for the next line of output. If none comes, the error carries the end of the log. */
  public String readLine() throws IOException {
    return readLine(Duration.ofSeconds(TIMEOUT_SECONDS));
  }

  /** Like {@link #readLine()}, and kills a process that is silent for longer than this. */
  @SuppressWarnings("FutureReturnValueIgnored") // The kill shows as the end of the output.
  public String readLine(Duration timeout) throws IOException {
    CompletableFuture<Boolean> read = new CompletableFuture<>();
    read.orTimeout(timeout.toSeconds(), SECONDS)
        .exceptionally(late -> process.toHandle().destroyForcibly());
    String line = output.readLine();
    read.complete(true);
    if (line == null) {
      List<String> lines = new String(Files.readAllBytes(log), UTF_8).lines().toList();
      throw new IOException(
          "a process ended early; "
              + log
              + " ends with: "
              + String.join("\n", lines.subList(Math.max(0, lines.size() - 5), lines.size())));
    }
    return line;
  }

  public void writeLine(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  /** Sends SIGSTOP, which {@link #thaw} undoes. */
  public void freeze() throws IOException {
    signal("STOP", List.of(handle()));
  }

  public void thaw() throws IOException {
    signal("CONT", List.of(handle()));
  }

  /** A process that has ended meanwhile is passed over. */
  public static void signal(String name, List<ProcessHandle> processes) throws IOException {
    String pids =
        processes.stream().map(each -> Long.toString(each.pid())).collect(Collectors.joining(" "));
    new ProcessBuilder("bash", "-c", "kill -" + name + " " + pids)
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start()
        .onExit()
        .join();
  }

  /** Sends SIGKILL, and waits for the end. */
  public void kill() {
    process.toHandle().destroyForcibly();
    awaitExit();
  }

  /** Sends SIGTERM, and returns the exit code. */
  public int stop() {
    process.toHandle().destroy();
    return awaitExit();
  }

  /** Returns the exit code, and kills a process that takes over a minute to give it. */
  public int awaitExit() {
    process.onExit().completeOnTimeout(process, TIMEOUT_SECONDS, SECONDS).join();
    process.toHandle().destroyForcibly();
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
    return process.onExit().join().exitValue();
  }

  @Override
  public void close() {
    stop();
  }
}
