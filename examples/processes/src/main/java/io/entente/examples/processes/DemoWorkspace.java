package io.entente.examples.processes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A demo's new folder in the checkout, which keeps its coordinator's data and its logs. */
public final class DemoWorkspace {
  /** The quick compiler alone, since these servers share the machine and do not live long. */
  private static final Map<String, String> QUICK =
      Map.of("ENTENTE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");

  private final Path home = Path.of(System.getProperty("entente.home", "."));
  private final Path folder;

  public DemoWorkspace(String name) throws IOException {
    folder =
        Files.createTempDirectory(Files.createDirectories(home.resolve("target/demo")), name + "-")
            .toAbsolutePath();
  }

  public Path folder() {
    return folder;
  }

  /** Where the coordinator will keep its data. */
  public Path data() {
    return folder.resolve(CoordinatorProcess.DATA);
  }

  /** Where a node of the cluster will keep its data. */
  public Path data(String node) {
    return folder.resolve(node).resolve(CoordinatorProcess.DATA);
  }

  public CoordinatorProcess coordinator() throws IOException {
    return new CoordinatorProcess(List.of(home.resolve("bin/entente").toString()), QUICK, folder);
  }

  public ClusterProcesses cluster(
      Map<String, String> settings, @Nullable PartitionProxy partitionProxy) throws IOException {
    Map<String, String> environment = new HashMap<>(QUICK);
    environment.putAll(settings);
    return new ClusterProcesses(
        List.of(home.resolve("bin/entente").toString()), environment, folder, partitionProxy);
  }

  /** Prints commands to try on the data that the demo leaves. */
  public void suggest(String... commands) {
    suggest(data(), commands);
  }

  public void suggest(Path data, String... commands) {
    System.out.println("\nThe log is still there. Try:");
    for (String command : commands) {
      System.out.println(
          "   "
              + forShell(home.resolve("bin/entente"))
              + " "
              + command
              + " --data "
              + forShell(data));
    }
  }

  private static String forShell(Path path) {
    Path here = Path.of("").toAbsolutePath();
    Path absolute = path.toAbsolutePath().normalize();
    String text = (absolute.startsWith(here) ? here.relativize(absolute) : absolute).toString();
    return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
