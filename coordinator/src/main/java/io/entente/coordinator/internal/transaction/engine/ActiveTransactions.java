package io.entente.coordinator.internal.transaction.engine;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.transaction.state.BarrierMarks;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.EndedBodies;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.JournalClock;
import io.entente.coordinator.internal.transaction.state.SuspendedCounts;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The transactions in memory. Every event goes through here. One leaves once its end or its
 * suspension is durable, and a suspended one comes back with its next event.
 */
final class ActiveTransactions {
  private final EngineOutput output;
  private final DurableState durable;
  private final EngineEnvironment environment;
  private final Map<String, ActiveTransaction> runs = new LinkedHashMap<>();

  /** Those that are neither long-running nor only waiting, in the order in which they became so. */
  private final Set<ActiveTransaction> moving = new LinkedHashSet<>();

  /** Those that may wait, and have changed since they were last reviewed. */
  private final Set<ActiveTransaction> changed = new LinkedHashSet<>();

  private final SuspendedCache suspended;
  private final Consumer<ActiveTransaction> whenRead;
  private SuspendedCounts counts;
  private EndedBodies endedBodies;
  private long clock;

  /** How far the log's clock is ahead. */
  final long offsetMs;

  private long lastBegan;
  private long weight;

  /** The xids of those that are stuck, by {@code began}. */
  private final Map<Long, String> stuck = new TreeMap<>();

  /** Takes what prepares a suspended transaction that has been read from disk. */
  ActiveTransactions(
      EngineSettings settings,
      EngineOutput output,
      DurableState durable,
      EngineEnvironment environment,
      Consumer<ActiveTransaction> whenRead) {
    this.whenRead = whenRead;
    suspended = new SuspendedCache(settings);
    counts = SuspendedCounts.of(durable);
    endedBodies = EndedBodies.of(durable);
    this.environment = environment;
    this.output = output;
    this.durable = durable;
    lastBegan = durable.lastBegan();
    offsetMs = JournalClock.of(durable).offsetMs();
  }

  /** Comes before each command. */
  void nextCommand(long now) {
    clock = now;
    suspended.trim();
  }

  /** Looks in memory and then on disk, where the others have finished or are suspended. */
  @Nullable ActiveTransaction find(String xid) {
    ActiveTransaction active = runs.get(xid);
    active = active != null ? active : suspended.get(xid);
    if (active != null) {
      return active;
    }
    TransactionState stored = durable.find(xid);
    if (stored == null) {
      return null;
    }
    active = new ActiveTransaction(stored, false, clock);
    if (stored.waits().suspension() != null) {
      suspended.add(active);
      whenRead.accept(active);
    } else if (!stored.status().isFinished()) {
      throw new IllegalStateException("open transaction " + Text.quote(xid) + " was not recovered");
    }
    return active;
  }

  @Nullable ActiveTransaction inMemory(String xid) {
    return runs.get(xid);
  }

  ActiveTransaction existing(String xid) {
    ActiveTransaction active = find(xid);
    if (active == null) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND,
          "no transaction has the xid "
              + Text.quote(xid)
              + ": it has not begun, or it finished longer ago than the retention");
    }
    return active;
  }

  /** Given a {@code began} that is not 0, it finds that transaction alone. */
  ActiveTransaction existing(String xid, long began) {
    ActiveTransaction active = existing(xid);
    if (began != 0 && began != active.transaction.began()) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND,
          "the transaction that began at "
              + began
              + " is gone, and another has the xid "
              + Text.quote(xid));
    }
    return active;
  }

  List<String> thoseThatWaited(List<String> xids) {
    checkCount(xids);
    return xids.stream().filter(durable::hasWaited).toList();
  }

  private static void checkCount(List<String> xids) {
    if (xids.size() > Request.CheckUnused.MAX_XIDS) {
      throw new RefusedException(
          ErrorCode.TOO_LARGE,
          "one request checks at most " + Request.CheckUnused.MAX_XIDS + " xids");
    }
  }

  void checkUnused(List<String> xids) {
    checkCount(xids);
    for (String xid : xids) {
      if (find(xid) != null) {
        throw new RefusedException(ErrorCode.CONFLICT, "xid " + Text.quote(xid) + " is in use");
      }
    }
  }

  long nextBegan(long now) {
    return Math.max(lastBegan + 1, (now + offsetMs) * 1000);
  }

  /** Records a transaction that was made with {@link #nextBegan}. */
  ActiveTransaction begin(TransactionState transaction) {
    lastBegan = transaction.began();
    output.record(transaction.firstEntry());
    return adopt(transaction);
  }

  ActiveTransaction adopt(TransactionState transaction) {
    return enter(
        new ActiveTransaction(transaction, environment.isLongRunning(transaction.plan()), clock));
  }

  private ActiveTransaction enter(ActiveTransaction active) {
    runs.put(active.transaction.xid(), active);
    active.inMemory = true;
    if (active.transaction.plan().body() != null && active.transaction.waits().wasEverSuspended()) {
      active.resumed = nextBegan(clock);
    }
    if (!active.longRunning) {
      moving.add(active);
    }
    count(active.transaction, 1);
    return active;
  }

  void record(ActiveTransaction active, Event event) {
    resume(active, event.at());
    append(active, event);
    noteChange(active);
    TransactionState transaction = active.transaction;
    if (event instanceof Event.Finished
        && transaction.plan().body() != null
        && transaction.waits().wasEverSuspended()) {
      endedBodies = endedBodies.plus(transaction.began(), event.at() + offsetMs);
      output.record(endedBodies);
    }
  }

  private void append(ActiveTransaction active, Event event) {
    count(active.transaction, -1);
    output.record(active.transaction.append(event));
    count(active.transaction, 1);
  }

  /** Takes a time on the log's clock. */
  void suspend(ActiveTransaction active, long wakeAt, long now) {
    append(active, active.transaction.waits().suspend(now, wakeAt));
    countSuspended(active, 1);
  }

  /** Does nothing to one that is not suspended. */
  void resume(ActiveTransaction active, long now) {
    if (active.transaction.waits().suspension() == null) {
      return;
    } else if (!active.equals(inMemory(active.transaction.xid()))) {
      suspended.remove(active);
      enter(active);
    }
    countSuspended(active, -1);
    append(active, active.transaction.waits().resume(now));
    noteChange(active);
  }

  private void countSuspended(ActiveTransaction active, int change) {
    counts = counts.plus(active.transaction, change);
    output.record(counts);
  }

  SuspendedCounts suspendedCounts() {
    return counts;
  }

  /** Lets a transaction go whose suspension is durable. */
  void evict(ActiveTransaction active) {
    suspended.add(forget(active.transaction.xid()));
  }

  void noteChange(ActiveTransaction active) {
    if (active.transaction.waits().mayWait()) {
      changed.add(active);
    }
  }

  /** One that may wait and has changed, or null. */
  @Nullable ActiveTransaction nextChanged() {
    return changed.isEmpty() ? null : changed.iterator().next();
  }

  void reviewed(ActiveTransaction active) {
    changed.remove(active);
  }

  ActiveTransaction forget(String xid) {
    ActiveTransaction active = requireNonNull(runs.remove(xid));
    active.inMemory = false;
    if (active.transaction.status().isFinished()) {
      active.calls.values().forEach(PendingCall::forget);
    }
    moving.remove(active);
    count(active.transaction, -1);
    return active;
  }

  private void count(TransactionState transaction, int sign) {
    weight += sign * transaction.weight();
    if (transaction.isStuck() && sign > 0) {
      stuck.put(transaction.began(), transaction.xid());
    } else if (transaction.isStuck()) {
      stuck.remove(transaction.began());
    }
  }

  /** Gives one that may wait its place among the oldest, or none while it is idle. */
  void rank(ActiveTransaction active, boolean idle) {
    if (idle || active.rankedSince != active.transaction.activeSince()) {
      moving.remove(active);
    }
    if (!idle && !active.longRunning) {
      moving.add(active);
    }
    active.rankedSince = active.transaction.activeSince();
  }

  Collection<ActiveTransaction> moving() {
    return moving;
  }

  Collection<ActiveTransaction> runs() {
    return runs.values();
  }

  /** The lowest marks that any transaction has now, or can be given later. */
  Response.PurgeMarks purgeMarks() {
    Response.PurgeMarks stored = durable.suspendedMarks();
    long all = Math.min(Math.min(stored.all(), endedBodies.hold(clock + offsetMs)), lastBegan + 1);
    long unlessWaited = Math.min(stored.unlessWaited(), lastBegan + 1);
    for (ActiveTransaction active : runs()) {
      TransactionState each = active.transaction;
      boolean waited = each.waits().wasEverSuspended();
      all = Math.min(all, waited ? BarrierMarks.oldest(each) : each.began());
      unlessWaited =
          Math.min(
              unlessWaited,
              waited && each.plan().body() == null
                  ? BarrierMarks.next(each)
                  : Math.max(each.began(), active.resumed));
    }
    return new Response.PurgeMarks(all, unlessWaited);
  }

  long weight() {
    return weight;
  }

  /** Their xids, oldest first. */
  Collection<String> stuck() {
    return stuck.values();
  }

  /** Null once its transaction has left memory. */
  @Nullable PendingCall call(Call call) {
    PendingCall pending = call.handle().call;
    return pending != null && pending.active.inMemory ? pending : null;
  }
}
