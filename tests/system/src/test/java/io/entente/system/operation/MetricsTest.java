package io.entente.system.operation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.InProcessCluster;
import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.support.Prerequisite;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest extends CoordinatorRig {
  private static final Path SHIPPED = Path.of("../../deploy/monitoring");
  private static final Pattern SELECTOR =
      Pattern.compile("\\b((?:entente|jvm|process)_\\w+)(?:\\{([^}]*)})?");

  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());

  private static Map<String, Double> scrape(ApiTestClient from) {
    return from.get("/metrics")
        .body()
        .lines()
        .filter(line -> !line.startsWith("#"))
        .collect(
            Collectors.toMap(
                line -> line.substring(0, line.lastIndexOf(' ')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
  }

  @Test
  void eachOutcomePhaseAndRetryIsCountedOnce() {
    TestParticipant participant = own(new TestParticipant());
    participant.on(
        "/a/confirm",
        new TestParticipant.Reply(500, ""),
        new TestParticipant.Reply(500, ""),
        new TestParticipant.Reply(200, ""));
    participant.on(
        "/a/try",
        call ->
            new TestParticipant.Reply(
                api.get("/metrics").body().contains(participant.url("")) ? 200 : 409,
                "")); // A scrape meets the origin.
    api.run("tcc", participant.tcc("a"));
    serveStock();
    caller.tcc("no").branch("a", StockResource.RESERVE, StockResource.TOO_MANY).run();
    eventually()
        .untilAsserted(
            () ->
                assertThat(scrape(api))
                    .containsAllEntriesOf(
                        Map.of(
                            "entente_call_duration_seconds_count{phase=\"try\"}", 2.0,
                            "entente_call_duration_seconds_count{phase=\"confirm\"}", 3.0,
                            "entente_call_duration_seconds_count{phase=\"cancel\"}", 1.0,
                            "entente_calls_retried_total", 2.0,
                            "entente_calls_failed_total", 2.0,
                            "entente_transactions_rolled_back_total{reason=\"rejected\"}", 1.0,
                            "entente_transaction_duration_seconds_count{decision=\"commit\"}", 1.0,
                            "entente_transaction_duration_seconds_bucket{decision=\"commit\",le=\"0.1\"}",
                                0.0, // It backed off twice.
                            "entente_transaction_phase_seconds_count{phase=\"two\"}", 2.0,
                            "entente_resource_instances{resource=\"stock.reserve\"}", 1.0)));
    eventually()
        .until(
            () -> !api.get("/metrics").body().contains(participant.url(""))); // Idle, not absent.
    Map<String, Double> all = scrape(api);
    assertThat(all.get("entente_journal_batch_records_sum"))
        .isEqualTo(all.get("entente_journal_records_total"));
    assertThat(all.get("entente_journal_batch_records_count"))
        .isEqualTo(all.get("entente_journal_sync_seconds_count"));
    eventually()
        .untilAsserted(
            () ->
                assertThat(api.get("/v1/overview").json(200).get("samples"))
                    .anyMatch(sample -> sample.get("committed").asDouble() > 0)
                    .anyMatch(sample -> sample.get("p99Ms").asDouble() > 100));
  }

  @Test
  void namesThatCallersChooseCannotGrowItWithoutBound() {
    String branches =
        IntStream.range(0, 300)
            .mapToObj(i -> "{'name': 'b" + i + "', 'resource': 'r" + i + "'}")
            .collect(Collectors.joining(","));
    JsonNode waiting =
        api.post(
                "/v1/transactions?wait=0",
                "{'xid': 'x', 'mode': 'tcc', 'branches': [%s]}",
                branches)
            .json(202);
    eventually().until(() -> scrape(api).get("entente_calls_waiting") == 300);
    Map<String, Double> all = scrape(api);
    assertThat(all.keySet())
        .filteredOn(name -> name.startsWith("entente_resource_calls_waiting"))
        .hasSize(201);
    assertThat(all).containsEntry("entente_resource_calls_waiting{resource=\"(others)\"}", 100.0);
    assertThat(all.get("entente_transactions_oldest_age_seconds")).isPositive();
    assertThat(api.get("/v1/overview").json(200).get("oldestOpenAt"))
        .isEqualTo(waiting.get("createdAt"));
  }

  private static List<String> expressions(String file) throws IOException {
    return new YAMLMapper().readTree(SHIPPED.resolve(file).toFile()).findValuesAsText("expr");
  }

  @Test
  void theShippedDashboardAndRulesAskOnlyForWhatIsThere(@TempDir Path folder) throws IOException {
    List<String> queries = new ArrayList<>(expressions("grafana-dashboard.json"));
    queries.addAll(expressions("prometheus-rules.yaml"));
    assertThat(queries).hasSizeGreaterThan(30);
    InProcessCluster nodes = own(new InProcessCluster(folder, "127.0.0.1"));
    String leader = nodes.start("a", "b", "c").await("a", "b", "c");
    StockResource.commit(
        stock.servedBy(own(Entente.connect(nodes.address(leader), "warehouse"))), "x");
    ApiTestClient node = new ApiTestClient(nodes.http(leader));
    eventually()
        .untilAsserted(
            () -> {
              Set<String> series = scrape(node).keySet();
              System.gc(); // Its series appear with the first collection after a scrape.
              queries.forEach(query -> checkAgainst(series, query));
            });
  }

  private static void checkAgainst(Set<String> series, String query) {
    List<String> grouped =
        Pattern.compile("by \\(([^)]*)\\)")
            .matcher(query)
            .results()
            .flatMap(each -> Stream.of(each.group(1).split(", ")))
            .filter(label -> !label.matches("job|instance"))
            .map(label -> label + "=\"")
            .toList();
    SELECTOR
        .matcher(query)
        .results()
        .forEach(
            selector -> {
              List<String> labels = new ArrayList<>(grouped);
              Stream.of(Objects.toString(selector.group(2), "").split(", "))
                  .filter(label -> !label.startsWith("job"))
                  .forEach(labels::add);
              assertThat(
                      series.stream()
                          .anyMatch(
                              each ->
                                  each.split("\\{")[0].equals(selector.group(1))
                                      && labels.stream().allMatch(each::contains)))
                  .as("%s with %s", selector.group(1), labels)
                  .isTrue();
            });
  }

  @Test
  void prometheusTakesTheScrapeTheRulesAndTheDashboardsQueries(@TempDir Path folder)
      throws IOException {
    needPromtool();
    promtool("", "test", "rules", "src/test/resources/prometheus-rules-test.yaml");
    List<Map<String, String>> rules =
        expressions("grafana-dashboard.json").stream()
            .map(
                query -> Map.of("record", "panel", "expr", query.replace("$__rate_interval", "1m")))
            .toList();
    File panels = folder.resolve("panels.yaml").toFile();
    new YAMLMapper()
        .writeValue(panels, Map.of("groups", List.of(Map.of("name", "panels", "rules", rules))));
    promtool("", "check", "rules", "--lint=none", panels.toString());
    StockResource.commit(serveStock(), "x");
    promtool(
        api.get("/metrics").body().replaceAll("(?m)^(?!(# \\w+ )?entente_).*\n", ""),
        "check",
        "metrics");
  }

  @Test
  void theAutoscalersQueriesGiveTheLeadersFigures(@TempDir Path folder) throws IOException {
    needPromtool();
    List<String> queries =
        new YAMLMapper()
            .readTree(SHIPPED.resolveSibling("autoscaling/keda.yaml").toFile())
            .findValuesAsText("query");
    caller.serveCalls(Resource.of("accounts.rate", String.class, String.class), text -> text);
    List<Map<String, String>> series = new ArrayList<>();
    for (String name : scrape(api).keySet()) {
      if (name.matches("entente_resource_(saturation|backlog)\\{.*")) {
        series.add(Map.of("series", name, "values", name.contains("backlog") ? "300x8" : "2x8"));
        series.add(Map.of("series", name.replace("{", "{node=\"follower\","), "values", "0x8"));
        series.add(Map.of("series", name.replace("accounts.", "accountsx"), "values", "999x8"));
      }
    }
    List<Object> expected =
        IntStream.range(0, 2)
            .<Object>mapToObj(
                i ->
                    Map.of(
                        "expr", queries.get(i),
                        "eval_time", "2m",
                        "exp_samples", List.of(Map.of("labels", "{}", "value", i == 0 ? 2 : 300))))
            .toList();
    File test = folder.resolve("test.yaml").toFile();
    new YAMLMapper()
        .writeValue(
            test,
            Map.of(
                "tests",
                List.of(
                    Map.of(
                        "interval", "15s", "input_series", series, "promql_expr_test", expected))));
    promtool("", "test", "rules", test.toString());
  }

  private static void needPromtool() {
    Prerequisite.need(
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(each -> Files.isExecutable(Path.of(each, "promtool"))),
        "promtool is not installed");
  }

  private static void promtool(String input, String... arguments) throws IOException {
    Process process =
        new ProcessBuilder(Stream.concat(Stream.of("promtool"), Stream.of(arguments)).toList())
            .redirectErrorStream(true)
            .start();
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
  }
}
