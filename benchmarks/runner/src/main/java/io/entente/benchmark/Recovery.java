package io.entente.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;

/**
 * The median time from a restart after kill -9 until ready, with open transactions and with a tenth
 * as many.
 */
record Recovery(
    int open,
    double readyMsWithNone,
    double readyMsWithTenth,
    double readyMs,
    double ratio,
    double ratioLessStartUp)
    implements Figures {
  private static final int KILLS = 3;

  static Recovery measure(Path folder, int open) throws IOException {
    double none = readyMs(folder.resolve("none"), 0);
    double tenth = readyMs(folder.resolve("tenth"), open / 10);
    double all = readyMs(folder.resolve("all"), open);
    return new Recovery(open, none, tenth, all, all / tenth, (all - none) / (tenth - none));
  }

  private static double readyMs(Path folder, int open) throws IOException {
    try (Rig rig = new Rig(folder, Map.of())) {
      DeadParticipant.strand(rig, open);
      double[] times = new double[KILLS];
      for (int i = 0; i < KILLS; i++) {
        rig.coordinator.child().kill();
        times[i] = rig.restart();
        rig.expectOpen(open);
      }
      return Rounds.median(DoubleStream.of(times));
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "ready in %.0f ms with none open, %.0f with %d and %.0f with %d; ratio %.1f, or %.1f less the start-up%n",
        readyMsWithNone,
        readyMsWithTenth,
        open / 10,
        readyMs,
        open,
        ratio,
        ratioLessStartUp);
  }
}
