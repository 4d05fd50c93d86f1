package io.entente.benchmark.sweep;

/**
 * One feature through one interface.
 *
 * @param smallest the first size; the others are ten and a hundred times larger
 * @param isStored whether the size is that of what is stored, so that the work stays the same
 */
record Case(
    String name, int smallest, String unit, boolean isStored, Baseline baseline, Sized sized) {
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
    return new Case(name, smallest, unit, false, baseline, sized);
  }

  /** A case that does the same work, however much is stored. Its sizes come in rising order. */
  static Case stored(String name, int smallest, String unit, Baseline baseline, Sized sized) {
    return new Case(name, smallest, unit, true, baseline, sized);
  }
}
