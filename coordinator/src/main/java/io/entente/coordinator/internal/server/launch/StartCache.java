package io.entente.coordinator.internal.server.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.storage.journal.DataDirectory;
import io.entente.coordinator.internal.storage.journal.RocksLibrary;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Fills a folder with what makes later starts quick: the JVM's class-data archives for the server
 * and for the commands, and RocksDB's library. The launcher runs it in that folder, whose name is a
 * checksum of the installation's place, a hyphen, and a checksum of its files.
 */
final class StartCache {
  /** The JVM's options. It is written last, and the launcher uses no folder without it. */
  private static final String OPTIONS = "options";

  /** Links to the libraries and to the JVM. The folder is of no use once either has gone. */
  private static final String SOURCE = "source";

  private static final String JVM = "jvm";

  /** Each is used if this JVM takes it without a word. */
  private static final List<String> WHERE_KNOWN =
      List.of(
          // An archive that does not suit the user's options is passed over in silence.
          "-Xlog:cds*=off",
          "-Xlog:cds*=off:stderr",
          "-Xlog:aot*=off",
          "-Xlog:aot*=off:stderr",
          // The C library would keep what the compilers and RocksDB have freed.
          "-XX:TrimNativeHeapInterval=3000");

  private final Path folder = Path.of("").toAbsolutePath();
  private final Path work = folder.resolve("work");
  private final String classPath = System.getProperty("java.class.path");

  private StartCache() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    StartCache cache = new StartCache();
    try (FileChannel lock = FileChannel.open(cache.folder.resolveSibling("lock"), CREATE, WRITE)) {
      lock.lock();
      if (!Files.exists(cache.folder.resolve(OPTIONS))) {
        removeOutdated(cache.folder);
        cache.fill();
      }
    }
  }

  /**
   * Removes the folders of this installation's earlier files, and of installations and JVMs that
   * are gone.
   */
  static void removeOutdated(Path folder) throws IOException {
    String place = folder.getFileName().toString().replaceFirst("-.*", "-");
    try (Stream<Path> all = Files.list(folder.getParent())) {
      for (Path other : all.filter(each -> !each.equals(folder)).toList()) {
        if (other.getFileName().toString().startsWith(place)
            || isBroken(other.resolve(SOURCE))
            || isBroken(other.resolve(JVM))) {
          DataDirectory.delete(other);
        }
      }
    }
  }

  private static boolean isBroken(Path link) {
    return Files.isSymbolicLink(link) && !Files.exists(link);
  }

  private void link(String name, Path target) throws IOException {
    Files.deleteIfExists(folder.resolve(name));
    Files.createSymbolicLink(folder.resolve(name), target);
  }

  private void fill() throws IOException, InterruptedException {
    link(SOURCE, requireNonNull(Path.of(classPath.split(File.pathSeparator, 2)[0]).getParent()));
    link(JVM, Path.of(System.getProperty("java.home"), "bin", "java"));
    DataDirectory.delete(work);
    Files.createDirectory(work);
    try {
      rehearse();
      Path made = Files.createDirectory(work.resolve("made"));
      for (String name : List.of("server", "command")) {
        run(
            java(
                "-Xshare:dump",
                "-XX:SharedClassListFile=" + name + ".classes",
                "-XX:SharedArchiveFile=made/" + name + ".jsa"),
            Map.of());
      }
      RocksLibrary.unpack(made);
      Files.write(
          made.resolve(OPTIONS), options(), Charset.forName(System.getProperty("native.encoding")));
      publish(made);
    } finally {
      DataDirectory.delete(work);
    }
  }

  /** The server has a token, so that no other user of the machine can reach it. */
  private void rehearse() throws IOException, InterruptedException {
    StringWriter token = new StringWriter();
    Main.run(
        new String[] {"token", "create", "rehearsal", "--role=viewer"},
        Map.of("ENTENTE_TOKENS", work.resolve(Rehearsal.TOKENS).toString()),
        new Terminal(new PrintWriter(token), new PrintWriter(System.err, true, UTF_8), false));
    List<String> both = java("-XX:DumpLoadedClassList=server.classes", Rehearsal.class.getName());
    both.addAll(java("-XX:DumpLoadedClassList=command.classes", Main.class.getName()));
    run(both, Map.of("ENTENTE_TOKEN", token.toString().strip()));
  }

  /** An archive holds only for one order of the jars, and a wildcard's order can change. */
  private List<String> options() throws IOException, InterruptedException {
    List<String> options =
        new ArrayList<>(List.of("-cp", classPath, "-D" + RocksLibrary.FOLDER + "=" + folder));
    for (String option : WHERE_KNOWN) {
      Process probe =
          new ProcessBuilder(java(option, "--version")).redirectErrorStream(true).start();
      boolean quiet =
          probe.inputReader().lines().noneMatch(line -> line.matches("(?i).*warning.*"));
      if (probe.waitFor() == 0 && quiet) {
        options.add(option);
      }
    }
    return options.stream()
        .map(each -> '"' + each.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
        .toList();
  }

  /** A JVM may crash on an archive that a power cut has left short, so they are synced first. */
  private void publish(Path made) throws IOException {
    try (Stream<Path> files = Files.list(made)) {
      for (Path file :
          files.sorted(Comparator.comparing(each -> each.endsWith(OPTIONS))).toList()) {
        try (FileChannel channel = FileChannel.open(file)) {
          channel.force(true);
        }
        Files.move(file, folder.resolve(file.getFileName()), ATOMIC_MOVE);
      }
    }
  }

  /** This JVM with its own options, since a newer one uses an archive only with the same. */
  private List<String> java(String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", classPath));
    command.addAll(List.of(arguments));
    return command;
  }

  private void run(List<String> command, Map<String, String> variables)
      throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(work.toFile()).inheritIO();
    builder.environment().keySet().removeIf(name -> name.startsWith("ENTENTE_"));
    builder.environment().putAll(variables);
    Process process = builder.start();
    if (!process.waitFor(10, MINUTES) || process.exitValue() != 0) {
      process.destroyForcibly();
      throw new IOException("failed: " + String.join(" ", command));
    }
  }
}
