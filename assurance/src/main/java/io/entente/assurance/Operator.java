package io.entente.assurance;

import io.entente.coordinator.internal.engine.Act;
import io.entente.coordinator.internal.engine.Branch;
import io.entente.coordinator.internal.engine.Part;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.engine.Transaction;
import io.entente.protocol.internal.BranchPlan;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Phase;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An operator who acts at random, but who does a branch's work, through its barrier, before
 * resolving it.
 */
final class Operator {
  private final World world;
  private final Node node;
  private final Plans plans;
  private final Checker checker;

  Operator(World world, Node node, Plans plans, Checker checker) {
    this.checker = checker;
    this.world = world;
    this.node = node;
    this.plans = plans;
  }

  void meddle(String xid) {
    Act.Type type = world.pick(List.of(Act.Type.values()));
    if (type != Act.Type.RESOLVE) {
      act(type, xid, null, null);
      return;
    }
    act(Act.Type.PARK, xid, null, null);
    node.tell(
        loop ->
            loop.inspect(
                xid,
                Operator::parkedCall,
                seen ->
                    seen.ifPresent(
                        call -> world.after(world.random.nextInt(50), () -> resolve(call)))));
  }

  void retry(String xid) {
    act(Act.Type.RETRY, xid, null, null);
  }

  /**
   * What it saw was durable. It looks again, so that it never resolves a later phase by mistake.
   */
  private void resolve(Parked seen) {
    Invocation call = seen.call;
    List<@Nullable Parked> now = new ArrayList<>();
    node.tell(
        loop ->
            loop.inspect(
                call.xid(), transaction -> now.add(parkedCall(transaction)), unused -> {}));
    Answer answer = now.contains(seen) ? plans.home(seen.plan).run(call) : null;
    if (answer != null
        && (answer.verdict() == Answer.Verdict.DONE
            || answer.verdict() == Answer.Verdict.REJECTED)) {
      act(
          Act.Type.RESOLVE,
          call.xid(),
          call.branch(),
          answer.verdict() == Answer.Verdict.DONE ? Act.Outcome.DONE : Act.Outcome.REJECTED);
    }
  }

  private record Parked(BranchPlan plan, Invocation call) {}

  private static @Nullable Parked parkedCall(Transaction transaction) {
    boolean decided = transaction.status().isDecided();
    return transaction.branches().stream()
        .filter(
            branch ->
                branch.isParked()
                    && (decided || branch.part() == Part.PIVOT || branch.part() == Part.SENDER))
        .findFirst()
        .map(
            branch ->
                new Parked(
                    branch.plan(),
                    new Invocation(
                        transaction.xid(),
                        transaction.began(),
                        branch.name(),
                        branch.plan().resource(),
                        phase(branch),
                        decided,
                        Json.NULL,
                        null,
                        Map.of(),
                        Map.of(),
                        null)))
        .orElse(null);
  }

  private static Phase phase(Branch branch) {
    return switch (branch.status()) {
      case CONFIRMING -> Phase.CONFIRM;
      case CANCELLING -> Phase.CANCEL;
      case COMPENSATING -> Phase.COMPENSATE;
      default -> branch.part() == Part.SENDER ? Phase.CHECK : Phase.ACTION;
    };
  }

  private void act(
      Act.Type type, String xid, @Nullable String branch, Act.@Nullable Outcome outcome) {
    node.tell(
        loop ->
            loop.act(
                List.of(
                    new Act(
                        type,
                        xid,
                        branch,
                        null,
                        outcome,
                        Principal.ANYONE,
                        "operator",
                        "by hand",
                        false)),
                results -> {
                  world.note(xid, () -> "operator's " + type + ": " + results);
                  checker.acted(type, results.get(0));
                }));
  }
}
