package io.entente.benchmark.capacity;

import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The load of {@link HttpBenchmark} on this checkout's server, by turns of a second with another's.
 * What a server does between its turns, such as compacting its journal, counts as its CPU too.
 */
public record HttpComparison(List<Run> runs) implements BenchmarkResult {
  record Side(double txPerSecond, double cpuMicrosPerTx) {}

  /** The ratio is of this checkout's CPU for a transaction, over the other's. */
  record Run(int concurrency, Side theirs, Side ours, double cpuRatio) {}

  /** One server's turns with one number of callers. */
  private static final class Turns {
    private final HttpDeployment deployment;
    private final long cpuBefore;
    private final long transactionsBefore;
    private double seconds;

    Turns(HttpDeployment deployment) throws IOException {
      this.deployment = deployment;
      cpuBefore = deployment.cpuNanos();
      transactionsBefore = deployment.transactions();
    }

    void take(int callers) throws IOException, InterruptedException {
      seconds += deployment.load(callers, 1).seconds();
    }

    Side total() throws IOException {
      double count = (double) (deployment.transactions() - transactionsBefore);
      return new Side(count / seconds, (double) (deployment.cpuNanos() - cpuBefore) / 1000 / count);
    }
  }

  static HttpComparison measure(
      Path folder, Path other, List<Integer> concurrency, int warmup, int rounds)
      throws IOException, InterruptedException {
    try (HttpDeployment theirs = new HttpDeployment(folder.resolve("theirs"), other);
        HttpDeployment ours = new HttpDeployment(folder.resolve("ours"), BenchmarkServer.home())) {
      byTurns(theirs, ours, HttpBenchmark.WARMUP_CALLERS, warmup);
      List<Run> runs = new ArrayList<>();
      for (int callers : concurrency) {
        runs.add(byTurns(theirs, ours, callers, rounds));
      }
      return new HttpComparison(runs);
    }
  }

  private static Run byTurns(HttpDeployment theirs, HttpDeployment ours, int callers, int rounds)
      throws IOException, InterruptedException {
    Turns theirTurns = new Turns(theirs);
    Turns ourTurns = new Turns(ours);
    for (int round = 0; round < rounds; round++) {
      theirTurns.take(callers);
      ourTurns.take(callers);
    }
    Side base = theirTurns.total();
    Side own = ourTurns.total();
    return new Run(callers, base, own, own.cpuMicrosPerTx / base.cpuMicrosPerTx);
  }

  @Override
  public void print() {
    System.out.println("          the other checkout        this checkout");
    System.out.println("callers    tx/s  server us/tx    tx/s  server us/tx  CPU over the other's");
    for (Run run : runs) {
      System.out.printf(
          Locale.ROOT,
          "%7d %7.0f %13.0f %7.0f %13.0f %21.2f%n",
          run.concurrency,
          run.theirs.txPerSecond,
          run.theirs.cpuMicrosPerTx,
          run.ours.txPerSecond,
          run.ours.cpuMicrosPerTx,
          run.cpuRatio);
    }
  }
}
