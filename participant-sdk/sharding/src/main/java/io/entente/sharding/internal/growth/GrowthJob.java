package io.entente.sharding.internal.growth;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.KeyRange;
import io.entente.sdk.RangeTask;
import io.entente.sdk.Resource;
import io.entente.sharding.internal.rule.ShardDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A growth as a job: a split copy, whose keys number the shards that move, and then the switch. The
 * tasks write several databases, so they rely on the fences, and have no barrier.
 */
public final class GrowthJob {
  private static final int MAX_PARTS = 256;

  private final Entente entente;
  private final CoordinatorApi coordinator;
  private final Map<String, ShardDatabase> databases;
  private final String route;
  private final Resource<GrowthPlan, Long> copy;
  private final Resource<GrowthPlan, SwitchResult> change;

  public GrowthJob(
      Entente entente,
      String rule,
      CoordinatorApi coordinator,
      Map<String, ShardDatabase> databases) {
    this.entente = entente;
    this.coordinator = coordinator;
    this.databases = databases;
    route = "/v1/jobs/" + rule + ".grow";
    copy = Resource.of(rule + ".grow.copy", GrowthPlan.class, Long.class);
    change = Resource.of(rule + ".grow.switch", GrowthPlan.class, SwitchResult.class);
  }

  public void serve(Duration patience) {
    entente.serve(copy, new Copy(), Barrier.none());
    Action<GrowthPlan, SwitchResult> action =
        (branch, move) ->
            new ShardSwitch(move, databases, coordinator, patience, () -> branch.progress(0, 1))
                .run();
    entente.serve(change, action, Barrier.none());
  }

  private final class Copy implements RangeTask<GrowthPlan, Long> {
    @Override
    public KeyRange keys(Branch branch, GrowthPlan move) throws SQLException {
      move.prepare(databases);
      return new KeyRange(0, move.parts(databases).size() - 1L);
    }

    /** If a table is added meanwhile, the numbers shift. The switch copies what that leaves out. */
    @Override
    public Long run(Branch branch, GrowthPlan move, KeyRange range) throws SQLException {
      List<GrowthPlan.Part> parts =
          move.parts(databases).subList((int) range.first(), (int) range.last() + 1);
      long rows = 0;
      for (GrowthPlan.Part part : parts) {
        int done = parts.indexOf(part);
        rows += part.copy(databases, () -> branch.progress(done, parts.size())).rows();
      }
      return rows;
    }
  }

  public SwitchResult run(GrowthPlan move) throws SQLException, IOException {
    move.to().forEach(name -> ShardDatabase.named(databases, name));
    List<GrowthPlan.Part> parts = move.parts(databases);
    move.prepare(databases);
    for (GrowthPlan.Part part : parts) {
      part.mover(databases);
    }
    int split = Math.max(1, Math.min(parts.size(), MAX_PARTS));
    List<Map<String, Object>> tasks =
        List.of(
            Map.of(
                "name",
                "copy",
                "resource",
                copy.name(),
                "input",
                move,
                "split",
                split,
                "callTimeout",
                "60s"),
            Map.of(
                "name",
                "switch",
                "resource",
                change.name(),
                "input",
                move,
                "after",
                List.of("copy"),
                "callTimeout",
                "30s"));
    coordinator.send("PUT", route, Map.of("plan", Map.of("branches", tasks)));
    JsonNode run = coordinator.send("POST", route + "/runs", Map.of());
    String xid = run.path("xid").asText();
    String again = route + "/runs/" + run.path("dueAt").asText() + "?wait=1s";
    while (!run.path("state").asText().equals("done")) {
      if (run.path("state").asText().equals("rolled-back")) {
        throw new IOException(xid + " has been rolled back");
      }
      for (JsonNode task : run.path("tasks")) {
        if (task.path("state").asText().equals("failed")) {
          throw new IOException(xid + " has failed; mend the cause, and rerun it: " + task);
        }
      }
      run = coordinator.send("GET", again, null);
    }
    return coordinator.result(xid, "switch", SwitchResult.class);
  }
}
