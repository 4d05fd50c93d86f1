package io.entente.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.jdbc.JdbcBarrier;
import io.entente.rigs.ApiTestClient;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.KeyRange;
import io.entente.sdk.RangeTask;
import io.entente.sdk.Resource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** Drawing a job, acting on it, and watching its runs. */
class ConsoleJobsTest extends ConsoleRig {
  private static final Resource<Void, Long> SUM = Resource.of("batch.sum", Void.class, Long.class);
  private static final Resource<Void, String> REPORT =
      Resource.of("batch.report", Void.class, String.class);
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String NUMBERS = "[0.10,12345678901234567890,1e400]";
  private static final String REPORTING =
      "'plan': {'branches': [{'name': 'report', 'resource': 'batch.report'}]}";

  private final Barrier barrier = JdbcBarrier.of(stock.database);

  private JsonNode definition(String job) {
    return api.get("/v1/jobs/" + job).json(200).get("definition");
  }

  private static JsonNode json(String text) {
    return ApiTestClient.parse(text.replace('\'', '"'));
  }

  private void type(String field, String text) {
    browser.find(field).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.BACK_SPACE, text);
  }

  private static String node(String task) {
    return ".node[title^='%s on ']".formatted(task);
  }

  private static String handle(String task) {
    return ".handle[title^='Connect %s to ']".formatted(task);
  }

  private void drag(String earlier, String later) {
    new Actions(browser.driver)
        .dragAndDrop(browser.find(handle(earlier)), browser.find(node(later)))
        .perform();
  }

  private void refused(String... why) {
    browser.click("#editor", "Save");
    browser.see("#verdict", why);
  }

  private void save(String... forecast) {
    browser.click("#editor", "Save");
    browser.see("dialog", forecast);
    browser.see("#verdict", forecast);
    browser.click("dialog", "Save");
    browser.see("#summary", "Saved");
  }

  private void act(String within, String act) {
    browser.click(within, act);
    browser.click("dialog", act);
  }

  @Test
  void aJobIsDrawnWithThePointerAndNothingIsLostWhenItIsRefused() {
    requestsMayFail = true;
    caller.serve(REPORT, (branch, none) -> "", barrier);
    open("/jobs");
    browser.see("#jobs", "No jobs", "Choose New job");
    api.put("/v1/jobs/taken", "{%s}", REPORTING).json(200);
    browser.click("main", "New job");
    type("#job-name", "taken");
    refused("Task \"task-1\": it needs a resource");
    browser.find("#resources option[value='batch.report']");
    type("#task-name", "sum");
    type("#task-resource", "batch.sum");
    type("#task-input", "[0.10,");
    type("#task-split", "1000");
    type("#task-attempts", "2");
    for (String task : new String[] {"fees", "report"}) {
      browser.click("#tasks", "Add task");
      browser.press(task, Keys.TAB, "batch.report");
    }
    drag("sum", "fees");
    browser.find(handle("fees")).click();
    browser.find(node("report")).click();
    drag("report", "sum");
    browser.see("#graph-status", "that would be a cycle, sum → fees → report → sum");
    drag("sum", "report");
    browser.find(".cutter[title='Disconnect report from fees']").click();

    refused("Task \"sum\": its input is not JSON");
    type("#task-input", NUMBERS);
    refused("Task \"sum\"", "split");
    type("#task-split", "4");
    refused("A job has this name already");
    type("#job-name", "nightly");
    browser.find("#job-timing option[value=cron]").click();
    type("#job-cron", "30 2 1 1 *");
    type("#job-zone", "Mars");
    browser.driver.navigate().refresh();
    refused("not a time zone");
    type("#job-zone", "Europe/Berlin");
    save("This makes version 1", "It is next due at");

    browser.see("#summary", "nightly", "30 2 1 1 * Europe/Berlin");
    assertThat(api.get("/v1/jobs/nightly").body()).contains(NUMBERS);
    assertThat(definition("nightly").at("/plan/branches"))
        .isEqualTo(
            json(
                """
                [{'name': 'sum', 'resource': 'batch.sum', 'input': %s, 'split': 4,
                  'retry': {'initial': '1s', 'max': '1m', 'maxAttempts': 2}},
                 {'name': 'fees', 'resource': 'batch.report', 'after': ['sum']},
                 {'name': 'report', 'resource': 'batch.report', 'after': ['sum']}]
                """
                    .formatted(NUMBERS)));
    assertThat(browser.script("return sessionStorage.length")).isEqualTo(0L);
  }

  @Test
  void theKeyboardEditsASagaWhoseOtherFieldsStayAndAStaleEditIsRefused() {
    requestsMayFail = true;
    String saga =
        """
        {'every': '1000h', 'missed': 'LATEST', 'plan': {'mode': 'saga', 'timeout': '5m',
         'labels': {'team': '%s'}, 'retry': {'multiplier': 2.5}, 'branches': [
          {'name': 'a', 'urls': {'action': '%s'}, 'input': %s, 'retry': {'jitter': 0.5}},
          {'name': 'b', 'resource': 'r.b'},
          %s,
          {'name': 'z', 'resource': 'r.z', 'callback': 'commit'}]}}
        """;
    String url = participant.url("/a?key=secret");
    String before =
        "{'name': 'c', 'resource': 'r.c'}, {'name': 'd', 'resource': 'r.d'},"
            + " {'name': 'e', 'resource': 'r.e', 'pivot': true}";
    api.put("/v1/jobs/j", saga, MARKUP, url, NUMBERS, before).json(200);
    open("/jobs/j?task=b");
    browser.see("#branch-detail", "After a Before c");
    browser.see("#summary", MARKUP);
    browser.click("#summary", "Edit");
    save("This is version 1 as it is");

    browser.click("#summary", "Edit");
    browser.find(node("a")).sendKeys(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);
    browser.tabTo("Disconnect c from b");
    browser.press(Keys.ENTER, Keys.TAB, Keys.ENTER, Keys.ARROW_RIGHT, Keys.ESCAPE);
    browser.see("#graph-status", "c is disconnected from b");
    browser.press(Keys.HOME, Keys.ARROW_RIGHT, Keys.TAB);
    assertThat(browser.focused()).isEqualTo("Connect b to a later task");
    browser.press(Keys.ENTER, Keys.ARROW_LEFT, Keys.ENTER);
    browser.see("#graph-status", "a cycle, a → b → a");
    browser.press(Keys.ARROW_RIGHT, Keys.TAB, Keys.ENTER, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);
    browser.press(Keys.ENTER);
    browser.see("#graph-status", "d now runs after b");
    browser.press(Keys.DELETE);
    browser.click("#graph-status", "Undo");
    browser.find(node("d")).sendKeys(Keys.ENTER, Keys.DELETE);
    browser.see("#graph-status", "d is removed");
    type("#task-name", "renamed");

    api.put("/v1/jobs/j", "{%s}", REPORTING).json(200);
    refused("Version 1 is no longer the latest");
    browser.click("#overtaken", "Continue from version 2");
    save("This makes version 3");
    String after =
        "{'name': 'renamed', 'resource': 'r.c', 'after': []},"
            + " {'name': 'e', 'resource': 'r.e', 'pivot': true, 'after': ['renamed', 'b']}";
    assertThat(definition("j")).isEqualTo(json(saga.formatted(MARKUP, url, NUMBERS, after)));
    assertThat(api.get("/v1/jobs/j").body()).contains(NUMBERS);
    browser.seeOnly("main img");
  }

  @Test
  void aRunIsStartedWatchedAndRerun() {
    requestsMayFail = true;
    CompletableFuture<Long> lastPart = new CompletableFuture<>();
    own(() -> lastPart.complete(0L));
    caller.serve(
        SUM,
        new RangeTask<Void, Long>() {
          @Override
          public KeyRange keys(Branch branch, Void none) {
            return new KeyRange(1, 3);
          }

          @Override
          public Long run(Branch branch, Void none, KeyRange part) {
            return part.last() == 3 ? lastPart.join() : part.first();
          }
        },
        barrier);
    AtomicBoolean closed = new AtomicBoolean(true);
    caller.serve(
        REPORT,
        (branch, none) -> {
          if (closed.get()) {
            throw new IllegalStateException(MARKUP);
          }
          return "";
        },
        barrier);
    api.put(
            "/v1/jobs/j",
            """
            {'plan': {'branches': [{'name': 'sum', 'resource': 'batch.sum', 'split': 3},
              {'name': 'report', 'resource': 'batch.report', 'after': ['sum'], 'retry': {'kind': 'never'}}]}}
            """)
        .json(200);
    open("/jobs/j");
    act("#summary", "Start");
    browser.seeOnly(".node", "sum Running, 2 of 3", "report Waiting");
    browser.see("#branch-detail", "Progress 66%", "Parts done 2 of 3", "Instances");
    lastPart.complete(3L);
    browser.see("#cause", "report has failed", MARKUP);

    browser.click("#summary", "j");
    act("#summary", "Start");
    browser.see("dialog", "Refused", "allows no more beside it");
    browser.click("dialog", "Cancel");
    browser.click("#runs", "job:j:");
    browser.click("#summary", "j, due");
    closed.set(false);
    act("#cause", "Rerun");
    browser.seeOnly(".node", "sum Done, 3 of 3", "report Done");
    browser.seeOnly("#cause, main img");
    browser.click("#summary", "job:j:");
    browser.see("#summary", "Committed");
  }

  @Test
  void aJobIsListedPausedStartedForATimePagedAndDeleted() {
    requestsMayFail = true;
    api.put("/v1/jobs/held", "{'every': '100ms', %s}", REPORTING).json(200);
    caller.serve(Resource.of("quick", Void.class, Void.class), (branch, none) -> null, barrier);
    api.put("/v1/jobs/j", "{%s}", REPORTING.replace(REPORT.name(), "quick")).json(200);
    for (int year = 2001; year < 2020; year++) {
      api.post("/v1/jobs/j/runs?wait=1m", "{'dueAt': '%d-06-15T12:00:00Z'}", year).json(200);
    }
    api.put("/v1/jobs/j", "{'cron': '0 0 1 1 *', 'overlap': 'allow', %s}", REPORTING).json(200);
    api.post("/v1/jobs/j/runs", "{'dueAt': '2020-06-15T12:00:00Z'}").json(202);
    open("/jobs");
    browser.see(
        "#jobs", "Every 100ms", "Held up: the run due", "Running 2020-06-1", "0 0 1 1 * UTC");
    browser.click("#jobs", "j");
    act("#summary", "Pause");
    browser.see("#summary", "Paused");
    act("#summary", "Resume");
    browser.see("#summary", "Pause…");
    assertThat(api.get("/v1/jobs/j").at(200, "/paused")).isEqualTo("false");

    browser.click("#summary", "Start");
    browser.script("arguments[0].value = '2021-06-15T12:00'", browser.find("#due"));
    browser.click("dialog", "Start");
    browser.seeOnly("h1", "j due 2021-06-15 12:00:00");
    browser.click("h1", "j");
    browser.click("#runs", "Older runs");
    browser.seeOnly("#runs td:last-child", "job:j:2001-06-15T12:00:00.000Z");

    act("#summary", "Delete");
    browser.seeOnly("#jobs td:first-child", "held");
  }

  @Test
  void aStartWhoseAnswerIsLostIsSentAgainAndMakesOneRun() {
    api.put("/v1/jobs/j", "{'overlap': 'allow', %s}", REPORTING).json(200);
    open("/jobs/j");
    browser.click("#summary", "Start");
    browser.script(
        """
        const real = fetch;
        window.fetch = async (url, options) => {
          const response = await real(url, options);
          if (options.method !== 'POST') return response;
          window.fetch = real;
          throw new TypeError('lost');
        };
        """);
    browser.click("dialog", "Start");
    browser.see("dialog", "safe to send again");
    browser.click("dialog", "Start");
    browser.seeOnly(".node", "report Queued");
    assertThat(api.get("/v1/jobs/j/runs").json(200).get("runs")).hasSize(1);
  }
}
