package io.entente.benchmark.sweep;

/**
 * One feature through one interface.
 *
 * @param smallest the first size; the others are ten and a hundred times larger
 */
record Case(String name, int smallest, String unit, Kind kind, Baseline baseline, Sized sized) {
  enum Kind {
    GROWING,
    STORED,
    COMMAND
  }

  /** What is timed. It throws if its result is wrong. */
  interface Operation {
    void run() throws Exception;
  }

  /** Makes the operation of a size. That is not timed. */
  interface Sized {
    Operation at(int size) throws Exception;
  }

  /** The same work by plain means. */
  record Baseline(String name, Sized sized) {}

  /** A case whose work grows with its size. */
  static Case growing(String name, int smallest, String unit, Baseline baseline, Sized sized) {
    return new Case(name, smallest, unit, Kind.GROWING, baseline, sized);
  }

  /** A case that does the same work, however much is stored. Its sizes come in rising order. */
  static Case stored(String name, int smallest, String unit, Baseline baseline, Sized sized) {
    return new Case(name, smallest, unit, Kind.STORED, baseline, sized);
  }

  /** A growing case that starts a process each time, and so gains nothing from a warm-up. */
  static Case command(String name, int smallest, String unit, Baseline baseline, Sized sized) {
    return new Case(name, smallest, unit, Kind.COMMAND, baseline, sized);
  }

  boolean isStored() {
    return kind == Kind.STORED;
  }
}
