package io.entente.system.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.sdk.Config;
import io.entente.sdk.EntenteException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigTest extends CoordinatorRig {
  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  @TempDir Path folder;

  @Test
  void everyInstanceFollowsChangesAndRollbacks() {
    Config other = own(client("shop").connect()).config();
    List<Config.Snapshot> heard = new CopyOnWriteArrayList<>();
    caller
        .config()
        .watch(
            snapshot -> {
              throw new IllegalStateException("a listener's failure stops no other");
            });
    caller.config().watch(heard::add);
    eventually().until(() -> heard.size() == 1);
    entente("config", "set", "shop", "fee=0.10", "url=a=b").ok();
    eventually().until(() -> heard.size() == 2 && other.get("fee").isPresent());
    entente("config", "unset", "shop", "fee").ok();
    eventually().until(() -> heard.size() == 3);
    entente("config", "rollback", "shop", "1").ok();
    eventually().until(() -> heard.size() == 4 && other.current().version() == 3);

    Map<String, String> both = Map.of("fee", "0.10", "url", "a=b");
    assertThat(heard)
        .map(Config.Snapshot::values)
        .containsExactly(Map.of(), both, Map.of("url", "a=b"), both);
    assertThat(caller.config("bank").current().version()).isZero();
    assertThat(entente("config", "history", "shop").ok())
        .containsSubsequence("rollback to 1", "- values.fee: \"0.10\"");
    assertThat(entente("config", "list").ok()).containsPattern("shop +3");
  }

  @Test
  void theLastValuesStayWhileTheCoordinatorIsAwayEvenForANewProcess() {
    entente("config", "set", "shop", "fee=1").ok();
    Config running =
        own(client("shop").configFolder(folder).patience(Duration.ofMillis(200)).connect())
            .config();
    entente("config", "set", "shop", "fee=2").ok();
    eventually().until(() -> running.current().version() == 2);
    coordinator.stop();

    Config started = own(client("shop").configFolder(folder).connect()).config();
    assertThatThrownBy(own(client("shop").patience(Duration.ofMillis(500)).connect())::config)
        .isInstanceOf(EntenteException.class)
        .hasMessageContaining("cannot reach the coordinator");
    assertThat(List.of(running.get("fee"), started.get("fee"))).containsOnly(Optional.of("2"));

    coordinator.restart();
    entente("config", "set", "shop", "fee=3").ok();
    eventually().until(() -> running.current().version() == 3 && started.current().version() == 3);
  }

  @Test
  void aFileKeepsItsValuesSpellingAndAWrongOneIsRefused() throws IOException {
    Path file = folder.resolve("shop.yaml");
    Files.writeString(
        file,
        "\ufeffvalues:\r\n"
            + "  rate: 1.10\r\n"
            + "  on: yes\r\n"
            + "  flag: true\r\n"
            + "  empty:\r\n"
            + "  text: \"é\\n"
            + "\\u202e\"\r\n");
    entente("config", "apply", "shop", file.toString()).ok();
    assertThat(caller.config().current().values())
        .isEqualTo(
            Map.of("rate", "1.10", "on", "yes", "flag", "true", "empty", "", "text", "é\n\u202e"));
    Files.writeString(file, entente("config", "get", "shop").ok());
    assertThat(entente("config", "apply", "shop", file.toString()).ok())
        .contains("Nothing differs");
    assertThat(api.put("/v1/config/shop", "{'values': {'db': {'url': 'x'}}}").detail(400))
        .contains("\"values.db\" must be text");
    assertThat(api.put("/v1/config/shop", "{'rate': '1'}").detail(400))
        .contains("unknown field \"rate\"");
    assertThat(api.put("/v1/config/shop", "{'values': {' ': '1'}}").detail(400))
        .contains("the key is empty");
    api.put("/v1/config/shop", "{'version': 0, 'values': {}}").json(409);
  }

  @Test
  void anHttpClientWaitsForTheNextVersion() {
    assertThat(api.get("/v1/config/shop?known=0&wait=50ms").at(200, "/version")).isEqualTo("0");
    CompletableFuture<ApiTestClient.Answer> waiting =
        CompletableFuture.supplyAsync(() -> api.get("/v1/config/shop?known=0&wait=1m"));
    api.put("/v1/config/shop", "{'values': {'k': 'v'}}").json(200);
    assertThat(waiting.join().at(200, "/values/k")).isEqualTo("v");
  }
}
