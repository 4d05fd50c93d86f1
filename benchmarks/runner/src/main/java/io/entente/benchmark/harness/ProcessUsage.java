package io.entente.benchmark.harness;

import static java.util.Objects.requireNonNullElse;

import io.entente.examples.processes.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * What Linux has counted of a process so far. What it does not count is NaN.
 *
 * @param loopNanos the part of its time that the thread of Entente's loop has had
 * @param writtenBytes what it has sent to disks, in whole pages, with its background work
 * @param flushes of every disk of the machine, whoever asked for them
 */
public record ProcessUsage(
    long cpuNanos,
    double loopNanos,
    double writtenBytes,
    double flushes,
    double residentMiB,
    double peakResidentMiB) {
  private static final int FLUSHES_COLUMN = 15;
  private static final long TICK_NANOS = 10_000_000;

  public static ProcessUsage of(ChildProcess process) throws IOException {
    Path proc = Path.of("/proc", Long.toString(process.handle().pid()));
    return new ProcessUsage(
        process.handle().info().totalCpuDuration().orElseThrow().toNanos(),
        loopNanos(proc),
        field(proc.resolve("io"), "write_bytes:"),
        diskFlushes(),
        field(proc.resolve("status"), "VmRSS:") / 1024,
        field(proc.resolve("status"), "VmHWM:") / 1024);
  }

  /**
   * A process with its children, those that have ended too. They share memory and pages of files,
   * so neither is counted.
   */
  public static ProcessUsage ofFamily(ProcessHandle parent) throws IOException {
    long ticks = 0;
    for (ProcessHandle each : Stream.concat(Stream.of(parent), parent.children()).toList()) {
      Path proc = Path.of("/proc", Long.toString(each.pid()));
      try {
        String stat = Files.readString(proc.resolve("stat"));
        // After the name come the state, ten more fields, and the times of it and its ended
        // children.
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        ticks += Arrays.stream(fields, 11, 15).mapToLong(Long::parseLong).sum();
      } catch (IOException e) {
        if (each.isAlive()) {
          throw e;
        }
      }
    }
    return new ProcessUsage(
        ticks * TICK_NANOS, Double.NaN, Double.NaN, diskFlushes(), Double.NaN, Double.NaN);
  }

  private static double loopNanos(Path proc) {
    for (File thread : requireNonNullElse(proc.resolve("task").toFile().listFiles(), new File[0])) {
      try {
        if (Files.readString(thread.toPath().resolve("comm")).startsWith("entente-loop")) {
          return Double.parseDouble(
              Files.readString(thread.toPath().resolve("schedstat")).split(" ", 2)[0]);
        }
      } catch (IOException e) {
        // The thread has ended.
      }
    }
    return Double.NaN;
  }

  private static double field(Path file, String name) throws IOException {
    if (!Files.isReadable(file)) {
      return Double.NaN;
    }
    return Files.readAllLines(file).stream()
        .filter(line -> line.startsWith(name))
        .mapToDouble(line -> Double.parseDouble(line.replaceAll("\\D", "")))
        .findAny()
        .orElse(Double.NaN);
  }

  /** A disk with no write cache gets none, which must not pass for a system that never syncs. */
  private static double diskFlushes() throws IOException {
    long flushes = 0;
    for (File disk : requireNonNullElse(new File("/sys/block").listFiles(), new File[0])) {
      String[] columns = Files.readString(disk.toPath().resolve("stat")).strip().split(" +", -1);
      flushes += columns.length > FLUSHES_COLUMN ? Long.parseLong(columns[FLUSHES_COLUMN]) : 0;
    }
    return flushes == 0 ? Double.NaN : (double) flushes;
  }
}
