package io.entente.benchmark.harness;

/** What a scenario has measured. Its components are the JSON that scripts read. */
public interface BenchmarkResult {
  void print();
}
