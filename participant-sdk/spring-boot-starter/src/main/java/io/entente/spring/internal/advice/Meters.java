package io.entente.spring.internal.advice;

/** Where timings go. Micrometer need not be on the class path. */
public interface Meters {
  /** Records one run. The tags are names and values by turns, and their values are bounded. */
  void record(String timer, long nanos, String... tags);
}
