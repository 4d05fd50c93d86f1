package io.entente.coordinator.internal.features.jobs;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.http.Unrepeatable;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.RouteContext;
import io.entente.coordinator.internal.loop.LoopContext;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.internal.plan.JobNames;
import java.util.List;
import java.util.Map;

/** Stored plans with timetables; see docs/extras/jobs.md. */
public final class JobsFeature implements Feature {
  @Override
  public List<Object> commands(Map<String, String> environment, Terminal terminal) {
    return List.of(new JobCommand(environment, terminal));
  }

  @Override
  public void install(LoopContext loop) {
    loop.machines().add(new JobMachine(loop.state(), loop.engine(), loop.output(), loop::noRoom));
    loop.machines().treatAsLongRunning(plan -> JobNames.isRun(plan.xid()));
  }

  @Override
  public List<Route> routes(RouteContext api) {
    return new JobRoutes(api.gateway(), api.journal(), api.replies(), api.workers()).routes();
  }

  /** Sent again, a start might run the job twice. */
  @Override
  public Map<String, Unrepeatable> unrepeatable() {
    return Map.of("/v1/jobs/", Unrepeatable.ORDER);
  }

  /** A job may have run since the backup, and a second run would be new to every barrier. */
  @Override
  public List<Fact> afterRestore(DurableState backup, long now) {
    return backup.facts(JobClock.PREFIX, JobClock.class).stream()
        .<Fact>map(each -> each.restored(now))
        .toList();
  }
}
