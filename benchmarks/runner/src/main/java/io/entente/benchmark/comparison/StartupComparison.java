package io.entente.benchmark.comparison;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.ProcessUsage;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * This checkout's launcher by turns with another's, each with its start cache made.
 *
 * @param readyMs from launching a server on an empty directory until it says that it is ready
 * @param commandMs all of {@code entente tx list}, against a server that is running
 * @param idleMiB the resident memory of a server that has been left alone since its start
 */
public record StartupComparison(Figure readyMs, Figure commandMs, Figure idleMiB)
    implements BenchmarkResult {
  /** Medians over the rounds. The ratio is this checkout's figure over the other's. */
  record Figure(double theirs, double ours, double ratio) {
    static Figure byTurns(int rounds, Turn theirs, Turn ours) throws IOException {
      List<Figure> all = new ArrayList<>();
      for (int round = 0; round < rounds; round++) {
        double base = theirs.measure();
        double own = ours.measure();
        all.add(new Figure(base, own, own / base));
      }
      return new Figure(
          AlternatingRounds.median(all.stream().mapToDouble(Figure::theirs)),
          AlternatingRounds.median(all.stream().mapToDouble(Figure::ours)),
          AlternatingRounds.median(all.stream().mapToDouble(Figure::ratio)));
    }

    void print(String name, String unit) {
      System.out.printf(
          Locale.ROOT,
          "%s: %.0f %s, and %.0f in the other checkout; median ratio %.2f%n",
          name,
          ours,
          unit,
          theirs,
          ratio);
    }
  }

  private interface Turn {
    double measure() throws IOException;
  }

  /** Takes the number of rounds, which is also how many seconds the servers are left alone. */
  public static StartupComparison measure(Path folder, Path other, int rounds)
      throws IOException, InterruptedException {
    try (CoordinatorProcess theirs = start(folder.resolve("theirs"), other);
        CoordinatorProcess ours = start(folder.resolve("ours"), BenchmarkServer.home())) {
      Figure ready = Figure.byTurns(rounds, () -> readyMs(theirs), () -> readyMs(ours));
      SECONDS.sleep(rounds);
      Figure idle = Figure.byTurns(1, () -> residentMiB(theirs), () -> residentMiB(ours));
      return new StartupComparison(
          ready, Figure.byTurns(rounds, () -> commandMs(theirs), () -> commandMs(ours)), idle);
    }
  }

  private static CoordinatorProcess start(Path folder, Path checkout) throws IOException {
    String launcher = checkout.resolve("bin/entente").toString();
    ChildProcess.run("env", "entente_await_cache=1", launcher, "--version");
    return new CoordinatorProcess(
        List.of(launcher), BenchmarkServer.environment(Map.of()), Files.createDirectories(folder));
  }

  private static double readyMs(CoordinatorProcess server) throws IOException {
    server.child().stop();
    server.empty();
    long start = System.nanoTime();
    server.restart();
    return (double) (System.nanoTime() - start) / 1e6;
  }

  private static double commandMs(CoordinatorProcess server) throws IOException {
    long start = System.nanoTime();
    server.command("tx", "list");
    return (double) (System.nanoTime() - start) / 1e6;
  }

  private static double residentMiB(CoordinatorProcess server) throws IOException {
    return ProcessUsage.of(server.child()).residentMiB();
  }

  @Override
  public void print() {
    readyMs.print("the server's start", "ms");
    commandMs.print("a command", "ms");
    idleMiB.print("idle resident memory", "MiB");
  }
}
