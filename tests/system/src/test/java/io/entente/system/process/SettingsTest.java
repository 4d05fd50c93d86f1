package io.entente.system.process;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.rigs.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each run ends at a setting that is wrong, so no server starts. */
class SettingsTest {
  @TempDir Path folder;

  private String refusal(Map<String, String> environment, String... flags) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "serve",
                "--data",
                folder.resolve("data").toString(),
                "--port",
                "0",
                "--http-port",
                "0"));
    arguments.addAll(List.of(flags));
    String error = CommandRun.run(environment, arguments.toArray(String[]::new)).error(2);
    assertThat(folder.resolve("data")).doesNotExist();
    return error;
  }

  private String file(String text) throws IOException {
    return Files.writeString(folder.resolve("entente.yaml"), text).toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--timeout|10|--timeout: \"10\" is not a duration",
        "--max-open|0|not a whole number from 1",
        "--max-payload|big|not a size",
        "--max-payload|8MiB|below max-request",
        "--retry-max|1ms|below retry-initial",
        "--retry-jitter|2|not a number from 0 to 1",
        "--bind|0.0.0.0|needs --tokens",
        "--tokens|~/tokens.json|only a shell expands ~",
        "--prot|1|Unknown option"
      })
  void aBadFlagIsNamed(String flag, String value, String cause) {
    assertThat(refusal(Map.of(), flag, value)).contains(cause);
  }

  @Test
  void aFlagBeatsAVariableWhichBeatsTheFile() throws IOException {
    String config = file("timeout: file\n");
    Map<String, String> environment = Map.of("ENTENTE_TIMEOUT", "variable");
    assertThat(refusal(environment, "--config", config, "--timeout", "flag"))
        .contains("--timeout: \"flag\"");
    assertThat(refusal(environment, "--config", config)).contains("ENTENTE_TIMEOUT: \"variable\"");
    assertThat(refusal(Map.of("ENTENTE_CONFIG", config))).contains("line 1: timeout: \"file\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "retry-initial: 20s",
        "\ufeffretry-initial: 20s\r\n",
        "---\n# mine\n\nretry-initial:   \"20s\"  # slow\n...\n",
        "  retry-initial: '20S'\n  timeout:\n"
      })
  void aFileAsPeopleSaveItReadsLikeACleanOne(String text) throws IOException {
    assertThat(refusal(Map.of(), "--config", file(text)))
        .endsWith("it is below retry-initial, which is 20s");
  }

  @Test
  void aBadFileIsRefusedWithItsLine() throws IOException {
    assertThat(refusal(Map.of(), "--config", file("timeout: 1s\ntimout: 2s\n")))
        .contains("line 2: unknown setting \"timout\"");
    assertThat(refusal(Map.of(), "--config", file("call_timeout: 1s\n")))
        .endsWith("; write call-timeout");
    assertThat(refusal(Map.of(), "--config", file("timeout: 1s\ntimeout: 2s\n")))
        .contains("Duplicate", "timeout");
    assertThat(refusal(Map.of(), "--config", file("timeout: [1s]\n")))
        .contains("line 1: timeout takes one plain value");
    assertThat(refusal(Map.of(), "--config", file("timeout=1s\n")))
        .contains("line 1: expected lines like");
    assertThat(refusal(Map.of(), "--config", file("timeout:1s\n")))
        .contains("space after the colon");
    Path wide = Files.writeString(folder.resolve("wide.yaml"), "timeout: 1s\n", UTF_16);
    assertThat(refusal(Map.of(), "--config", wide.toString()))
        .endsWith("wide.yaml: it is not UTF-8 text; save it as that");
    assertThat(refusal(Map.of(), "--config", folder.resolve("none.yaml").toString()))
        .contains("cannot read", "none.yaml");
  }
}
