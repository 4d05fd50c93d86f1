package io.entente.coordinator.internal.server.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.api.cli.SettingsFile;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.settings.SettingValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive's entente.yaml. The settings are only read, so nothing is bound or dialled. */
class ExampleSettingsTest {
  private static final Path EXAMPLE = Path.of("src/dist/config/entente.yaml");

  private static ServerSettings load(Path file) {
    SettingValues values = new SettingValues();
    SettingsFile.read(file, values);
    return ServerSettings.of(values);
  }

  @Test
  void asShippedItChangesNoDefault() {
    assertThat(load(EXAMPLE)).isEqualTo(ServerSettings.of(new SettingValues()));
  }

  private static void makeCertificate(Path folder) throws Exception {
    Path store = folder.resolve("keys.p12");
    Commands.execute(
        Commands.jdk("keytool"),
        "-genkeypair",
        "-keyalg",
        "EC",
        "-dname",
        "CN=a",
        "-keystore",
        store.toString(),
        "-storepass",
        "secret");
    char[] password = "secret".toCharArray();
    KeyStore keys = KeyStore.getInstance(store.toFile(), password);
    pem(folder.resolve("server.crt"), "CERTIFICATE", keys.getCertificate("mykey").getEncoded());
    pem(folder.resolve("server.key"), "PRIVATE KEY", keys.getKey("mykey", password).getEncoded());
    Files.copy(folder.resolve("server.crt"), folder.resolve("cluster-ca.crt"));
    Files.copy(folder.resolve("server.crt"), folder.resolve("node.crt"));
    Files.copy(folder.resolve("server.key"), folder.resolve("node.key"));
  }

  private static void pem(Path file, String label, byte[] bytes) throws IOException {
    String body = Base64.getMimeEncoder().encodeToString(bytes);
    Files.write(
        file, List.of("-----BEGIN " + label + "-----", body, "-----END " + label + "-----"));
  }

  @Test
  void itLoadsWithEverySettingTurnedOn(@TempDir Path folder) throws Exception {
    makeCertificate(folder);
    String text =
        Files.readString(EXAMPLE)
            .replaceAll("(?m)^#(?=[a-z]|  - )", "")
            .replace("/etc/entente", folder.toString());

    ServerSettings settings = load(Files.writeString(folder.resolve("entente.yaml"), text));

    assertThat(settings.data()).hasToString("/var/lib/entente");
    assertThat(settings.network().tokens()).isEqualTo(folder.resolve("tokens.json"));
    assertThat(settings.network().tls()).isNotNull();
    assertThat(settings.network().allowedUrls()).hasSize(2);
    assertThat(settings.cluster().raft().nodes()).containsOnlyKeys("a", "b", "c");
    assertThat(settings.monitoring().jsonLog()).isTrue();
  }
}
