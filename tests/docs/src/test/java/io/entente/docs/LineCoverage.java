package io.entente.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.data.SessionInfoStore;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.LoggerRuntime;
import org.jacoco.core.runtime.RuntimeData;

/** Instruments the class files in a folder, and then tells which of their lines have not run. */
final class LineCoverage implements AutoCloseable {
  private final LoggerRuntime runtime = new LoggerRuntime();
  private final RuntimeData data = new RuntimeData();
  private final List<byte[]> originals = new ArrayList<>();

  LineCoverage(Path classes) throws Exception {
    Instrumenter instrumenter = new Instrumenter(runtime);
    try (Stream<Path> files = Files.walk(classes)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        byte[] original = Files.readAllBytes(file);
        originals.add(original);
        Files.write(file, instrumenter.instrument(original, file.toString()));
      }
    }
    runtime.startup(data);
  }

  /** The lines of a package's only source file that have code, none of which has run. */
  List<Integer> missed(String packageName) throws IOException {
    ExecutionDataStore executions = new ExecutionDataStore();
    data.collect(executions, new SessionInfoStore(), false);
    CoverageBuilder coverage = new CoverageBuilder();
    Analyzer analyzer = new Analyzer(executions, coverage);
    for (byte[] original : originals) {
      analyzer.analyzeClass(original, packageName);
    }
    Map<Integer, Boolean> hasRun = new TreeMap<>();
    for (IClassCoverage type : coverage.getClasses()) {
      for (int line = type.getFirstLine(); line <= type.getLastLine(); line++) {
        int status = type.getLine(line).getStatus();
        if (type.getPackageName().equals(packageName) && status != ICounter.EMPTY) {
          hasRun.merge(line, status != ICounter.NOT_COVERED, Boolean::logicalOr);
        }
      }
    }
    return hasRun.keySet().stream().filter(line -> !hasRun.get(line)).toList();
  }

  @Override
  public void close() {
    runtime.shutdown();
  }
}
