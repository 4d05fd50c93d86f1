package io.entente.benchmark;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.benchmark.capacity.HistoryBenchmark;
import io.entente.benchmark.capacity.HttpBenchmark;
import io.entente.benchmark.capacity.OverloadBenchmark;
import io.entente.benchmark.capacity.SagaLengthBenchmark;
import io.entente.benchmark.capacity.SoakBenchmark;
import io.entente.benchmark.comparison.ComparedSystem;
import io.entente.benchmark.comparison.ComparisonReport;
import io.entente.benchmark.comparison.DurableComparison;
import io.entente.benchmark.comparison.ReleaseComparison;
import io.entente.benchmark.comparison.StartupComparison;
import io.entente.benchmark.comparison.SystemComparison;
import io.entente.benchmark.comparison.ThroughputChart;
import io.entente.benchmark.features.ConsoleBenchmark;
import io.entente.benchmark.features.MetricsBenchmark;
import io.entente.benchmark.features.RulesBenchmark;
import io.entente.benchmark.features.SequenceBenchmark;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.recovery.BacklogBenchmark;
import io.entente.benchmark.recovery.ClusterBenchmark;
import io.entente.benchmark.recovery.RecoveryBenchmark;
import io.entente.benchmark.recovery.RestartBenchmark;
import io.entente.benchmark.sdk.CacheBenchmark;
import io.entente.benchmark.sdk.IdempotenceBenchmark;
import io.entente.benchmark.sdk.SpringBenchmark;
import io.entente.benchmark.sdk.UndoWrapperBenchmark;
import io.entente.benchmark.sweep.SweepBenchmark;
import io.entente.benchmark.waiting.BodyLengthBenchmark;
import io.entente.benchmark.waiting.WaitingBenchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of {@code bin/bench}. */
@Command(
    name = "bin/bench",
    description =
        "Measures the real server, beside Apache Seata, Restate and DBOS. See docs/internals/benchmark.md.")
public final class Benchmark implements Callable<Integer> {
  enum Scenario {
    THROUGHPUT,
    BANK,
    UNDO,
    HOT,
    WRAPPER,
    SPRING,
    RESTART,
    CLUSTER,
    HISTORY,
    RECOVERY,
    SOAK,
    OVERLOAD,
    HTTP,
    SAGA,
    BACKLOG,
    SEQUENCES,
    STORES,
    CONSOLE,
    METRICS,
    RULES,
    CACHE,
    SWEEP,
    RELEASE,
    STARTUP,
    DURABLE,
    WAITING,
    BODY_LENGTH;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  enum Database {
    POSTGRESQL,
    MYSQL
  }

  private static final int MAX_SECONDS = 3600;

  @Option(
      names = "--scenario",
      paramLabel = "NAME",
      description = "One of ${COMPLETION-CANDIDATES}. Default: throughput")
  Scenario scenario = Scenario.THROUGHPUT;

  @Option(
      names = "--systems",
      split = ",",
      paramLabel = "NAME",
      description =
          "For throughput, bank, undo, hot and durable, the systems to compare, of"
              + " ${COMPLETION-CANDIDATES}. Default: all but restate and dbos, and entente,restate,dbos for durable")
  Set<ComparedSystem> systems = new LinkedHashSet<>();

  @Option(
      names = "--database",
      paramLabel = "NAME",
      description = "For bank, undo, hot and wrapper, postgresql or mysql. Default: postgresql")
  Database database = Database.POSTGRESQL;

  @Option(
      names = "--concurrency",
      split = ",",
      paramLabel = "N",
      defaultValue = "1,32,64,128,256",
      description = "Callers, a run for each. Default: ${DEFAULT-VALUE}")
  List<Integer> concurrency = new ArrayList<>();

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "The length of each run. Default: 10, and 600 for soak")
  @Nullable Integer seconds;

  @Option(
      names = "--warmup",
      paramLabel = "N",
      description =
          "Seconds of load before the first run. Default: 45, 120 for Seata or with a database, and 90 for Restate,"
              + " DBOS and durable")
  @Nullable Integer warmup;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description =
          "Transactions a second in the fixed-rate run, or 0 for none. Default: 2000, 300 for bank,"
              + " 500 for durable and beside Restate or DBOS, 0 for undo and hot, and flat out for soak")
  @Nullable Integer rate;

  @Option(
      names = "--waiting",
      paramLabel = "N",
      description =
          "For backlog, recovery and waiting, the transactions that wait. Default: 100000, and"
              + " 2000000 for waiting")
  @Nullable Integer waiting;

  @Option(
      names = "--timers",
      paramLabel = "N",
      description = "For waiting, the timers that are due at once. Default: ${DEFAULT-VALUE}")
  int timers = 100_000;

  @Option(
      names = "--history",
      paramLabel = "N",
      description = "For history, the finished transactions. Default: ${DEFAULT-VALUE}")
  int history = 10_000_000;

  @Option(
      names = "--kills",
      paramLabel = "N",
      description = "For restart and cluster, how often. Default: ${DEFAULT-VALUE}")
  int kills = 5;

  @Option(
      names = "--chart",
      paramLabel = "FILE",
      description = "Where a comparison's chart goes, as SVG. Default: target/benchmark.svg")
  Path chart = BenchmarkServer.home().resolve("target/benchmark.svg");

  @Option(
      names = "--manual-commit",
      description = "For undo and hot, commits each statement by hand, as @Transactional would.")
  boolean manualCommit;

  @Option(
      names = "--payees",
      paramLabel = "N",
      description =
          "For bank, how many accounts the money goes to; with few, their rows are hot. Default: ${DEFAULT-VALUE}")
  int payees = BankDatabase.ACCOUNTS;

  @Option(
      names = "--against",
      paramLabel = "DIR",
      description =
          "For release, startup and http, another checkout, in which mvn package has been run. Default: this"
              + " one")
  Path against = BenchmarkServer.home();

  @Option(names = "--json", description = "Prints JSON instead of a table.")
  boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .registerConverter(ComparedSystem.class, ComparedSystem::named)
            .setExecutionExceptionHandler(
                (error, command, parsed) -> {
                  System.err.println("bench: " + requireNonNullElse(error.getMessage(), error));
                  return error instanceof UsageException ? 2 : 1;
                })
            .execute(args));
  }

  @Override
  public Integer call() throws Exception {
    concurrency.forEach(callers -> within("--concurrency", callers, 1, 1000));
    within("--waiting", waiting(), 1, scenario == Scenario.WAITING ? 100_000_000 : 150_000);
    within("--timers", timers, 1, 1_000_000);
    within("--history", history, 1, 100_000_000);
    within("--payees", payees, 1, BankDatabase.ACCOUNTS);
    within("--kills", kills, 1, 100);
    if (database == Database.MYSQL
        && !Set.of(Scenario.BANK, Scenario.UNDO, Scenario.HOT, Scenario.WRAPPER)
            .contains(scenario)) {
      throw new UsageException(
          "--database mysql is only for the scenarios bank, undo, hot and wrapper");
    }
    chooseSystems();
    BenchmarkResult report =
        measure(
            Path.of(System.getProperty("entente.scratch")),
            within(
                "--warmup",
                requireNonNullElse(warmup, ComparedSystem.ENTENTE.warmupSeconds()),
                0,
                MAX_SECONDS),
            within(
                "--seconds",
                requireNonNullElse(seconds, scenario == Scenario.SOAK ? 600 : 10),
                1,
                MAX_SECONDS));
    if (json) {
      System.out.println(new ObjectMapper().writeValueAsString(report));
    } else {
      report.print();
    }
    BenchmarkResult charted =
        report instanceof DurableComparison durable ? durable.comparison() : report;
    if (charted instanceof ComparisonReport comparison) {
      Files.writeString(chart, ThroughputChart.of(comparison));
      System.err.println("the chart is in " + chart);
    }
    return 0;
  }

  private void chooseSystems() {
    if (systems.isEmpty()) {
      Stream.of(ComparedSystem.values())
          .filter(
              each -> runsOn(each) && (scenario == Scenario.DURABLE || !each.isWorkflowEngine()))
          .forEach(systems::add);
    }
    for (ComparedSystem system : systems) {
      if (!runsOn(system)) {
        throw new UsageException("the scenario " + scenario + " does not run on " + system);
      }
    }
  }

  private boolean runsOn(ComparedSystem system) {
    return switch (system) {
      case ENTENTE -> true;
      case ENTENTE_GROUPED -> scenario == Scenario.BANK;
      case ENTENTE_OPEN, SEATA_SYNC, SEATA_ASYNC -> scenario != Scenario.DURABLE;
      case RESTATE, DBOS ->
          database == Database.POSTGRESQL
              && Set.of(Scenario.THROUGHPUT, Scenario.DURABLE, Scenario.BANK).contains(scenario);
    };
  }

  private BenchmarkResult measure(Path folder, int warm, int length) throws Exception {
    return switch (scenario) {
      case THROUGHPUT ->
          compare(
              folder,
              length,
              systems.stream().anyMatch(ComparedSystem::isWorkflowEngine) ? 500 : 2000,
              null);
      case DURABLE -> DurableComparison.of(compare(folder, length, 500, null));
      case BANK, UNDO, HOT ->
          compare(folder, length, scenario == Scenario.BANK ? 300 : 0, bankDatabase());
      case WRAPPER -> UndoWrapperBenchmark.measure(folder, bankDatabase(), warm, length);
      case SPRING -> SpringBenchmark.measure(folder, bankDatabase(), warm, length);
      case RESTART -> RestartBenchmark.measure(folder, kills, warm, length);
      case CLUSTER -> ClusterBenchmark.measure(folder, kills, warm, length);
      case HISTORY -> HistoryBenchmark.measure(folder, history, warm, length);
      case RECOVERY -> RecoveryBenchmark.measure(folder, waiting());
      case SOAK -> SoakBenchmark.measure(folder, warm, length, rate(0));
      case OVERLOAD -> OverloadBenchmark.measure(folder, warm, length);
      case HTTP -> HttpBenchmark.measure(folder, against, concurrency, warm, length);
      case SAGA -> SagaLengthBenchmark.measure(folder, warm, length);
      case BACKLOG -> BacklogBenchmark.measure(folder, waiting(), warm, length);
      case WAITING -> WaitingBenchmark.measure(folder, waiting(), timers, warm, length);
      case BODY_LENGTH -> BodyLengthBenchmark.measure(folder, warm, length);
      case SEQUENCES -> SequenceBenchmark.measure(folder, warm, length);
      case CONSOLE -> ConsoleBenchmark.measure(folder, history, warm, length);
      case METRICS -> MetricsBenchmark.measure(folder, warm, length);
      case RULES -> RulesBenchmark.measure(folder, warm, length);
      case CACHE -> CacheBenchmark.measure(folder, warm, length);
      case SWEEP -> SweepBenchmark.measure(folder, warm, length);
      case RELEASE -> ReleaseComparison.measure(folder, builtCheckout(), warm, length);
      case STARTUP -> StartupComparison.measure(folder, against, length);
      case STORES -> IdempotenceBenchmark.measure(warm, length);
    };
  }

  private Path builtCheckout() {
    if (!Files.isDirectory(against.resolve("participant-sdk/core/target/classes"))) {
      throw new UsageException(
          "--against must name a checkout in which mvn package has been run, and not " + against);
    }
    return against.toAbsolutePath();
  }

  private BankDatabase bankDatabase() {
    return new BankDatabase(
        requireNonNull(System.getenv("TEST_" + database + "_URL"), "it needs " + database),
        scenario == Scenario.BANK ? BankDatabase.TransferMode.TCC : BankDatabase.TransferMode.UNDO,
        scenario == Scenario.HOT ? 1 : payees,
        manualCommit);
  }

  private ComparisonReport compare(
      Path folder, int length, int usualRate, @Nullable BankDatabase bankDatabase)
      throws IOException, SQLException, InterruptedException {

    if (Files.isDirectory(chart)
        || !Files.isDirectory(requireNonNull(chart.toAbsolutePath().getParent()))) {
      throw new UsageException(
          "--chart must name a file in a folder that exists, and not " + chart);
    }
    if (bankDatabase != null
        && bankDatabase.transferMode() != BankDatabase.TransferMode.TCC
        && systems.contains(ComparedSystem.ENTENTE)) {
      systems.remove(ComparedSystem.ENTENTE_OPEN); // Here it is the same.
    }
    return SystemComparison.measure(
        folder,
        systems,
        new SystemComparison.Options(
            concurrency,
            warmup,
            length,
            rate(usualRate),
            bankDatabase,
            scenario == Scenario.DURABLE));
  }

  private int waiting() {
    return requireNonNullElse(waiting, scenario == Scenario.WAITING ? 2_000_000 : 100_000);
  }

  private int rate(int usual) {
    return within("--rate", requireNonNullElse(rate, usual), 0, 1_000_000);
  }

  private static int within(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw new UsageException(
          option + " goes from " + least + " to " + most + ", and not to " + value);
    }
    return value;
  }

  private static final class UsageException extends RuntimeException {
    UsageException(String message) {
      super(message);
    }
  }
}
