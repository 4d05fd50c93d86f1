package io.entente.chaos.usage;

import io.entente.chaos.faults.SoakRun;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * The nodes' footprints over a run, and whether they are level. Logs and caches fill and empty, and
 * a leader uses more than a follower, so it compares the highest value of each half of the run.
 */
public final class UsageHistory {
  /** Caches and logs are still filling for much of a shorter run. */
  private static final Duration SHORTEST_JUDGED = Duration.ofMinutes(20);

  private static final double ALLOWED_GROWTH = 1.1;

  /** Its noise is allowed on top of the growth, since a tenth of a small value is less. */
  private record Measure(String name, ToDoubleFunction<NodeUsage> value, double noise) {}

  private static final List<Measure> MEASURES =
      List.of(
          new Measure("resident MiB", NodeUsage::resident, 0),
          new Measure("live heap MiB", NodeUsage::liveHeap, 2),
          new Measure("open files", NodeUsage::openFiles, 5),
          new Measure("disk MiB", NodeUsage::disk, 2));

  private final NavigableMap<Duration, Map<String, NodeUsage>> samples = new TreeMap<>();

  public void add(Duration time, String node, NodeUsage usage) {
    samples.computeIfAbsent(time, any -> new TreeMap<>()).put(node, usage);
  }

  /** Prints the table and the verdict, and returns false if something has grown in a long run. */
  public boolean report(Duration length) {
    printTable();
    List<String> grown = new ArrayList<>();
    Duration middle = length.dividedBy(2);
    for (Measure measure : MEASURES) {
      double first = peak(samples.headMap(middle), measure);
      double second = peak(samples.tailMap(middle), measure);
      System.out.printf(
          Locale.ROOT,
          "%s: at most %.0f in the first half, and %.0f in the second%n",
          measure.name,
          first,
          second);
      if (second > first * ALLOWED_GROWTH + measure.noise) {
        grown.add(measure.name);
      }
    }
    if (grown.isEmpty()) {
      System.out.println("Memory, open files and disk are level.");
      return true;
    }
    boolean judged = length.compareTo(SHORTEST_JUDGED) >= 0;
    System.out.println(
        (judged ? "WRONG: not level: " : "Still growing, in a run too short to judge: ")
            + String.join(", ", grown));
    return !judged;
  }

  private static double peak(Map<Duration, Map<String, NodeUsage>> period, Measure measure) {
    return period.values().stream()
        .flatMap(nodes -> nodes.values().stream())
        .mapToDouble(measure.value)
        .max()
        .orElse(0);
  }

  private void printTable() {
    System.out.println("\nNode " + SoakRun.NEVER_RESTARTED + " was never restarted.");
    StringBuilder names = new StringBuilder("      ");
    StringBuilder ids = new StringBuilder("  time");
    for (Measure measure : MEASURES) {
      names.append("%20s".formatted(measure.name));
      ids.append("  ");
      samples.firstEntry().getValue().keySet().forEach(id -> ids.append("%6s".formatted(id)));
    }
    System.out.println(names + "\n" + ids);
    samples.forEach(
        (time, nodes) -> {
          StringBuilder row =
              new StringBuilder("%3d:%02d".formatted(time.toMinutes(), time.toSecondsPart()));
          for (Measure measure : MEASURES) {
            row.append("  ");
            nodes
                .values()
                .forEach(each -> row.append("%6.0f".formatted(measure.value.applyAsDouble(each))));
          }
          System.out.println(row);
        });
  }
}
