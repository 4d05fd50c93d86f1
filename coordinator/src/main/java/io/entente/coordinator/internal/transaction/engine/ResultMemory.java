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
  private final EngineSettings settings;
  private final ActiveTransactions transactions;
  private final Set<PendingCall> turnedAway = new LinkedHashSet<>();
  private long reserved;

  ResultMemory(EngineSettings settings, ActiveTransactions transactions) {
    this.settings = settings;
    this.transactions = transactions;
  }

  boolean admits(PendingCall call, Json result) {
    ActiveTransaction active = call.active;
    if (result.size() <= SizeEstimator.SMALL_RESULT
        || active.reserved > 0
        || transactions.weight() <= settings.maxOpenBytes()) {
      return true;
    }
    long unfinished =
        active.transaction.plan().open()
            ? settings.limits().branches()
            : active.transaction.branches().stream()
                .filter(branch -> branch.result() == null)
                .count();
    long need =
        SizeEstimator.ofPayload(
            Math.min(
                settings.limits().requestBytes(), unfinished * settings.limits().payloadBytes()));
    // One transaction at a time may go on even if the whole reserve is less than it could need.
    if (transactions.weight() + (reserved == 0 ? 0 : reserved + need) > settings.hardOpenBytes()) {
      turnedAway.add(call);
      return false;
    }
    turnedAway.remove(call);
    active.reserved = need;
    reserved += need;
    return true;
  }

  /** Frees what was set aside for a transaction, once it has been decided and again at its end. */
  void release(ActiveTransaction active) {
    reserved -= active.reserved;
    active.reserved = 0;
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
