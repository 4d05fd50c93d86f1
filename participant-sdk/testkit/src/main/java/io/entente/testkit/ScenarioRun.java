package io.entente.testkit;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One branch's way through a scenario. */
final class ScenarioRun {
  private static final int ATTEMPTS = 3;
  private static final int ANSWER_SECONDS = 30;

  private final ScriptedCoordinator coordinator;
  private final FaultInjector faults;
  private final String resource;
  private final Json input;
  private final String xid = "check-" + UUID.randomUUID();
  private final long began = TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis());

  /** The forward call's result, once the coordinator has heard it. */
  private @Nullable Json result;

  ScenarioRun(ScriptedCoordinator coordinator, FaultInjector faults, String resource, Json input) {
    this.coordinator = coordinator;
    this.faults = faults;
    this.resource = resource;
    this.input = input;
  }

  /** Returns why the transaction could not go on after this move, or null if it can. */
  @Nullable String play(CallScenario.Move move) {
    Phase phase = move.phase();
    switch (move.fate()) {
      case ANSWERED -> {
        return insist(phase, call(0, phase).join());
      }
      case LOST, CRASHED -> {
        faults.crash(move.fate() == CallScenario.Fate.CRASHED);
        call(1, phase).join();
        faults.crash(false);
        return null;
      }
      default -> {
        faults.race(2);
        CompletableFuture<Answer> rival =
            call(1, move.fate() == CallScenario.Fate.RACED ? CallScenario.forwardOf(phase) : phase);
        Answer answer = call(0, phase).join();
        rival.join();
        return insist(phase, answer);
      }
    }
  }

  /** A failure is tried again, since the loser of a race may meet a deadlock. */
  private @Nullable String insist(Phase phase, Answer first) {
    Answer answer = first;
    for (int attempt = 1;
        attempt < ATTEMPTS && answer.verdict() == Answer.Verdict.FAILED;
        attempt++) {
      answer = call(0, phase).join();
    }
    if (answer.verdict() != Answer.Verdict.DONE) {
      return phase
          + (answer.verdict() == Answer.Verdict.REJECTED ? " was rejected: " : " keeps failing: ")
          + answer.explanation();
    } else if (phase.isForward()) {
      result = requireNonNullElse(answer.result(), Json.NULL);
    }
    return null;
  }

  private CompletableFuture<Answer> call(int instance, Phase phase) {
    Invocation call =
        new Invocation(
            xid,
            began,
            "checked",
            resource,
            phase,
            !phase.isForward(),
            input,
            phase.isForward() ? null : result,
            Map.of(),
            Map.of(),
            null);
    return coordinator
        .call(instance, call)
        .completeOnTimeout(
            Answer.of(Answer.Verdict.HOPELESS, "no answer in " + ANSWER_SECONDS + " seconds"),
            ANSWER_SECONDS,
            SECONDS);
  }
}
