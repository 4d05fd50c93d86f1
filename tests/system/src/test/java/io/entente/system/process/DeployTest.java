package io.entente.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.entente.coordinator.internal.settings.Setting;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeployTest {
  private static final Path DEPLOY = Path.of("../..", "deploy");

  @Test
  void theImageShortensTheCacheThatGrpcReads() throws Exception {
    Field property =
        Class.forName("org.apache.ratis.thirdparty.io.grpc.internal.DnsNameResolver")
            .getDeclaredField("NETWORKADDRESS_CACHE_TTL_PROPERTY");
    property.setAccessible(true);
    assertThat(DEPLOY.resolve("Dockerfile")).content().contains("-D" + property.get(null) + "=1 ");
  }

  @Test
  void onKubernetesTokensGoOverTlsAndSoDoTheProbes() throws Exception {
    List<JsonNode> documents =
        new YAMLMapper()
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(DEPLOY.resolve("kubernetes.yaml").toFile())
            .readAll();
    JsonNode container = documents.get(documents.size() - 1).at("/spec/template/spec/containers/0");
    assertThat(container.get("env").findValuesAsText("name"))
        .contains(
            Setting.TOKENS.variable(), Setting.TLS_CERT.variable(), Setting.TLS_KEY.variable());
    assertThat(container.findValues("httpGet"))
        .map(probe -> probe.path("scheme").asText())
        .containsExactly("HTTPS", "HTTPS", "HTTPS");
  }
}
