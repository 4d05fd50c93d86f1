package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Case.growing;
import static io.entente.benchmark.sweep.Case.stored;
import static io.entente.benchmark.sweep.Checks.expect;
import static io.entente.benchmark.sweep.Inputs.names;
import static io.entente.benchmark.sweep.Inputs.newKey;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** The HTTP API, as a caller in another language uses it. */
final class HttpCases {
  private final Fixture fixture;
  private final JsonClient api;
  private final StoredData data;

  HttpCases(Fixture fixture, StoredData data) {
    this.fixture = fixture;
    this.data = data;
    api = fixture.api;
  }

  List<Case> all() {
    Case.Baseline plan = fixture.echo.twoSyncs(Inputs.ITEM_BYTES);
    Case.Baseline write = fixture.echo.oneSync(Inputs.ITEM_BYTES);
    Case.Baseline steps = fixture.echo.syncForEach();
    Case.Baseline draw = fixture.echo.fixedTrip(Inputs.ITEM_BYTES, true);
    return List.of(
        growing("HTTP TCC", 5, "branches", plan, n -> toUrls("tcc", n, Inputs.ENTRY)),
        growing("HTTP TCC", 10_000, "bytes", fixture.echo.twoSyncs(1), this::text),
        growing("HTTP TCC", 100, "records", plan, n -> toUrls("tcc", 1, Inputs.accounts(n))),
        growing("HTTP saga", 2, "steps", steps, n -> toUrls("saga", n, Inputs.ENTRY)),
        growing("HTTP message", 10, "receivers", write, n -> toUrls("message", n, Inputs.ENTRY)),
        growing("HTTP open transaction", 2, "calls", steps, n -> () -> open(n)),
        growing("HTTP durable body", 2, "signals", steps, n -> () -> signalledBody(n)),
        growing("HTTP plain call", 10_000, "bytes", fixture.echo.oneTrip(1), this::call),
        stored("HTTP gapless sequence, a new key", 10, "keys", draw, this::draw),
        growing("HTTP rules, put and cleared", 10, "limits", plan, this::rules),
        growing("HTTP configuration, put", 50, "keys", write, n -> () -> config(n)),
        growing("HTTP job, put", 10, "tasks", write, this::putJob),
        growing("HTTP job, a run", 10, "tasks", plan, this::runJob));
  }

  private Map<String, Object> branch(String mode, String name, Object input) {
    List<String> phases =
        switch (mode) {
          case "tcc" -> List.of("try", "confirm", "cancel");
          case "saga" -> List.of("action", "compensate");
          default -> List.of("action");
        };
    Map<String, String> urls =
        phases.stream()
            .collect(Collectors.toMap(phase -> phase, phase -> fixture.participant + "/" + phase));
    return Map.of("name", name, "urls", urls, "input", input);
  }

  private Case.Operation toUrls(String mode, int count, Object input) {
    List<Map<String, Object>> branches =
        names(count).stream().map(name -> branch(mode, name, input)).toList();
    return () -> expect(count, api.commit(Inputs.plan(mode, branches)).path("branches").size());
  }

  private Case.Operation text(int bytes) {
    return toUrls("tcc", 1, "x".repeat(bytes));
  }

  private void open(int calls) throws IOException {
    String xid = newKey();
    api.post("/v1/transactions", Map.of("xid", xid, "mode", "tcc", "open", true));
    for (String name : names(calls)) {
      api.post("/v1/transactions/" + xid + "/branches", branch("tcc", name, Inputs.ENTRY));
    }
    JsonNode transaction = api.post("/v1/transactions/" + xid + "/commit", Map.of());
    expect("COMMITTED", transaction.path("status").asText());
    expect(calls, transaction.path("branches").size());
  }

  private void signalledBody(int signals) throws IOException {
    String xid = newKey();
    Map<String, Object> body = Map.of("resource", Handlers.SIGNALS.name(), "input", signals);
    api.post("/v1/transactions?wait=0", Map.of("xid", xid, "mode", "saga", "body", body));
    for (String name : names(signals)) {
      api.post(
          "/v1/transactions/" + xid + "/signals/" + name, Map.of("outcome", "done", "result", 1));
    }
    expect(
        signals, api.get("/v1/transactions/" + xid + "?wait=1m").at("/branches/0/result").asInt());
  }

  private Case.Operation call(int bytes) {
    String text = "x".repeat(bytes);
    String route = "/v1/calls/" + Handlers.CALL.name();
    return () -> expect(text, api.post(route, Map.of("input", text)).path("result").asText());
  }

  private Case.Operation draw(int keys) throws Exception {
    String route = "/v1/sequences/keyed-" + keys;
    api.put(route, Map.of("kind", "gapless"));
    AtomicLong last = new AtomicLong();
    Case.Operation draw =
        () ->
            expect(
                last.incrementAndGet(),
                api.post(route + "/next", Map.of("key", newKey())).path("value").asLong());
    for (int i = 0; i < keys; i++) {
      draw.run();
    }
    return draw;
  }

  private Case.Operation rules(int limits) {
    Map<String, Object> rules = Inputs.rules(limits);
    return () -> {
      long version = api.put("/v1/rules", rules).path("version").asLong();
      expect(version + 1, api.put("/v1/rules", Map.of()).path("version").asLong());
    };
  }

  private void config(int keys) throws IOException {
    JsonNode applied = api.put("/v1/config/put-" + keys, Inputs.newConfig(keys));
    expect(false, applied.path("changes").isEmpty());
  }

  /** Two definitions take turns, so that each request changes the job. */
  private Case.Operation putJob(int tasks) {
    List<Map<String, Object>> jobs = List.of(Inputs.job(tasks), Inputs.job(tasks - 1));
    AtomicLong last = new AtomicLong();
    return () -> {
      long version = last.incrementAndGet();
      JsonNode job = api.put("/v1/jobs/put-" + tasks, jobs.get((int) (version % 2)));
      expect(version, job.path("version").asLong());
    };
  }

  private Case.Operation runJob(int tasks) throws IOException {
    String job = data.job(tasks, 0);
    AtomicLong runs = new AtomicLong();
    return () -> data.runJob(job, runs.getAndIncrement());
  }
}
