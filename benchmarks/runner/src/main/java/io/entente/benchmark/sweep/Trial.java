package io.entente.benchmark.sweep;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A case at some of its sizes, with its baseline at each, ready to be timed. */
final class Trial {
  /** What the middle size gets, for each of the scenario's seconds of warm-up. */
  private static final long WARMUP_NANOS = 2_000_000;

  /** What each size gets, for each of the scenario's seconds of measuring. */
  private static final long MEASURING_NANOS = 5_000_000;

  /** A baseline is steadier than its case, and gets one part in so many of that time. */
  private static final int BASELINE_PARTS = 8;

  /** A slow operation may take this many times a size's time, to have several runs. */
  private static final int MOST_SHARES = 5;

  private final Case subject;
  private final List<Sample> samples = new ArrayList<>();

  /** The medians at one size. */
  record Cost(int size, double ms, double baselineMs) {}

  private record Sample(int size, Case.Operation operation, Case.Operation baseline) {}

  Trial(Case subject, List<Integer> factors) {
    this.subject = subject;
    try {
      for (int factor : factors) {
        int size = subject.smallest() * factor;
        samples.add(
            new Sample(size, subject.sized().at(size), subject.baseline().sized().at(size)));
      }
    } catch (Exception e) {
      throw failure(e);
    }
  }

  void warmUp(int seconds) {
    if (seconds > 0 && subject.kind() != Case.Kind.COMMAND) {
      time(List.of(samples.get(samples.size() / 2)), seconds * WARMUP_NANOS);
    }
  }

  List<Cost> measure(int seconds) {
    return time(samples, seconds * MEASURING_NANOS);
  }

  private List<Cost> time(List<Sample> chosen, long nanos) {
    long most = MOST_SHARES * nanos;
    List<Stopwatch> own =
        chosen.stream().map(each -> new Stopwatch(each.operation, nanos, most)).toList();
    List<Stopwatch> plain =
        chosen.stream()
            .map(each -> new Stopwatch(each.baseline, nanos / BASELINE_PARTS, most))
            .toList();
    try {
      Stopwatch.runByTurns(Stream.concat(own.stream(), plain.stream()).toList());
    } catch (Exception e) {
      throw failure(e);
    }
    return IntStream.range(0, chosen.size())
        .mapToObj(i -> new Cost(chosen.get(i).size, own.get(i).medianMs(), plain.get(i).medianMs()))
        .toList();
  }

  private IllegalStateException failure(Exception cause) {
    return new IllegalStateException(
        subject.name() + ", by " + subject.unit() + ": " + cause, cause);
  }
}
