package io.entente.simulation;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Simulated time, and the one source of chance. Everything in a run is a task on its queue. */
final class SimulatedWorld {
  final SplittableRandom random;
  final Map<RareEvent, Long> counts = new EnumMap<>(RareEvent.class);

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(Comparator.comparingLong(Task::at).thenComparingLong(Task::order));
  private final Map<RareEvent, Double> rates = new EnumMap<>(RareEvent.class);
  private final @Nullable List<String> trace;
  private long now;
  private long order;
  private boolean calm;

  private record Task(long at, long order, Runnable work) {}

  /** Each seed has its own mix, with some faults off, since a common one can hide a rarer one. */
  SimulatedWorld(long seed, @Nullable List<String> trace) {
    random = new SplittableRandom(seed);
    this.trace = trace;
    for (RareEvent fault : RareEvent.values()) {
      rates.put(fault, random.nextInt(4) == 0 ? 0 : random.nextDouble(3));
    }
  }

  long now() {
    return now;
  }

  void after(long millis, Runnable work) {
    tasks.add(new Task(now + millis, order++, work));
  }

  /** Runs the work again and again, at random pauses of up to this long. */
  void every(int millis, Runnable work) {
    after(
        1 + random.nextInt(millis),
        () -> {
          work.run();
          every(millis, work);
        });
  }

  void runFor(long millis) {
    long end = now + millis;
    while (!tasks.isEmpty() && tasks.element().at <= end) {
      Task task = tasks.remove();
      now = task.at;
      task.work.run();
    }
    now = end;
  }

  /** Ends all faults. */
  void calmDown() {
    calm = true;
  }

  boolean isCalm() {
    return calm;
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  /** Whether a fault strikes now, which it does with about this probability. */
  boolean strikes(RareEvent fault, double probability) {
    boolean struck = !calm && chance(probability * rates.getOrDefault(fault, 0.0));
    if (struck) {
      count(fault);
    }
    return struck;
  }

  void count(RareEvent what) {
    counts.merge(what, 1L, Long::sum);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Carries a message, and returns false if it is lost. Its delays reorder it among others. */
  boolean carry(Runnable delivery) {
    if (strikes(RareEvent.MESSAGE_LOST, 0.005)) {
      return false;
    }
    do {
      after(
          strikes(RareEvent.MESSAGE_DELAYED, 0.02)
              ? random.nextInt(1 << random.nextInt(5, 14))
              : random.nextInt(4),
          delivery);
    } while (strikes(RareEvent.MESSAGE_DUPLICATED, 0.02));
    return true;
  }

  /** Adds a line to the trace, if one is being kept. An empty xid concerns everyone. */
  void note(String xid, Supplier<String> what) {
    if (trace != null) {
      trace.add(String.format(Locale.ROOT, "%8.3f [%s] %s", (double) now / 1000, xid, what.get()));
    }
  }
}
