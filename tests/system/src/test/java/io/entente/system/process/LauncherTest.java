package io.entente.system.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.entente.examples.processes.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * When the launcher makes and uses a start cache, with a script in place of the JVM. {@code
 * bin/test-install} tries the cache itself on each real one.
 */
@EnabledOnOs(OS.LINUX)
class LauncherTest {
  private static final Path LAUNCHER = Path.of("../../coordinator/src/dist/bin/entente");
  private static final Map<String, String> AWAIT = Map.of("entente_await_cache", "1");

  @TempDir Path home;

  @BeforeEach
  void install() throws IOException {
    write("lib/one.jar", "");
    write("jvm/lib/modules", "");
    write(
        "jvm/bin/java",
        """
        #!/bin/sh
        case $* in
          *StartCache) [ -z "$FILLS" ] || echo filling >"$FILLS"; [ -n "$FILLS" ] || : >options ;;
          *) echo "$@" ;;
        esac
        """);
    permit("jvm/bin/java", "rwx------");
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(home.resolve(file).getParent());
    Files.writeString(home.resolve(file), text);
  }

  private void permit(String file, String permissions) throws IOException {
    Files.setPosixFilePermissions(home.resolve(file), PosixFilePermissions.fromString(permissions));
  }

  /** Its output has a second descriptor, which stands for a pipe or a lock of its caller's. */
  private Process launch(String command, Map<String, String> variables) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", "exec sh \"$@\" 3>&1", "sh", LAUNCHER.toString(), command);
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().putAll(variables);
    builder.environment().put("HOME", home.toString());
    builder.environment().put("JAVA_HOME", home.resolve("jvm").toString());
    builder.environment().put("entente_lib", home.resolve("lib").toString());
    builder.environment().putIfAbsent("FILLS", "");
    return builder.redirectErrorStream(true).start();
  }

  /** The JVM's arguments, which must be all that is printed. */
  private static String arguments(Process launcher) throws IOException {
    String output = new String(launcher.getInputStream().readAllBytes(), UTF_8);
    assertThat(output).hasLineCount(1).contains("launch.Main");
    return output;
  }

  private String run(Map<String, String> variables) throws IOException {
    return arguments(launch("tx", variables));
  }

  @Test
  void theServerAndTheCommandsEachHaveAnArchiveThatOnlyTheirUserCanReach() throws IOException {
    assertThat(run(AWAIT)).contains("command.jsa");
    assertThat(arguments(launch("serve", Map.of()))).contains("server.jsa");
    assertThat(Files.getPosixFilePermissions(home.resolve(".cache/entente-start")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lib/one.jar", "lib/two.jar", "jvm/lib/modules"})
  void otherFilesGetAnotherCache(String file) throws IOException {
    String before = run(AWAIT);
    assertThat(run(AWAIT)).isEqualTo(before);
    write(file, "changed");
    assertThat(run(AWAIT)).contains("command.jsa").isNotEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {".cache", ".cache/entente-start"})
  void aFolderThatOthersCanWriteIsNotUsed(String folder) throws IOException {
    run(AWAIT);
    for (String permissions : List.of("rwxrwx---", "rwx---rwx")) {
      permit(folder, permissions);
      assertThat(run(AWAIT)).doesNotContain(".cache");
    }
  }

  @Test
  void aFolderThatOthersCanReplaceIsNotUsed() throws IOException {
    write("shared/mine/cache/other", "");
    permit("shared/mine/cache", "rwx------");
    permit("shared/mine", "rwx------");
    permit("shared", "rwx------");
    Path link = Files.createSymbolicLink(home.resolve("link"), Path.of("shared/mine/cache"));
    Map<String, String> linked =
        Map.of("entente_await_cache", "1", "XDG_CACHE_HOME", link.toString());
    assertThat(run(linked)).contains("shared/mine/cache/entente-start");

    permit("shared", "rwxrwxrwx");
    assertThat(run(linked)).doesNotContain("entente-start");
    ChildProcess.run("chmod", "+t", home.resolve("shared").toString());
    assertThat(run(linked)).contains("entente-start");
  }

  @Test
  void anotherUsersHomeIsNeitherWrittenNorRead() throws IOException {
    assumeTrue(System.getProperty("user.name").equals("root"), "only root can give a folder away");
    ChildProcess.run("chown", "nobody", home.toString());
    assertThat(run(AWAIT)).doesNotContain(".cache");
    assertThat(home.resolve(".cache")).doesNotExist();

    ChildProcess.run("chown", "root", home.toString());
    assertThat(run(AWAIT)).contains(".cache");
    ChildProcess.run("chown", "nobody", home.toString());
    assertThat(run(AWAIT)).doesNotContain(".cache");
    ChildProcess.run("chown", "root", home.toString());
    ChildProcess.run("chown", "nobody", home.resolve(".cache").toString());
    assertThat(run(AWAIT)).doesNotContain(".cache");
  }

  @Test
  void theUsersOwnChoiceOfSharingHolds() throws IOException {
    run(AWAIT);
    assertThat(run(Map.of("ENTENTE_JAVA_OPTS", "-Xshare:auto"))).doesNotContain(".cache");
  }

  @Test
  void commandsThatStartAtOnceDoNotWaitForTheCache() throws IOException {
    Path fills = home.resolve("fills");
    ChildProcess.run("mkfifo", fills.toString()); // Filling cannot end until it is read.
    List<Process> launchers = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      launchers.add(launch("tx", Map.of("FILLS", fills.toString())));
    }
    for (Process launcher : launchers) {
      assertThat(arguments(launcher)).doesNotContain(".cache");
    }
    assertThat(ChildProcess.run("timeout", "60", "cat", fills.toString())).isEqualTo("filling\n");
  }

  @Test
  void aShareOfTheMemoryKeepsTheSmallHeapAndACollectorOrASizeDoesNot() throws IOException {
    run(AWAIT);
    assertThat(arguments(launch("serve", Map.of("JDK_JAVA_OPTIONS", "-XX:MaxRAMPercentage=50"))))
        .contains("UseSerialGC");
    for (String choice : List.of("-XX:+UseG1GC", "-Xmx256m")) {
      assertThat(arguments(launch("serve", Map.of("ENTENTE_JAVA_OPTS", choice))))
          .doesNotContain("UseSerialGC", "entente.heap.grows");
    }
  }
}
