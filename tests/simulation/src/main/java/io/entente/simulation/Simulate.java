package io.entente.simulation;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.Text;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of {@code bin/simulate}. */
@Command(
    name = "bin/simulate",
    description =
        "Runs the coordinator under simulated faults, a seed at a time, until a promise breaks or"
            + " it has done enough.")
public final class Simulate implements Callable<Integer> {
  private static final int TRACE_LINES = 120;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The first seed. Default: a random one.")
  long seed = ThreadLocalRandom.current().nextLong(1L << 40);

  @Option(names = "--seeds", paramLabel = "N", description = "Stops after this many seeds.")
  long seeds = Long.MAX_VALUE;

  @Option(
      names = "--transactions",
      paramLabel = "N",
      description = "Stops after this many transactions.")
  long wanted = Long.MAX_VALUE;

  @Option(
      names = "--for",
      paramLabel = "DURATION",
      description = "Stops after this long. Default: 1m, if nothing else stops it.")
  @Nullable String time;

  @Option(names = "--trace", description = "Prints every step.")
  boolean tracing;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Simulate())
            .setExecutionExceptionHandler(
                (error, command, parsed) -> {
                  System.err.println("simulate: " + Text.cause(error));
                  return 2;
                })
            .execute(args));
  }

  @Override
  public Integer call() {
    long limit =
        time != null
            ? Durations.parse(time).toNanos()
            : seeds == Long.MAX_VALUE && wanted == Long.MAX_VALUE
                ? MINUTES.toNanos(1)
                : Long.MAX_VALUE;
    long start = System.nanoTime();
    Map<RareEvent, Long> counts = new EnumMap<>(RareEvent.class);
    long transactions = 0;
    long done = 0;
    for (long reported = 0;
        done < seeds && transactions < wanted && System.nanoTime() - start < limit;
        done++) {
      List<String> trace = tracing ? new ArrayList<>() : null;
      Simulation.Result result = Simulation.run(seed + done, trace);
      if (trace != null) {
        trace.forEach(System.out::println);
      }
      if (result.failure() != null) {
        System.out.print(explain(seed + done));
        return 1;
      }
      transactions += result.transactions();
      result.counts().forEach((what, count) -> counts.merge(what, count, Long::sum));
      long seconds = NANOSECONDS.toSeconds(System.nanoTime() - start);
      if (seconds >= reported + 10) {
        reported = seconds;
        System.err.printf(
            Locale.ROOT, "%,d s: %,d seeds, %,d transactions%n", seconds, done + 1, transactions);
      }
    }
    for (RareEvent each : RareEvent.values()) {
      System.out.printf(
          Locale.ROOT,
          "%,14d  %s%s%n",
          counts.getOrDefault(each, 0L),
          each.name().toLowerCase(Locale.ROOT).replace('_', ' '),
          !counts.containsKey(each) ? "   <- never reached" : "");
    }
    System.out.printf(
        Locale.ROOT,
        "Every promise held: %,d transactions in %,d seeds from %d, in %,d s.%n",
        transactions,
        done,
        seed,
        NANOSECONDS.toSeconds(System.nanoTime() - start));
    return 0;
  }

  /**
   * Replays a seed that has failed, and gives the end of what happened to the transaction at fault.
   */
  static String explain(long failed) {
    List<String> trace = new ArrayList<>();
    RuntimeException failure =
        requireNonNull(Simulation.run(failed, trace).failure(), "the seed did not replay");
    String xid = failure instanceof InvariantViolation violation ? violation.xid : "";
    List<String> lines =
        trace.stream()
            .filter(
                line ->
                    xid.isEmpty() || line.contains(" [" + xid + "] ") || line.contains(" [] the "))
            .toList();
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    lines.subList(Math.max(0, lines.size() - TRACE_LINES), lines.size()).forEach(out::println);
    if (!(failure instanceof InvariantViolation)) {
      failure.printStackTrace(out);
    }
    out.printf(
        "FAILED at seed %d: %s%nReplay it with: bin/simulate --seed %1$d --seeds 1 --trace%n",
        failed, failure.getMessage());
    return text.toString();
  }
}
