package io.entente.chaos.usage;

import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What one node uses at one time. Sizes are in MiB. Measuring it needs Linux. */
public record NodeUsage(double resident, double liveHeap, double openFiles, double disk) {
  private static final double MIB = 1 << 20;

  public static NodeUsage of(CoordinatorProcess node) throws IOException {
    String pid = Long.toString(node.child().handle().pid());
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    // The histogram follows a full collection, so it counts only what is live.
    String histogram =
        ChildProcess.run(jcmd, "-J-XX:TieredStopAtLevel=1", pid, "GC.class_histogram");
    try (Stream<Path> files = Files.list(Path.of("/proc", pid, "fd"))) {
      return new NodeUsage(
          number("VmRSS:\\s+(\\d+) kB", Files.readString(Path.of("/proc", pid, "status")))
              * 1024
              / MIB,
          number("(?m)^Total\\s+\\d+\\s+(\\d+)", histogram) / MIB,
          (double) files.count(),
          size(node.data()) / MIB);
    }
  }

  private static double number(String pattern, String text) throws IOException {
    Matcher found = Pattern.compile(pattern).matcher(text);
    if (!found.find()) {
      throw new IOException("found no " + pattern + " in: " + text);
    }
    return Double.parseDouble(found.group(1));
  }

  /** A file that a snapshot shares with the store counts once. */
  private static double size(Path folder) throws IOException {
    Map<Object, Long> sizes = new HashMap<>();
    Files.walkFileTree(
        folder,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            sizes.put(attributes.fileKey(), attributes.size());
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path deletedMeanwhile, IOException e) {
            return FileVisitResult.CONTINUE;
          }
        });
    return sizes.values().stream().mapToDouble(Long::doubleValue).sum();
  }
}
