package io.entente.coordinator.internal.transaction.engine;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.LockedRows;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.Reason;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The global locks of rows. Who holds one follows from the open transactions' events. Who waits
 * lives in memory only, since callers ask again after a restart.
 */
public final class GlobalLocks {
  static final int MAX_HELD = 100_000;

  private static final long MAX_WAIT_MS = 300_000;
  private static final long YIELD_MS = 500;

  private final ActiveTransactions transactions;
  private final Timers timers;
  private final EngineOutput output;
  private final WaitingRequests waiters;
  private final Victims victims;
  private final Map<Key, Lock> locks = new LinkedHashMap<>();
  private final Set<Lock> contended = new LinkedHashSet<>();

  /** Claims to move on. A victim's rollback frees more locks, and must not nest in another's. */
  private final Deque<Claim> stirred = new ArrayDeque<>();

  private boolean moving;

  /** Rolls back a transaction that has closed a cycle. */
  interface Victims {
    void rollBack(ActiveTransaction active, Reason reason, long now);
  }

  /** One lock: its holder, and the transactions that wait for it, in order. */
  public record Held(String store, String row, String xid, Status status, List<String> waiters) {}

  /** Some of the locks, those with waiters first, and how many there are. */
  public record Listing(List<Held> locks, int total) {}

  private record Key(String store, String row) {}

  private static final class Lock {
    private final Key key;
    private final Set<Claim> queue = new LinkedHashSet<>(0);
    private ActiveTransaction holder;

    Lock(Key key, ActiveTransaction holder) {
      this.key = key;
      this.holder = holder;
    }
  }

  /** A request, which takes its rows one by one and so waits for one at a time. */
  static final class Claim {
    private final ActiveTransaction active;
    private final Request.Lock request;
    private final Consumer<Response> to;
    private int taken;
    private @Nullable Lock awaited;
    private Timers.@Nullable Timer timer;

    private Claim(ActiveTransaction active, Request.Lock request, Consumer<Response> to) {
      this.active = active;
      this.request = request;
      this.to = to;
    }
  }

  GlobalLocks(
      ActiveTransactions transactions,
      Timers timers,
      EngineOutput output,
      WaitingRequests waiters,
      Victims victims) {
    this.transactions = transactions;
    this.timers = timers;
    this.output = output;
    this.waiters = waiters;
    this.victims = victims;
  }

  void recover(ActiveTransaction active) {
    LockedRows lockedRows = active.transaction.lockedRows();
    if (lockedRows != null) {
      lockedRows
          .byStore()
          .forEach(
              (store, rows) -> {
                if (LockedRows.areNeeded(active.transaction, store)) {
                  active.lockedStores.add(store);
                  rows.forEach(row -> install(new Key(store, row), active));
                }
              });
    }
  }

  private void install(Key key, ActiveTransaction active) {
    if (locks.put(key, new Lock(key, active)) != null) {
      throw new IllegalStateException("row " + Text.quote(key.row) + " is locked twice");
    }
  }

  /** Refuses a request that is malformed, or would take its transaction past the limit. */
  void check(Request.Lock request, TransactionState transaction) {
    int count = transaction.lockedRows() == null ? 0 : transaction.lockedRows().count();
    for (String row : request.rows()) {
      if (row.isEmpty() || row.length() > Request.Lock.MAX_ROW_LENGTH) {
        throw RefusedException.invalid(
            "a row's name takes 1 to " + Request.Lock.MAX_ROW_LENGTH + " characters");
      }
      Lock lock = locks.get(new Key(request.store(), row));
      count += lock != null && lock.holder.transaction.equals(transaction) ? 0 : 1;
    }
    if (count > MAX_HELD) {
      throw new RefusedException(
          ErrorCode.TOO_LARGE,
          "the transaction would lock " + count + " rows; the limit is " + MAX_HELD);
    }
  }

  void claim(ActiveTransaction active, Request.Lock request, Consumer<Response> to, long now) {
    Claim claim = new Claim(active, request, to);
    active.claims.add(claim);
    if (active.transaction.status().isDecided()) {
      turnAway(claim, now);
      return;
    }
    if (request.waitMs() > 0) {
      watch(claim, now + Math.min(request.waitMs(), MAX_WAIT_MS), now);
    } else if (!areFree(active, request)) {
      answer(claim, obstacle(active, request));
      return;
    }
    stirred.add(claim);
    moveOn(now);
  }

  /** A rollback that takes long may be waiting for the rows of a claim that yields. */
  private void watch(Claim claim, long until, long now) {
    claim.timer =
        timers.at(
            claim.request.yields() ? Math.min(until, now + YIELD_MS) : until,
            then -> {
              Lock awaited = requireNonNull(claim.awaited);
              TransactionState holder = awaited.holder.transaction;
              if (then >= until
                  || (holder.status().isDecided() && then - holder.decidedAt() >= YIELD_MS)) {
                answer(claim, awaited);
              } else {
                watch(claim, until, then);
              }
            });
  }

  /** Whether no other transaction holds any of the rows. */
  boolean areFree(ActiveTransaction active, Request.Lock request) {
    return obstacle(active, request) == null;
  }

  private @Nullable Lock obstacle(ActiveTransaction active, Request.Lock request) {
    for (String row : request.rows()) {
      Lock lock = locks.get(new Key(request.store(), row));
      if (lock != null && lock.holder != active) {
        return lock;
      }
    }
    return null;
  }

  /** Ends a decided transaction's waits, and passes on the locks that it no longer needs. */
  void settle(ActiveTransaction active, long now) {
    if (active.claims.isEmpty() && active.lockedStores.isEmpty()) {
      return;
    }
    List.copyOf(active.claims).forEach(claim -> turnAway(claim, now));
    for (String store : List.copyOf(active.lockedStores)) {
      if (!LockedRows.areNeeded(active.transaction, store)) {
        active.lockedStores.remove(store);
        for (String row :
            requireNonNull(requireNonNull(active.transaction.lockedRows()).byStore().get(store))) {
          passOn(requireNonNull(locks.get(new Key(store, row))), now);
        }
      }
    }
    moveOn(now);
  }

  /** All the heir's claims are stirred, since those who wait here now wait for them too. */
  private void passOn(Lock lock, long now) {
    if (lock.queue.isEmpty()) {
      locks.remove(lock.key);
      return;
    }
    lock.holder = lock.queue.iterator().next().active;
    record(lock.holder, lock.key.store, List.of(lock.key.row), now);
    stirred.addAll(lock.holder.claims);
  }

  private void moveOn(long now) {
    if (moving) {
      return;
    }
    moving = true;
    for (Claim claim = stirred.poll(); claim != null; claim = stirred.poll()) {
      if (claim.active.claims.contains(claim)) {
        advance(claim, now);
      }
    }
    moving = false;
  }

  private void advance(Claim claim, long now) {
    Lock obstacle = takeFree(claim, now);
    if (obstacle == null) {
      answer(claim, null);
      return;
    }
    if (claim.awaited != obstacle) {
      leaveQueue(claim);
      claim.awaited = obstacle;
      obstacle.queue.add(claim);
      contended.add(obstacle);
    }
    if (waitsFor(obstacle.holder, claim.active)) {
      victims.rollBack(
          claim.active,
          new Reason(
              Reason.Code.DEADLOCK,
              null,
              Text.detail("deadlock: " + describe(obstacle) + ", which waits for this one")),
          now);
    }
  }

  /** Takes the claim's next rows, and returns the first lock that another holds, or null. */
  private @Nullable Lock takeFree(Claim claim, long now) {
    List<String> rows = claim.request.rows();
    List<String> free = new ArrayList<>();
    Lock obstacle = null;
    for (; claim.taken < rows.size(); claim.taken++) {
      Key key = new Key(claim.request.store(), rows.get(claim.taken));
      Lock lock = locks.get(key);
      if (lock == null) {
        install(key, claim.active);
        free.add(key.row);
      } else if (lock.holder != claim.active) {
        obstacle = lock;
        break;
      }
    }
    if (!free.isEmpty()) {
      record(claim.active, claim.request.store(), free, now);
    }
    return obstacle;
  }

  private void record(ActiveTransaction active, String store, List<String> rows, long now) {
    transactions.record(active, new Event.Locked(now, store, rows));
    if (!active.lockedStores.contains(store)) {
      active.lockedStores.add(store);
    }
  }

  /** Whether one transaction waits for another, directly or through others. */
  private static boolean waitsFor(ActiveTransaction from, ActiveTransaction to) {
    Set<ActiveTransaction> seen = new HashSet<>(List.of(from));
    Deque<ActiveTransaction> next = new ArrayDeque<>(seen);
    while (!next.isEmpty()) {
      for (Claim claim : next.remove().claims) {
        if (claim.awaited != null && seen.add(claim.awaited.holder)) {
          next.add(claim.awaited.holder);
        }
      }
    }
    return seen.contains(to);
  }

  private void answer(Claim claim, @Nullable Lock obstacle) {
    end(claim);
    output.release(
        new Effect.Reply(
            claim.to,
            new Response.LockState(
                claim.active.transaction.began(), obstacle == null ? null : describe(obstacle))));
  }

  private void turnAway(Claim claim, long now) {
    end(claim);
    if (claim.active.transaction.status().isCommit()) {
      output.release(
          new Effect.Reply(
              claim.to,
              new Response.Refusal(
                  ErrorCode.DECIDED,
                  "transaction "
                      + Text.quote(claim.request.xid())
                      + " has committed, so it can lock no more rows")));
    } else {
      waiters.add(claim.active, null, 0, claim.to, now);
    }
  }

  private void end(Claim claim) {
    leaveQueue(claim);
    claim.active.claims.remove(claim);
    if (claim.timer != null) {
      claim.timer.cancel();
    }
  }

  private void leaveQueue(Claim claim) {
    if (claim.awaited != null
        && claim.awaited.queue.remove(claim)
        && claim.awaited.queue.isEmpty()) {
      contended.remove(claim.awaited);
    }
  }

  private static String describe(Lock lock) {
    return "row "
        + Text.printable(lock.key.row)
        + " is locked by transaction "
        + Text.quote(lock.holder.transaction.xid())
        + (lock.holder.transaction.status().isDecided() ? ", which is rolling back" : "");
  }

  Listing list(int limit) {
    return new Listing(
        Stream.concat(
                contended.stream(), locks.values().stream().filter(lock -> lock.queue.isEmpty()))
            .limit(limit)
            .map(
                lock ->
                    new Held(
                        lock.key.store,
                        lock.key.row,
                        lock.holder.transaction.xid(),
                        lock.holder.transaction.status(),
                        lock.queue.stream().map(claim -> claim.request.xid()).toList()))
            .toList(),
        locks.size());
  }
}
