package io.entente.coordinator.internal.transaction.engine;

import io.entente.coordinator.internal.transaction.state.SizeEstimator;
import io.entente.protocol.internal.Json;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rations memory among results, which admission cannot foresee. Past the limit on open
 * transactions, a result is kept only with room set aside for all that its transaction may still
 * get. Otherwise the first results of many could fill the memory that any one of them needs to
 * finish.
 */
final class ResultMemory {
  private final EngineSettings terms;
  private final ActiveTransactions ledger;
  private final Set<PendingCall> turnedAway = new LinkedHashSet<>();
  private long reserved;

  ResultMemory(EngineSettings terms, ActiveTransactions ledger) {
    this.terms = terms;
    this.ledger = ledger;
  }

  boolean admits(PendingCall call, Json result) {
    ActiveTransaction run = call.run;
    if (result.size() <= SizeEstimator.SMALL_RESULT
        || run.reserved > 0
        || ledger.weight() <= terms.maxOpenBytes()) {
      return true;
    }
    long unfinished =
        run.transaction.plan().open()
            ? terms.limits().branches()
            : run.transaction.branches().stream().filter(branch -> branch.result() == null).count();
    long need =
        SizeEstimator.ofPayload(
            Math.min(terms.limits().requestBytes(), unfinished * terms.limits().payloadBytes()));
    // One transaction at a time may go on even if the whole reserve is less than it could need.
    if (ledger.weight() + (reserved == 0 ? 0 : reserved + need) > terms.hardOpenBytes()) {
      turnedAway.add(call);
      return false;
    }
    turnedAway.remove(call);
    run.reserved = need;
    reserved += need;
    return true;
  }

  /** Frees what was set aside for a transaction, once it has been decided and again at its end. */
  void release(ActiveTransaction run) {
    reserved -= run.reserved;
    run.reserved = 0;
  }

  /** The call that was turned away first and still waits for its next attempt, or null. */
  @Nullable PendingCall nextTurnedAway() {
    for (Iterator<PendingCall> each = turnedAway.iterator(); each.hasNext(); ) {
      PendingCall call = each.next();
      each.remove();
      if (call.queued) {
        return call;
      }
    }
    return null;
  }
}
