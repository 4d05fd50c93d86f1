package io.entente.simulation;

import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.BranchRole;
import io.entente.protocol.internal.plan.BranchUrls;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.ResourceKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes random plans of every shape. */
final class RandomPlans {
  static final String GAPLESS = "invoice";
  static final String INCREASING = "ticket";

  private final SimulatedWorld world;
  private final List<SimulatedDatabase> databases;
  private final Url url = Url.parse(SimulatedHttpService.ORIGIN);

  RandomPlans(SimulatedWorld world, List<SimulatedDatabase> databases) {
    this.world = world;
    this.databases = databases;
  }

  Plan tcc(String xid) {
    return plan(
        xid,
        Mode.TCC,
        false,
        withCallbacks(graph("b", ResourceKind.TCC, 1 + world.random.nextInt(4), List.of())),
        null);
  }

  /** With a pivot, every step is before it or after it. */
  Plan saga(String xid) {
    boolean hasPivot = world.chance(0.5);
    List<BranchPlan> steps =
        graph("b", ResourceKind.STEP, world.random.nextInt(4) + (hasPivot ? 0 : 1), List.of());
    if (hasPivot) {
      steps.add(
          branch("pivot", ResourceKind.ACTION)
              .withRole(BranchRole.PIVOT)
              .withAfter(steps.stream().map(BranchPlan::name).toList()));
      steps.addAll(graph("later", ResourceKind.ACTION, world.random.nextInt(3), List.of("pivot")));
    }
    return plan(xid, Mode.SAGA, false, withCallbacks(steps), null);
  }

  Plan message(String xid) {
    boolean open = world.chance(0.8);
    return plan(
        xid,
        Mode.MESSAGE,
        open,
        withCallbacks(graph("b", ResourceKind.ACTION, 1 + world.random.nextInt(3), List.of())),
        open
            ? BranchPlan.sender(
                SimulatedService.resource(world.pick(databases), ResourceKind.OUTBOX))
            : null);
  }

  Plan open(String xid) {
    return plan(xid, Mode.TCC, true, List.of(), null);
  }

  /** What an open transaction's code adds, in order. */
  List<BranchPlan> script() {
    List<BranchPlan> script = withCallbacks(new ArrayList<>());
    double sql = world.pick(List.of(0.0, 0.0, 0.5, 1.0));
    for (int i = world.random.nextInt(4); i > 0; i--) {
      if (world.chance(sql)) {
        script.add(
            BranchPlan.of(
                    "b" + i,
                    SimulatedService.resource(world.pick(databases), ResourceKind.UNDO),
                    Json.NULL,
                    List.of())
                .runByCaller());
        continue;
      }
      BranchPlan branch = branch("b" + i, world.chance(0.5) ? ResourceKind.TCC : ResourceKind.STEP);
      script.add(branch.urls() == null && world.chance(0.35) ? branch.runByCaller() : branch);
    }
    return script;
  }

  /** So few that transactions meet. */
  List<String> rows() {
    return IntStream.range(0, 1 + world.random.nextInt(2))
        .mapToObj(i -> "row" + world.random.nextInt(4))
        .toList();
  }

  SimulatedDatabase home(BranchPlan branch) {
    return databases.stream()
        .filter(each -> branch.resource().startsWith(each.name))
        .findAny()
        .orElse(databases.get(0));
  }

  private Plan plan(
      String xid, Mode mode, boolean open, List<BranchPlan> branches, @Nullable BranchPlan check) {
    return new Plan(
        xid,
        mode,
        open,
        world.chance(0.3) ? 1 + world.random.nextInt(300) : 0,
        Map.of(),
        branches,
        policy(),
        check,
        mode == Mode.MESSAGE && world.chance(0.2) ? 1 + world.random.nextInt(1000) : 0,
        null,
        null,
        world.chance(0.2) ? List.of(GAPLESS) : List.of());
  }

  private List<BranchPlan> graph(String prefix, ResourceKind kind, int size, List<String> roots) {
    List<BranchPlan> graph = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      List<String> after =
          graph.stream().map(BranchPlan::name).filter(name -> world.chance(0.5)).toList();
      graph.add(branch(prefix + i, kind).withAfter(after.isEmpty() ? roots : after));
    }
    return graph;
  }

  private List<BranchPlan> withCallbacks(List<BranchPlan> branches) {
    for (BranchRole role : List.of(BranchRole.AFTER_COMMIT, BranchRole.AFTER_ROLLBACK)) {
      if (world.chance(0.1)) {
        branches.add(
            branch(role.name().toLowerCase(Locale.ROOT), ResourceKind.ACTION).withRole(role));
      }
    }
    return branches;
  }

  private BranchPlan branch(String name, ResourceKind kind) {
    BranchPlan branch =
        BranchPlan.of(
                name, SimulatedService.resource(world.pick(databases), kind), Json.NULL, List.of())
            .withRetry(policy());
    return world.chance(0.2)
        ? branch.at(
            kind == ResourceKind.TCC
                ? new BranchUrls(true, url, url, url)
                : BranchUrls.step(url, url))
        : branch;
  }

  private @Nullable RetryPolicy policy() {
    if (world.chance(0.9)) {
      return null;
    }
    RetryPolicy policy = RetryPolicy.fixed(Duration.ofMillis(1 + world.random.nextInt(200)));
    return world.chance(0.5)
        ? policy.maxAttempts(1 + world.random.nextInt(3))
        : policy.maxElapsed(Duration.ofMillis(1 + world.random.nextInt(1000)));
  }
}
