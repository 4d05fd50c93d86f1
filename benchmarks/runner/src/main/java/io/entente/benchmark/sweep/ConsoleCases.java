package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Case.growing;
import static io.entente.benchmark.sweep.Case.stored;
import static io.entente.benchmark.sweep.Checks.expect;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** The requests of the console's pages. */
final class ConsoleCases {
  private static final String LIST = "/v1/transactions?";
  private static final int PAGE = 10;

  /** About the bytes of one entry of an answer. */
  private static final int ENTRY_BYTES = 400;

  private final Fixture fixture;
  private final StoredData data;

  ConsoleCases(Fixture fixture, StoredData data) {
    this.fixture = fixture;
    this.data = data;
  }

  List<Case> all() {
    Case.Baseline page = fixture.echo.fixedTrip(PAGE * ENTRY_BYTES, false);
    Case.Baseline each = fixture.echo.oneTrip(ENTRY_BYTES);
    return List.of(
        onHistory("console list", page, xid -> get(LIST + "limit=" + PAGE, "transactions", PAGE)),
        onHistory("console list, stuck", page, xid -> get(LIST + "stuck=true", "transactions", 0)),
        onHistory("console show, the oldest", page, xid -> show(xid, "", "branches", 2)),
        onHistory("console search, no match", page, xid -> this::searchAll),
        stored("console configuration's history", PAGE, "versions", page, this::versions),
        stored("console job's runs", PAGE / 2, "runs", page, this::runs),
        stored("console log lines of an xid", 50, "lines", page, this::linesAmong),
        growing("console list", 10, "transactions", each, this::list),
        growing("console show", 10, "branches", each, n -> ofNew(n, "", "branches", n)),
        growing("console calls", 10, "branches", each, n -> ofNew(n, "/calls", "calls", 2 * n)),
        growing("console log lines", 10, "lines", each, this::lines),
        growing("console job's run", 10, "tasks", each, this::tasks));
  }

  private Case onHistory(
      String name, Case.Baseline baseline, Function<String, Case.Operation> withOldest) {
    return stored(
        name, StoredData.HISTORY, "transactions", baseline, n -> withOldest.apply(data.history(n)));
  }

  /** A request whose answer has this many entries in a list. */
  private Case.Operation get(String target, String list, int entries) {
    return () -> expect(entries, fixture.api.get(target).required(list).size());
  }

  private Case.Operation show(String xid, String part, String list, int entries) {
    return get("/v1/transactions/" + xid + part, list, entries);
  }

  private Case.Operation ofNew(int branches, String part, String list, int entries)
      throws IOException {
    return show(data.transaction(branches), part, list, entries);
  }

  private void searchAll() throws IOException {
    String after = "";
    while (true) {
      JsonNode page = fixture.api.get(LIST + "label=no=match" + after);
      expect(0, page.required("transactions").size());
      if (page.required("next").isNull()) {
        return;
      }
      after = "&after=" + page.path("next").asText();
    }
  }

  private Case.Operation versions(int count) throws IOException {
    return get(
        "/v1/config/" + data.configVersions(count) + "/history?limit=" + PAGE, "versions", PAGE);
  }

  private Case.Operation runs(int count) throws IOException {
    return get("/v1/jobs/" + data.job(2, count) + "/runs?limit=" + PAGE / 2, "runs", PAGE / 2);
  }

  private Case.Operation linesAmong(int others) throws IOException {
    Case.Operation search = lines(PAGE);
    data.logLines(others);
    return search;
  }

  private Case.Operation lines(int count) throws IOException {
    return get("/v1/lines?limit=1000&xid=" + data.logLines(count), "lines", count);
  }

  private Case.Operation list(int count) {
    return get(LIST + "limit=" + count + "&until=" + data.afterNew(count), "transactions", count);
  }

  private Case.Operation tasks(int count) throws IOException {
    String job = data.job(count, 1);
    return get("/v1/jobs/" + job + "/runs/" + StoredData.FIRST_RUN, "tasks", count);
  }
}
