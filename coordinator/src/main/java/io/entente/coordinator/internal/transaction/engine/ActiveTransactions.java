package io.entente.coordinator.internal.transaction.engine;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.JournalClock;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Request;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The transactions in memory, in the order of {@code began}. Every event goes through here. */
final class ActiveTransactions {
  private final EngineOutput output;
  private final DurableState durable;
  private final EngineEnvironment environment;
  private final Map<String, ActiveTransaction> runs = new LinkedHashMap<>();

  /**
   * Those that are neither long-running nor waiting out a delay, in the order in which they became
   * so.
   */
  private final Set<ActiveTransaction> moving = new LinkedHashSet<>();

  private final long offsetMs;
  private long lastBegan;
  private long weight;

  /** The dispatcher asks about one call several times in a row. */
  private @Nullable PendingCall lastFound;

  /** The xids of those that are stuck, by {@code began}. */
  private final Map<Long, String> stuck = new TreeMap<>();

  ActiveTransactions(EngineOutput output, DurableState durable, EngineEnvironment environment) {
    this.environment = environment;
    this.output = output;
    this.durable = durable;
    lastBegan = durable.lastBegan();
    offsetMs = JournalClock.of(durable).offsetMs();
  }

  /** Looks in memory and then on disk, where a transaction that is not in memory has finished. */
  @Nullable ActiveTransaction find(String xid) {
    ActiveTransaction active = runs.get(xid);
    if (active != null) {
      return active;
    }
    TransactionState finished = durable.find(xid);
    if (finished != null && !finished.status().isFinished()) {
      throw new IllegalStateException("open transaction " + Text.quote(xid) + " was not recovered");
    }
    return finished == null ? null : new ActiveTransaction(finished, false);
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

  void checkUnused(List<String> xids) {
    if (xids.size() > Request.CheckUnused.MAX_XIDS) {
      throw new RefusedException(
          ErrorCode.TOO_LARGE,
          "one request checks at most " + Request.CheckUnused.MAX_XIDS + " xids");
    }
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
    ActiveTransaction active =
        new ActiveTransaction(transaction, environment.isLongRunning(transaction.plan()));
    runs.put(transaction.xid(), active);
    if (!active.longRunning) {
      moving.add(active);
    }
    count(transaction, 1);
    return active;
  }

  void record(ActiveTransaction active, Event event) {
    count(active.transaction, -1);
    output.record(active.transaction.append(event));
    count(active.transaction, 1);
  }

  ActiveTransaction forget(String xid) {
    ActiveTransaction active = requireNonNull(runs.remove(xid));
    lastFound = null;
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

  void setDelayed(ActiveTransaction active, boolean delayed) {
    if (delayed) {
      moving.remove(active);
    } else if (active.delayed) {
      moving.add(active);
    }
    active.delayed = delayed;
  }

  Collection<ActiveTransaction> moving() {
    return moving;
  }

  Collection<ActiveTransaction> runs() {
    return runs.values();
  }

  /** The lowest {@code began} that is open now or can be given out later. */
  long watermark() {
    return runs.isEmpty() ? lastBegan + 1 : runs().iterator().next().transaction.began();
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
    if (lastFound == null || lastFound.id != call.id()) {
      lastFound = lookUp(call);
    }
    return lastFound;
  }

  private @Nullable PendingCall lookUp(Call call) {
    ActiveTransaction active = runs.get(call.plan().xid());
    BranchState branch = active == null ? null : active.transaction.branch(call.branch().name());
    PendingCall latest = active == null || branch == null ? null : active.calls.get(branch);
    return latest == null ? null : latest.withId(call.id());
  }
}
