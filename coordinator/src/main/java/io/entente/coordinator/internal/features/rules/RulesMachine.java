package io.entente.coordinator.internal.features.rules;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.dispatch.Dispatcher;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.features.calls.PlainCallMachine;
import io.entente.coordinator.internal.features.config.ConfigMachine;
import io.entente.coordinator.internal.features.revisions.DocumentEdit;
import io.entente.coordinator.internal.features.revisions.Revisions;
import io.entente.coordinator.internal.transaction.engine.Effect;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.engine.EngineSettings;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way in for all requests and plain calls, under the latest rules that are durable. */
public final class RulesMachine {
  private final Dispatcher dispatcher;
  private final EngineOutput output;
  private final Limiter limiter = new Limiter();
  private final Revisions revisions;
  private final ConfigMachine watchers;
  private final TransactionGate transactions;
  private final PlainCallMachine calls;

  /** Rules that wait for their record, by version. */
  private final Map<Long, RuleBook> coming = new HashMap<>();

  private Map<String, String> invalid;

  /** Takes an engine that has recovered, and has sent nothing yet. */
  public RulesMachine(
      EngineSettings terms,
      DurableState durable,
      Engine engine,
      Dispatcher dispatcher,
      EngineOutput output,
      StoredRules rules,
      long now) {
    this.dispatcher = dispatcher;
    this.output = output;
    revisions = new Revisions(durable, output);
    watchers = new ConfigMachine(revisions, new DocumentCodec(), output);
    transactions =
        new TransactionGate(engine, limiter, dispatcher.health(), terms.limits(), output);
    calls =
        new PlainCallMachine(
            engine, dispatcher.plainCalls(), limiter, dispatcher.health(), terms.limits());
    invalid = rules.invalid();
    follow(rules.book(), now);
  }

  /** The latest rules on disk. */
  public static StoredRules storedRules(DurableState durable) {
    Fact.Revision latest = Fact.Revision.latest(durable, Fact.Revision.RULES);
    return new StoredRules(latest == null ? null : latest.content());
  }

  /** Serves a request as the engine does, unless the rules turn it away or have it wait. */
  public void request(Request request, Principal who, Consumer<Response> to, long now) {
    if (!(request instanceof Request.AwaitConfig config)) {
      transactions.request(request, who, to, now);
      return;
    }
    try {
      watchers.await(config, who, to, now);
    } catch (RefusedException e) {
      output.release(new Effect.Reply(to, Response.Refusal.of(e)));
    }
  }

  /** Exactly one response goes to {@code to}, and it waits for no disk. */
  public void call(Message.PlainCall call, Principal who, Consumer<Response> to, long now) {
    calls.call(call, who, to, now);
  }

  /** The result holds, and new rules apply, once what has been recorded is durable. */
  public DocumentEdit.Result revise(DocumentEdit edit, @Nullable String noRoom, long now) {
    DocumentEdit.Result result = revisions.revise(edit, noRoom, now);
    if (result.changed()) {
      if (edit.rules() != null) {
        coming.put(result.version(), edit.rules());
      } else {
        watchers.changed(edit.subject());
      }
    }
    return result;
  }

  public void durable(JournalEntry entry) {
    if (entry.event() instanceof Event.CommitDecided
        || entry.event() instanceof Event.RollbackDecided) {
      transactions.decided(entry.xid());
    }
  }

  public void durable(Fact fact, long now) {
    if (fact instanceof Fact.Revision revision) {
      revisions.durable(revision);
      if (revision.subject().equals(Fact.Revision.RULES)) {
        invalid = Map.of();
        follow(requireNonNull(coming.remove(revision.version())), now);
      }
    }
  }

  private void follow(RuleBook rules, long now) {
    limiter.follow(rules, now);
    transactions.recount(now);
    dispatcher.follow(rules, now);
  }

  /** Lets in, or turns away, the work whose wait is over. It belongs at the end of each turn. */
  public void settle(long now) {
    watchers.tick(now);
    limiter.settle(now);
  }

  /** The entries of the latest rules that are not in force, and why. */
  public Map<String, String> invalid() {
    return invalid;
  }

  /** How many limits and label values it is keeping count for. */
  public int meters() {
    return limiter.meters();
  }
}
