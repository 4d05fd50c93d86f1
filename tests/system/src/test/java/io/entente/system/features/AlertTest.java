package io.entente.system.features;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.coordinator.internal.server.Server;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.coordinator.internal.settings.SettingValues;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.InProcessCluster;
import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Entente;
import io.entente.testkit.TestCoordinator;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlertTest {
  @AutoClose private final TestParticipant hook = new TestParticipant();
  @AutoClose private final TestParticipant participant = new TestParticipant();

  private Map<String, String> settings(String... more) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "alert-webhook",
                hook.url("/hook?key=secret").replace("//", "//ops:word@"),
                "alert-wait",
                "1ms",
                "alert-grace",
                "1s",
                "alert-free-disk",
                "0",
                "alert-off",
                "high-cpu",
                "stuck-after",
                "1ms"));
    for (int i = 0; i < more.length; i += 2) {
      settings.put(more[i], more[i + 1]);
    }
    return settings;
  }

  private JsonNode heard(String status, String key) {
    return CoordinatorRig.eventually()
        .until(
            () ->
                notices()
                    .filter(
                        each ->
                            each.get("status").asText().equals(status)
                                && each.get("key").asText().equals(key))
                    .findFirst(),
            Optional::isPresent)
        .get();
  }

  private String latest(String key) {
    return notices()
        .filter(each -> each.get("key").asText().equals(key))
        .map(each -> each.get("status").asText())
        .reduce("resolved", (before, after) -> after);
  }

  private Stream<JsonNode> notices() {
    return hook.calls.stream().map(TestParticipant.Call::json);
  }

  private void stick(ApiTestClient api, String xid) {
    participant.on("/a/confirm", new TestParticipant.Reply(500, "down"));
    api.post(
            "/v1/transactions?wait=0",
            "{'xid': '%s', 'mode': 'tcc', 'branches': [{%s}]}",
            xid,
            participant.tcc("a"))
        .json(202);
  }

  @Test
  void stuckTransactionsAreToldTogetherThroughAWebhooksFailureAndThenAsResolved() {
    hook.on("/hook", new TestParticipant.Reply(503, ""), new TestParticipant.Reply(204, ""));
    try (TestCoordinator coordinator =
        TestCoordinator.start(
            settings("stuck-after", "1h", "console-url", "https://ops.example/entente/"))) {
      ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
      stick(api, "x");
      stick(api, "y");
      CoordinatorRig.eventually()
          .until(
              () ->
                  api.get("/v1/transactions?status=committing").json(200).get("transactions").size()
                      == 2);
      api.post("/v1/acts/park?open=true", "{'branch': 'a'}").json(200); // Both at one moment.
      CoordinatorRig.eventually().until(() -> hook.calls.size() == 2);
      assertThat(hook.calls.get(1).body()).isEqualTo(hook.calls.get(0).body());
      assertThat(hook.calls.get(1).target().getQuery()).isEqualTo("key=secret");
      assertThat(hook.calls.get(1).header("Authorization")).isEqualTo("Basic b3BzOndvcmQ=");
      assertThat(heard("firing", "stuck").get("text").asText())
          .isEqualTo(
              "[firing] Entente stuck on single: 2 transactions are stuck: `x`, `y`"
                  + " https://ops.example/entente/#/transactions?stuck=true");
      Map<String, String> server = Map.of("ENTENTE_SERVER", coordinator.httpAddress().toString());
      assertThat(CommandRun.run(server, "alerts").ok()).contains("2 transactions are stuck: x, y");
      assertThat(api.get("/metrics").body())
          .contains(
              "entente_alerts_firing{rule=\"stuck\"} 1", "entente_alerts_webhook_failures_total 1");

      participant.on("/a/confirm", new TestParticipant.Reply(200, ""));
      api.post("/v1/acts/retry?stuck=true", "{'parkedToo': true}").json(200);
      heard("resolved", "stuck");
      assertThat(notices().map(each -> each.get("status").asText()))
          .containsExactly("firing", "firing", "resolved");
      assertThat(CommandRun.run(server, "alerts", "--local").ok()).contains("No alert");
    }
  }

  @Test
  void anAlertThatARestartCuresIsStillToldAsResolved(@TempDir Path data) {
    SettingValues values = new SettingValues();
    settings(
            "data",
            data.toString(),
            "port",
            "0",
            "http-port",
            "0",
            "min-free-disk",
            "0",
            "alert-free-disk",
            "1000000GiB")
        .forEach((key, value) -> values.set(Setting.named(key), value, key));
    try (Server full = new Server(ServerSettings.of(values), InstantSource.system())) {
      assertThat(heard("firing", "low-disk/single").get("url").asText())
          .startsWith(full.httpAddress() + "/#/");
    }
    values.set(Setting.ALERT_FREE_DISK, "0", "");
    try (Server roomy = new Server(ServerSettings.of(values), InstantSource.system())) {
      heard("resolved", "low-disk/single");
    }
  }

  @Test
  void aLostResourceAnOldTransactionRollbacksAndCpuEachRaiseTheirs() {
    try (TestCoordinator coordinator =
            TestCoordinator.start(
                settings(
                    "alert-old-after",
                    "1s",
                    "alert-off",
                    "stuck",
                    "alert-cpu",
                    "0",
                    "alert-window",
                    "3s"));
        StockResource stock = new StockResource()) {
      ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
      api.post(
              "/v1/transactions",
              "{'xid': 'forgotten', 'mode': 'tcc', 'open': true, 'timeout': '1h'}")
          .json(202);
      api.post(
              "/v1/transactions?wait=0",
              "{'xid': 'later', 'mode': 'message', 'delay': '1h', 'branches': [{'name': 'a',"
                  + " 'urls': {'action': '%s'}}]}",
              participant.url("/later"))
          .json(202);
      try (Entente warehouse = stock.servedBy(coordinator.connect("warehouse"))) {
        CoordinatorRig.eventually()
            .until(
                () -> {
                  warehouse.tcc().branch("a", StockResource.RESERVE, StockResource.TOO_MANY).run();
                  return api.get("/v1/alerts").body().contains("rollback-rate");
                });
      }
      assertThat(heard("firing", "old").get("subjects"))
          .map(JsonNode::asText)
          .containsExactly("forgotten");
      assertThat(heard("firing", "no-instance").get("subjects"))
          .map(JsonNode::asText)
          .containsExactly("stock.reserve");
      heard("firing", "high-cpu/single");
      stock.servedBy(coordinator.connect("warehouse"));
      heard("resolved", "no-instance");
    }
  }

  @Test
  void aNodeThatLosesItsMajoritySaysSoAndPassesItsOtherAlertsOn(@TempDir Path folder) {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1")) {
      nodes.settings.putAll(settings());
      nodes.start("b"); // Alone, it has an alert before it has a journal.
      heard("firing", "no-leader/b");
      String leader = nodes.start("a", "c").await("a", "b", "c");
      heard("resolved", "no-leader/b");
      CoordinatorRig.eventually().until(() -> latest("no-leader/" + leader).equals("resolved"));
      ApiTestClient api = new ApiTestClient(nodes.http(leader));
      stick(api, "x");
      assertThat(heard("firing", "stuck").get("node").asText()).isEqualTo(leader);
      assertThat(api.get("/metrics").body())
          .contains(
              "entente_cluster_lag_entries{member=\"a\"}",
              "entente_cluster_lag_entries{member=\"c\"}");

      List<String> others = Stream.of("a", "b", "c").filter(id -> !id.equals(leader)).toList();
      hook.calls.clear();
      others.forEach(nodes::stop);
      heard("firing", "no-leader/" + leader);
      heard("moved", "stuck");
      CoordinatorRig.eventually()
          .until(() -> api.get("/v1/alerts/local").body().contains("no-leader"));
      nodes.start(others.get(0));
      heard("resolved", "no-leader/" + leader);
      heard("firing", "stuck");
      assertThat(notices())
          .noneMatch(each -> each.get("text").asText().startsWith("[resolved] Entente stuck"));
    }
  }
}
