package io.entente.examples.benchmark;

import io.entente.examples.processes.Child;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What Linux has counted of a process so far.
 *
 * @param writtenBytes what it has sent to disks, in whole pages, with its background work
 * @param flushes of every disk of the machine, whoever asked for them
 */
record Usage(
    long cpuNanos, long writtenBytes, long flushes, double residentMiB, double peakResidentMiB) {
  private static final int FLUSHES_COLUMN = 15;

  static Usage of(Child process) throws IOException {
    Path proc = Path.of("/proc", Long.toString(process.handle().pid()));
    return new Usage(
        process.handle().info().totalCpuDuration().orElseThrow().toNanos(),
        field(proc.resolve("io"), "write_bytes:"),
        diskFlushes(),
        (double) field(proc.resolve("status"), "VmRSS:") / 1024,
        (double) field(proc.resolve("status"), "VmHWM:") / 1024);
  }

  private static long field(Path file, String name) throws IOException {
    return Files.readAllLines(file).stream()
        .filter(line -> line.startsWith(name))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .findAny()
        .orElseThrow();
  }

  private static long diskFlushes() throws IOException {
    long flushes = 0;
    try (DirectoryStream<Path> disks = Files.newDirectoryStream(Path.of("/sys/block"))) {
      for (Path disk : disks) {
        flushes +=
            Long.parseLong(
                Files.readString(disk.resolve("stat")).strip().split(" +", -1)[FLUSHES_COLUMN]);
      }
    }
    return flushes;
  }
}
