package io.entente.system.features;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.jdbc.JdbcBarrier;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.RawHttp;
import io.entente.rigs.StockResource;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.KeyRange;
import io.entente.sdk.RangeTask;
import io.entente.sdk.Resource;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobsTest extends CoordinatorRig {
  private static final Resource<Integer, Long> SUM =
      Resource.of("batch.sum", Integer.class, Long.class);
  private static final Resource<Void, String> REPORT =
      Resource.of("batch.report", Void.class, String.class);
  private static final String REPORTING =
      "'plan': {'branches': [{'name': 'report', 'resource': 'batch.report'}]}";

  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  private final Barrier barrier = JdbcBarrier.of(stock.database);
  private final List<KeyRange> parts = new CopyOnWriteArrayList<>();
  private volatile KeyRange keys = new KeyRange(1, 10);
  @TempDir Path folder;

  private void serveSum() {
    caller.serve(
        SUM,
        new RangeTask<Integer, Long>() {
          @Override
          public KeyRange keys(Branch branch, Integer factor) {
            return keys;
          }

          @Override
          public Long run(Branch branch, Integer factor, KeyRange part) {
            parts.add(part);
            return factor * part.first();
          }
        },
        barrier);
  }

  private JsonNode runToItsEnd(String job) {
    return api.post("/v1/jobs/" + job + "/runs?wait=1m", "").json(200);
  }

  private String file(String text) throws IOException {
    return Files.writeString(folder.resolve("job.yaml"), text).toString();
  }

  @Test
  void aSplitTasksPartsCoverItsKeysOnceAndTheNextTaskGetsTheirResults() {
    serveSum();
    caller.serve(
        REPORT,
        (branch, none) -> branch.dueAt().orElseThrow() + " " + branch.resultsOf("sum", SUM),
        barrier);
    api.put(
            "/v1/jobs/j",
            "{'plan': {'branches': [{'name': 'sum', 'resource': 'batch.sum', 'input': 1, 'split':"
                + " 3}, {'name': 'report', 'resource': 'batch.report', 'after': ['sum']}]}}")
        .json(200);
    String xid =
        api.post("/v1/jobs/j/runs?wait=1m", "{'dueAt': '2020-02-01T00:00:00+01:00'}")
            .at(200, "/xid");
    assertThat(api.get("/v1/transactions/" + xid).at(200, "/branches/4/result"))
        .isEqualTo("2020-01-31T23:00:00Z [1, 4, 7]");
    assertThat(parts)
        .containsExactlyInAnyOrder(new KeyRange(1, 3), new KeyRange(4, 6), new KeyRange(7, 10));

    AtomicInteger year = new AtomicInteger(2000);
    long third = 6_148_914_691_236_517_205L;
    Map.of(
            KeyRange.EMPTY,
            List.<KeyRange>of(),
            new KeyRange(5, 1),
            List.<KeyRange>of(),
            new KeyRange(-1, 0),
            List.of(new KeyRange(-1, -1), new KeyRange(0, 0)),
            new KeyRange(Long.MIN_VALUE, Long.MAX_VALUE),
            List.of(
                new KeyRange(Long.MIN_VALUE, Long.MIN_VALUE + third - 1),
                new KeyRange(Long.MIN_VALUE + third, Long.MAX_VALUE - third - 1),
                new KeyRange(Long.MAX_VALUE - third, Long.MAX_VALUE)))
        .forEach(
            (all, expected) -> {
              keys = all;
              parts.clear();
              api.post(
                      "/v1/jobs/j/runs?wait=1m",
                      "{'dueAt': '%d-01-01T00:00:00Z'}",
                      year.incrementAndGet())
                  .json(200);
              assertThat(parts).containsExactlyInAnyOrderElementsOf(expected);
            });
  }

  @Test
  void aHandlerThatDoesNotFitItsTaskRunsNothing() {
    serveSum();
    AtomicInteger reports = new AtomicInteger();
    caller.serve(REPORT, (branch, none) -> "" + reports.incrementAndGet(), barrier);
    api.put(
            "/v1/jobs/j",
            "{'plan': {'retry': {'kind': 'never'}, 'branches': [{'name': 'a', 'resource':"
                + " 'batch.sum'}, {'name': 'b', 'resource': 'batch.report', 'split': 2}]}}")
        .json(200);
    entente("job", "start", "j").ok();
    eventually()
        .untilAsserted(
            () ->
                assertThat(entente("job", "show", "j").ok())
                    .contains(
                        "needs a job's task with a split",
                        "b:keys: \"batch.report\" is no RangeTask"));
    assertThat(reports).hasValue(0);
  }

  @Test
  void theCommandDefinesStartsWatchesAndRerunsAJob() throws IOException {
    AtomicBoolean broken = new AtomicBoolean(true);
    StockResource.Gate gate = new StockResource.Gate();
    owned.push(gate::open);
    caller.serve(
        REPORT,
        (branch, none) -> {
          if (broken.get()) {
            throw new IOException("no \033[31mprinter");
          }
          branch.progress(1, 4);
          gate.pass();
          return "printed";
        },
        barrier);
    String job =
        "cron: 30 2 1 1 *\n"
            + "zone: europe/berlin\n"
            + "plan:\n"
            + "  retry: {kind: never}\n"
            + "  branches:\n"
            + "    - {name: report, resource: batch.report}\n";
    assertThat(
            entente("job", "apply", "j", file(job), "--dry-run", "--json")
                .json()
                .get("nextAt")
                .asText())
        .endsWith("-01-01T01:30:00Z");
    assertThat(entente("job", "get", "j").error(1)).contains("there is no job");
    entente("job", "apply", "j", file(job)).ok();
    String printed = entente("job", "get", "j").ok();
    assertThat(entente("job", "apply", "j", file(printed), "--json").json().get("version").asInt())
        .isEqualTo(1);
    entente("job", "apply", "j", file(printed.replace("30 2", "45 2"))).ok();
    assertThat(entente("job", "apply", "j", file(printed)).error(1)).contains("the latest is 2");
    assertThat(entente("job", "pause", "j").ok()).contains("paused");

    CommandRun failed = entente("job", "start", "j", "2020-01-01T00:00:00Z", "--watch");
    assertThat(failed.exit()).isEqualTo(3);
    assertThat(failed.out()).contains("failed", "no \\u001b[31mprinter");
    assertThat(entente("job", "start", "j").error(1)).contains("allows no more beside it");
    broken.set(false);
    entente("job", "rerun", "j").ok();
    eventually()
        .untilAsserted(
            () ->
                assertThat(entente("job", "show", "j").ok())
                    .containsPattern("report +running +25%"));
    gate.open();
    entente("job", "watch", "j", "2020-01-01T01:00:00+01:00").ok();
    assertThat(entente("job", "runs", "j").ok()).containsPattern("2020-01-01T00:00:00Z +done");
    assertThat(entente("job", "rerun", "j").error(1)).contains("is done");
    assertThat(entente("job", "resume", "j").ok()).doesNotContain("paused");
    entente("job", "delete", "j").ok();
    coordinator.restart();
    assertThat(entente("job", "list").ok().lines()).hasSize(1);
  }

  @Test
  void runsArePagedApartFromThoseOfAJobWithALongerName() {
    caller.serve(REPORT, (branch, none) -> "", barrier);
    for (String job : List.of("j", "j.x", "jj")) {
      api.put("/v1/jobs/" + job, "{" + REPORTING + "}").json(200);
      for (int day = 1; day <= 3; day++) {
        api.post("/v1/jobs/" + job + "/runs?wait=1m", "{'dueAt': '2020-01-0%dT00:00:00Z'}", day)
            .json(200);
      }
    }
    JsonNode first = api.get("/v1/jobs/j/runs?limit=2").json(200);
    JsonNode second =
        api.get("/v1/jobs/j/runs?limit=2&after=" + first.get("next").asText()).json(200);
    assertThat(first.findValuesAsText("dueAt"))
        .containsExactly("2020-01-03T00:00:00Z", "2020-01-02T00:00:00Z");
    assertThat(second.findValuesAsText("xid")).containsExactly("job:j:2020-01-01T00:00:00.000Z");
    assertThat(second.get("next").isNull()).isTrue();
    assertThat(api.get("/v1/transactions?label=job=j").json(200).get("transactions")).hasSize(3);
  }

  @Test
  void aJobMayBeATransactionOfAnyMode() {
    serveStock();
    api.put(
            "/v1/jobs/j",
            "{'plan': {'mode': 'tcc', 'branches': [{'name': 'a', 'resource': 'stock.reserve',"
                + " 'input': {'name': 'x', 'count': 101}}]}}")
        .json(200);
    assertThat(runToItsEnd("j").get("state").asText()).isEqualTo("rolled-back");
  }

  @Test
  void aRestoredJobIsPausedSinceItMayHaveRunSinceTheBackup() {
    api.put("/v1/jobs/j", "{'cron': '0 0 1 1 *', " + REPORTING + "}").json(200);
    String backup = folder.resolve("backup").toString();
    String data = folder.resolve("data").toString();
    entente("backup", backup).ok();
    entente("restore", backup, "--data", data).ok();
    ApiTestClient restored =
        new ApiTestClient(own(TestCoordinator.start(Map.of("data", data))).httpAddress());
    assertThat(restored.get("/v1/jobs/j").at(200, "/paused")).isEqualTo("true");
  }

  @Test
  void aWrongJobIsRefusedWithTheReason() {
    serveStock();
    String task = "{'name': 'a', 'resource': 'r'%s}";
    Map<String, String> wrong = new LinkedHashMap<>();
    wrong.put(
        "'cron': '61 * * * *', " + REPORTING, "field \"cron\": Value 61 not in range [0, 59]");
    wrong.put("'cron': '0 0 30 2 *', " + REPORTING, "no day of any year");
    wrong.put("'cron': '@daily', 'every': '1d', " + REPORTING, "cannot both be given");
    wrong.put("'every': '1ms', " + REPORTING, "shorter than 100ms");
    wrong.put("'zone': 'Mars/Olympus', " + REPORTING, "not a time zone");
    wrong.put("'overlap': 'queue', " + REPORTING, "must be one of wait, skip, allow");
    wrong.put("'every': '1h'", "\"plan\" is required");
    wrong.put("'plan': {'xid': 'x', 'branches': []}", "takes no xid");
    Map.of(
            "",
            "at least one branch",
            task.formatted(", 'after': ['b'], 'split': 2"),
            "\"b\"",
            task.formatted(", 'after': ['b']") + ", {'name': 'b', 'resource': 'r', 'after': ['a']}",
            "cycle",
            task.formatted(", 'split': 0"),
            "split\" must be between 1 and 999",
            task.formatted(", 'split': 999") + ", {'name': 'b', 'resource': 'r'}",
            "1001 branches",
            "{'name': 'a:1', 'resource': 'r'}",
            "may not hold a colon",
            "{'name': 'a', 'resource': 'stock.reserve'}",
            "is a TCC resource",
            "{'name': 'a', 'urls': {'action': 'http://elsewhere.invalid/'}}",
            "allow-url")
        .forEach((tasks, cause) -> wrong.put("'plan': {'branches': [" + tasks + "]}", cause));
    wrong.forEach(
        (fields, cause) -> {
          ApiTestClient.Answer answer = api.put("/v1/jobs/j", "{%s}", fields);
          assertThat(answer.status() / 100).as(fields).isEqualTo(4);
          assertThat(answer.detail(answer.status())).contains(cause);
        });
    assertThat(api.get("/v1/jobs").json(200).get("jobs")).isEmpty();
    api.put("/v1/jobs/a:b", "{%s}", REPORTING).json(400);
    assertThat(
            api.post(
                    "/v1/transactions",
                    "{'xid': 'x', 'mode': 'message', 'branches': [%s]}",
                    task.formatted(", 'split': 2"))
                .detail(400))
        .contains("is for the tasks of a job");
  }

  /** The editor spells the policy out when a task's attempts change, and must keep its waits. */
  @Test
  void theConsoleKnowsTheRetryPolicyThatATaskHasByDefault() {
    ApiTestClient http = new ApiTestClient(coordinator.httpAddress());
    String file = "/console/features/jobs/editor/job-form.js";
    String script =
        RawHttp.send(HttpRequest.newBuilder(coordinator.httpAddress().resolve(file))).body();
    String copy = script.replaceFirst("(?s).*const MESSAGE_RETRY = (.*?);.*", "$1");
    List<String> policies = new ArrayList<>();
    for (String retry : List.of("null", copy.replaceAll("(\\w+):", "'$1':"))) {
      String job = "/v1/jobs/j" + policies.size();
      http.put(
              job,
              "{'plan': {'retry': %s, 'branches': [{'name': 'a', 'resource': 'nobody'}]}}",
              retry)
          .json(200);
      String xid = http.post(job + "/runs", "{}").at(202, "/xid");
      policies.add(http.get("/v1/transactions/" + xid).at(200, "/history/0/detail"));
    }
    assertThat(policies.get(0)).contains("; retry ").isEqualTo(policies.get(1));
  }
}
