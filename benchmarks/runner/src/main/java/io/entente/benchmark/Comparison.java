package io.entente.benchmark;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.load.Application;
import io.entente.benchmark.load.Ledger;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the systems one after the other, each from empty, under the same loads. */
final class Comparison {
  private static final int PACED_CALLERS = 256;
  private static final int WARMUP_CALLERS = 64;
  private static final int IDLE_SECONDS = 2;

  private final Terms terms;
  private final List<Report.Footprint> footprints = new ArrayList<>();
  private final List<Report.Run> runs = new ArrayList<>();
  private final List<Report.Run> pacedRuns = new ArrayList<>();

  /**
   * What to measure.
   *
   * @param warmup in seconds, or null for what each system needs
   * @param rate of the fixed-rate run, or 0 for none
   * @param ledger the bank, or null for branches that do nothing
   */
  record Terms(
      List<Integer> concurrency,
      @Nullable Integer warmup,
      int seconds,
      int rate,
      @Nullable Ledger ledger) {}

  private Comparison(Terms terms) {
    this.terms = terms;
  }

  static Report measure(Path folder, Collection<Contender> systems, Terms terms)
      throws IOException, SQLException, InterruptedException {
    double disk = DiskProbe.syncsPerSecond(folder);
    Comparison all = new Comparison(terms);
    for (Contender system : systems) {
      all.measure(folder.resolve(system.toString()), system);
    }
    return new Report(
        Runtime.getRuntime().availableProcessors(),
        disk,
        all.footprints,
        all.runs,
        terms.rate,
        all.pacedRuns);
  }

  private void measure(Path folder, Contender system)
      throws IOException, SQLException, InterruptedException {
    Ledger ledger = terms.ledger;
    if (ledger != null) {
      ledger.reset();
    }
    try (Deployment deployment = new Deployment(system, folder, ledger)) {
      int warmup = requireNonNullElse(terms.warmup, system.warmupSeconds());
      SECONDS.sleep(Math.min(warmup, IDLE_SECONDS));
      double idle = Usage.of(deployment.coordinator).residentMiB();
      System.err.println(system + ": warming up for " + warmup + " s");
      // Some paths are taken only by a lone caller, and would otherwise be compiled while measured.
      deployment.load(1, warmup / 6, 0);
      deployment.load(WARMUP_CALLERS, warmup - warmup / 6, 0);
      for (int callers : terms.concurrency) {
        runs.add(run(system, deployment, callers, 0));
      }
      if (terms.rate > 0) {
        pacedRuns.add(run(system, deployment, PACED_CALLERS, terms.rate));
      }
      footprints.add(
          new Report.Footprint(
              system.toString(),
              deployment.readyMs,
              idle,
              Usage.of(deployment.coordinator).peakResidentMiB()));
      if (ledger != null) {
        ledger.audit(deployment.transactions());
      }
    }
  }

  private Report.Run run(Contender system, Deployment deployment, int callers, int rate)
      throws IOException {
    System.err.println(
        system + ": measuring " + (rate == 0 ? callers + " callers" : rate + " a second"));
    Usage before = Usage.of(deployment.coordinator);
    long applicationNanos = Usage.of(deployment.application).cpuNanos();
    Application.Figures load = deployment.load(callers, terms.seconds, rate);
    Usage after = Usage.of(deployment.coordinator);
    double count = (double) load.transactions();
    return new Report.Run(
        system.toString(),
        callers,
        load.transactions(),
        count / load.seconds(),
        load.p50Ms(),
        load.p99Ms(),
        load.p999Ms(),
        (double) (after.cpuNanos() - before.cpuNanos()) / 1000 / count,
        (double) (Usage.of(deployment.application).cpuNanos() - applicationNanos) / 1000 / count,
        (after.flushes() - before.flushes()) / count,
        (after.writtenBytes() - before.writtenBytes()) / count);
  }
}
