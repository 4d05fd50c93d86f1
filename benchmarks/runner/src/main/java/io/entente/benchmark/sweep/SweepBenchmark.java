package io.entente.benchmark.sweep;

import static java.util.Objects.requireNonNull;

import io.entente.benchmark.harness.BenchmarkResult;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What each feature costs one caller through each interface, at three sizes. */
public record SweepBenchmark(List<SweepBenchmark.Row> rows) implements BenchmarkResult {
  /** The growth that is put down to noise, for ten times the work and for the same work. */
  private static final double MOST_GROWTH = 15;

  private static final double MOST_STORED_GROWTH = 2;

  /** The first cases meet a cold server, and that would hide their growth. */
  private static final int FIRST_WARMUPS = 5;

  /**
   * One case's result.
   *
   * @param growth each size's cost over that of the size before it
   */
  record Row(
      String name,
      String unit,
      String baseline,
      List<Trial.Cost> costs,
      List<Double> growth,
      boolean growsTooFast) {
    static Row of(Case each, List<Trial.Cost> costs) {
      List<Double> growth =
          IntStream.range(1, costs.size())
              .mapToObj(i -> costs.get(i).ms() / costs.get(i - 1).ms())
              .toList();
      double most = each.isStored() ? MOST_STORED_GROWTH : MOST_GROWTH;
      return new Row(
          each.name(),
          each.unit() + (each.isStored() ? " stored" : ""),
          each.baseline().name(),
          costs,
          growth,
          growth.stream().anyMatch(step -> step > most));
    }
  }

  public static SweepBenchmark measure(Path folder, int warmup, int seconds)
      throws IOException, SQLException {
    try (Fixture fixture = new Fixture(folder)) {
      return measure(cases(fixture), warmup, seconds);
    }
  }

  private static List<Case> cases(Fixture fixture) throws IOException, SQLException {
    StoredData data = new StoredData(fixture);
    return Stream.of(
            new SdkCases(fixture).all(),
            new SdkStoreCases(fixture).all(),
            new SpringCases(fixture).all(),
            new HttpCases(fixture, data).all(),
            new DtmCases(fixture, data).all(),
            new CommandCases(fixture, data).all(),
            new ConsoleCases(fixture, data).all())
        .flatMap(List::stream)
        .toList();
  }

  /** A run with no warm-up only shows that the cases work, and keeps to their first size. */
  private static SweepBenchmark measure(List<Case> cases, int warmup, int seconds) {
    List<Integer> factors = warmup == 0 ? List.of(1) : List.of(1, 10, 100);
    Map<Case, List<Trial.Cost>> costs = new HashMap<>();
    // The cases on stored data come first, a size at a time, since the others add to the history.
    for (int factor : factors) {
      int warming = factor == 1 ? FIRST_WARMUPS * warmup : warmup;
      run(cases.stream().filter(Case::isStored).toList(), List.of(factor), warming, seconds)
          .forEach(
              (each, found) -> costs.computeIfAbsent(each, any -> new ArrayList<>()).addAll(found));
    }
    costs.putAll(
        run(cases.stream().filter(each -> !each.isStored()).toList(), factors, warmup, seconds));
    return new SweepBenchmark(
        cases.stream().map(each -> Row.of(each, requireNonNull(costs.get(each)))).toList());
  }

  /** All warm up before any is timed, which gives the compiler time to catch up. */
  private static Map<Case, List<Trial.Cost>> run(
      List<Case> cases, List<Integer> factors, int warmup, int seconds) {
    Map<Case, Trial> trials = new LinkedHashMap<>();
    cases.forEach(each -> trials.put(each, new Trial(each, factors)));
    trials.values().forEach(trial -> trial.warmUp(warmup));
    Map<Case, List<Trial.Cost>> costs = new HashMap<>();
    trials.forEach((each, trial) -> costs.put(each, trial.measure(seconds)));
    return costs;
  }

  @Override
  public void print() {
    System.out.println("Median ms at the first size, and at 10 and 100 times that size, each with");
    System.out.println(
        "its ratio to the baseline. ! marks a cost that grows faster than its work.");
    for (Row row : rows) {
      System.out.printf(
          Locale.ROOT, "%-36s %5d %-20s", row.name, row.costs.get(0).size(), row.unit);
      for (Trial.Cost cost : row.costs) {
        System.out.printf(Locale.ROOT, " %8.2f %6.1fx", cost.ms(), cost.ms() / cost.baselineMs());
      }
      System.out.print("  growth");
      row.growth.forEach(step -> System.out.printf(Locale.ROOT, " %4.1f", step));
      System.out.printf(
          Locale.ROOT,
          " %s %s: %s%n",
          row.growsTooFast ? "!" : " ",
          row.baseline,
          row.costs.stream()
              .map(cost -> String.format(Locale.ROOT, "%.2f", cost.baselineMs()))
              .collect(Collectors.joining(", ")));
    }
  }
}
