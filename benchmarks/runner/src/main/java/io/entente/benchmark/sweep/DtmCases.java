package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Case.growing;
import static io.entente.benchmark.sweep.Case.stored;
import static io.entente.benchmark.sweep.Checks.expect;
import static io.entente.benchmark.sweep.Inputs.names;
import static io.entente.benchmark.sweep.Inputs.newKey;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** DTM's protocol. */
final class DtmCases {
  private static final String BASE = "/api/dtmsvr/";
  private static final String PAYLOAD = "{\"account\": \"A-1\", \"amount\": 100}";

  private final Fixture fixture;
  private final JsonClient api;
  private final StoredData data;

  DtmCases(Fixture fixture, StoredData data) {
    this.fixture = fixture;
    this.data = data;
    api = fixture.api;
  }

  List<Case> all() {
    Case.Baseline steps = fixture.echo.syncForEach();
    Case.Baseline write = fixture.echo.fixedTrip(Inputs.ITEM_BYTES, true);
    return List.of(
        growing("DTM saga", 2, "steps", steps, n -> () -> submit("saga", n, PAYLOAD)),
        growing("DTM saga", 10_000, "bytes", fixture.echo.twoSyncs(1), this::text),
        growing("DTM message", 2, "steps", steps, n -> () -> submit("msg", n, PAYLOAD)),
        growing("DTM TCC", 1, "branches", steps, n -> () -> tcc(n)),
        growing("DTM query", 2, "steps", fixture.echo.oneTrip(Inputs.ITEM_BYTES), this::query),
        stored("DTM saga, then all", StoredData.HISTORY, "transactions", write, this::newest));
  }

  private void post(String route, Map<String, Object> body) throws IOException {
    expect("SUCCESS", api.post(BASE + route, body).path("dtm_result").asText());
  }

  private String submit(String type, int steps, String payload) throws IOException {
    String gid = newKey();
    Map<String, String> step =
        Map.of(
            "action", fixture.participant + "/action",
            "compensate", fixture.participant + "/compensate");
    post(
        "submit",
        Map.of(
            "gid",
            gid,
            "trans_type",
            type,
            "steps",
            Collections.nCopies(steps, step),
            "payloads",
            Collections.nCopies(steps, payload),
            "wait_result",
            true));
    return gid;
  }

  private Case.Operation text(int bytes) {
    String text = "x".repeat(bytes);
    return () -> submit("saga", 1, text);
  }

  private void tcc(int branches) throws IOException {
    String gid = newKey();
    post("prepare", Map.of("gid", gid, "trans_type", "tcc"));
    for (String name : names(branches)) {
      post(
          "registerBranch",
          Map.of(
              "gid",
              gid,
              "trans_type",
              "tcc",
              "branch_id",
              name,
              "data",
              PAYLOAD,
              "confirm",
              fixture.participant + "/confirm",
              "cancel",
              fixture.participant + "/cancel"));
    }
    post("submit", Map.of("gid", gid, "trans_type", "tcc", "wait_result", true));
  }

  /** DTM has a branch for the action, and one for the compensation. */
  private Case.Operation query(int steps) throws IOException {
    String gid = submit("saga", steps, PAYLOAD);
    return () -> expect(2 * steps, api.get(BASE + "query?gid=" + gid).path("branches").size());
  }

  private Case.Operation newest(int history) {
    data.history(history);
    return () -> {
      String gid = submit("saga", 1, PAYLOAD);
      expect(gid, api.get(BASE + "all?limit=1").at("/transactions/0/gid").asText());
    };
  }
}
