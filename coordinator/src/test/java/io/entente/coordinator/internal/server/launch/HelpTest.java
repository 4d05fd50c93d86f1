package io.entente.coordinator.internal.server.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the command says about itself. */
class HelpTest {
  @Test
  void everyCommandFlagAndArgumentIsDescribed() {
    Commands.all()
        .forEach(
            (name, command) -> {
              assertThat(command.usageMessage().description()).as(name).isNotEmpty();
              assertThat(command.args())
                  .allSatisfy(
                      each -> assertThat(each.description()).as("%s: %s", name, each).isNotEmpty());
            });
  }

  @Test
  void helpGivesACommandsOwnFlagsBeforeTheSharedOnes() {
    assertThat(
            Commands.run("tx", "resolve", "--help")
                .lines()
                .map(line -> line.strip().split("[= ]", 2)[0]))
        .containsSubsequence(
            "[XID]", "[BRANCH]", "--outcome", "--note", "--json", "--server", "-h,");
  }

  @Test
  void theVersionIsTheManifests(@TempDir Path folder) throws IOException, InterruptedException {
    assertThat(Commands.run("--version").strip()).isEqualTo("entente (development build)");

    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.IMPLEMENTATION_VERSION, "9.8.7");
    Path jar = folder.resolve("main.jar");
    String main = Main.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      out.putNextEntry(new JarEntry(main));
      Files.copy(Path.of("target/classes", main), out);
    }
    assertThat(
            Commands.execute(
                Commands.jdk("java"),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                jar + File.pathSeparator + System.getProperty("java.class.path"),
                Main.class.getName(),
                "--version"))
        .endsWith("entente 9.8.7");
  }

  @ParameterizedTest
  @CsvSource({
    "entente partic,participants",
    "entente tx res,resolve restore",
    "entente tx list --stu,--stuck",
    "entente serve --http,--http-port",
    "entente serve --config ent,entente.bash",
    "entente tx submit ent,entente.bash"
  })
  void bashCompletesCommandsAndFlags(String typed, String offered, @TempDir Path folder)
      throws IOException, InterruptedException {
    Path script = Files.writeString(folder.resolve("entente.bash"), Commands.run("completion"));
    String pressTab =
        """
        source "$0" || exit
        cd "${0%/*}"
        compopt() { :; } # It works only under a real Tab.
        COMP_LINE=$1 COMP_WORDS=($1)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        [[ $(complete -p entente) =~ -F\\ ([^ ]+) ]] || exit
        "${BASH_REMATCH[1]}"
        echo "${COMPREPLY[@]}"
        """;
    assertThat(Commands.execute("bash", "-c", pressTab, script.toString(), typed))
        .isEqualTo(offered);
  }
}
