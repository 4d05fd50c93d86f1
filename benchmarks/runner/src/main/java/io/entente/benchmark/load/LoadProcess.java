package io.entente.benchmark.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.function.LongSupplier;

/**
 * A process that both calls and serves. It takes a line of callers, seconds and a rate (0 for flat
 * out), runs that load, and answers with a line of {@link Measurement}.
 */
public final class LoadProcess {
  public static final String READY = "ready";

  /** What a stretch of load did, and the Confirms that had run when its last caller returned. */
  public record Measurement(
      long transactions, long confirms, double seconds, double p50Ms, double p99Ms, double p999Ms) {
    public static Measurement parse(String line) {
      double[] each = Arrays.stream(line.split(" ")).mapToDouble(Double::parseDouble).toArray();
      return new Measurement((long) each[0], (long) each[1], each[2], each[3], each[4], each[5]);
    }

    String line() {
      return transactions
          + " "
          + confirms
          + " "
          + seconds
          + " "
          + p50Ms
          + " "
          + p99Ms
          + " "
          + p999Ms;
    }
  }

  private LoadProcess() {}

  /** Runs loads until the input ends. */
  public static void serve(LoadGenerator.Caller caller, LongSupplier confirms)
      throws IOException, InterruptedException {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.out.println(READY);
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      int[] parameters = Arrays.stream(line.split(" ")).mapToInt(Integer::parseInt).toArray();
      long before = confirms.getAsLong();
      LoadGenerator.Result load =
          LoadGenerator.at(() -> caller, parameters[0], parameters[1], parameters[2]);
      System.out.println(
          new Measurement(
                  load.count(),
                  confirms.getAsLong() - before,
                  load.seconds(),
                  load.percentileMs(50),
                  load.percentileMs(99),
                  load.percentileMs(99.9))
              .line());
    }
  }
}
