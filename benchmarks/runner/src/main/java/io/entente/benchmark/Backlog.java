package io.entente.benchmark;

import io.entente.examples.processes.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What transactions that wait on a dead participant cost the healthy ones, beside a server that has
 * none.
 */
record Backlog(int waiting, double liveHeapMiB, Rounds throughput) implements Figures {
  static Backlog measure(Path folder, int waiting, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (Rig clear = new Rig(folder.resolve("clear"), Map.of());
        Rig burdened = new Rig(folder.resolve("burdened"), Map.of())) {
      System.err.println("leaving " + waiting + " transactions on a dead participant");
      DeadParticipant.strand(burdened, waiting);
      System.err.println("warming up each server for " + warmup + " s");
      clear.load(warmup);
      burdened.load(warmup);
      Rounds rounds = Rounds.of(2 * seconds, () -> clear.load(1), () -> burdened.load(1));
      double heap = liveHeapMiB(burdened, folder);
      burdened.expectOpen(waiting);
      return new Backlog(waiting, heap, rounds);
    }
  }

  /** The total of a class histogram, which the JVM takes after a full collection. */
  private static double liveHeapMiB(Rig rig, Path folder) throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    try (ChildProcess histogram =
        new ChildProcess(
            List.of(
                jcmd, Long.toString(rig.coordinator.child().handle().pid()), "GC.class_histogram"),
            Map.of(),
            folder.resolve("jcmd.log"))) {
      String line = histogram.readLine();
      while (!line.startsWith("Total")) {
        line = histogram.readLine();
      }
      return Double.parseDouble(line.substring(line.lastIndexOf(' '))) / (1 << 20);
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "%d waiting transactions: %.0f MiB of live heap%nhealthy traffic: %s%n",
        waiting,
        liveHeapMiB,
        throughput.summary());
  }
}
