package io.entente.coordinator.internal.features.sequences;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.RouteContext;
import io.entente.coordinator.internal.loop.LoopContext;
import io.entente.coordinator.internal.loop.StateMachines;
import io.entente.coordinator.internal.storage.journal.JournalReader;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Sequences and Snowflake worker numbers; see docs/extras/sequences.md. */
public final class SequencesFeature implements Feature {
  @Override
  public List<Object> commands(Map<String, String> environment, Terminal terminal) {
    return List.of(new SequenceCommand(environment, terminal));
  }

  @Override
  public void install(LoopContext loop) {
    StateMachines machines = loop.machines();
    SequenceMachine sequences =
        machines.add(
            new SequenceMachine(
                loop.state(),
                loop.output(),
                loop.environment(),
                loop.settings().limits().nameLength()));
    WorkerLeases workers = new WorkerLeases(loop.state(), loop.output(), loop.random());
    machines.drawNumbersFrom(sequences);
    machines.answer(Request.Draw.class, (draw, who, now) -> sequences.draw(draw, who));
    machines.answer(
        Request.DefineSequence.class,
        (definition, who, now) ->
            sequences.define(definition, loop.engine().isRestoreUnsettled(), who));
    machines.answer(
        Request.ReleaseSequence.class, (release, who, now) -> sequences.release(release, who));
    machines.answer(Request.LeaseWorker.class, workers::lease);
  }

  @Override
  public List<Route> routes(RouteContext api) {
    return new SequenceRoutes(api).routes();
  }

  /** Numbers may have been given out since the backup, so each sequence is held. */
  @Override
  public List<Fact> afterRestore(DurableState backup, long now) {
    List<Fact> facts = new ArrayList<>(List.of(WorkerLeases.afterRestore(backup, now)));
    backup
        .facts(StoredSequence.PREFIX, StoredSequence.class)
        .forEach(each -> facts.add(each.at(each.next(), true)));
    return facts;
  }

  @Override
  public List<String> verify(JournalReader journal, Map<String, Long> highestNumbers) {
    Map<String, Long> highest = new TreeMap<>(highestNumbers);
    journal.forEachFact(
        DrawnNumber.PREFIX,
        DrawnNumber.class,
        drawn -> highest.merge(drawn.sequence(), drawn.value(), Math::max));
    journal.facts(StoredSequence.PREFIX, StoredSequence.class).stream()
        .filter(each -> each.next() > highest.getOrDefault(each.name(), -1L))
        .forEach(each -> highest.remove(each.name()));
    return highest.entrySet().stream()
        .map(
            each ->
                "sequence "
                    + Text.quote(each.getKey())
                    + " would give "
                    + each.getValue()
                    + " out again")
        .toList();
  }
}
