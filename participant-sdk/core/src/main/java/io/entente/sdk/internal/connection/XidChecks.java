package io.entente.sdk.internal.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.internal.message.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asks the coordinator whether xids are unused, many in one request, which costs both sides far
 * less than their plans would. Any thread may call it.
 */
public final class XidChecks {
  private static final long GATHER_MS = 4;

  /** A coordinator that takes longer is sent the plans, whose own patience then applies. */
  private static final long PATIENCE_MS = 2000;

  private final Function<Request, CompletableFuture<?>> coordinator;
  private final Map<String, Group> unanswered = new ConcurrentHashMap<>();
  private @Nullable Group filling;

  private record Group(List<String> xids, CompletableFuture<Boolean> unused) {}

  public XidChecks(Function<Request, CompletableFuture<?>> coordinator) {
    this.coordinator = coordinator;
  }

  /** Whether a plan with this xid is waiting here, so that a later request could overtake it. */
  public boolean isHolding(String xid) {
    return unanswered.containsKey(xid);
  }

  /** Gives true if no transaction has this xid, and false if one may. It never fails. */
  public CompletableFuture<Boolean> isUnused(String xid) {
    Group group;
    boolean full;
    synchronized (this) {
      Group same = unanswered.get(xid);
      if (same != null && !same.unused.isDone()) {
        return same.unused;
      }
      group = filling == null ? start() : filling;
      unanswered.put(xid, group);
      group.xids.add(xid);
      full = group.xids.size() == Request.CheckUnused.MAX_XIDS;
      filling = full ? null : group;
    }
    if (full) {
      send(group);
    }
    return group.unused;
  }

  private Group start() {
    Group group = new Group(new ArrayList<>(), new CompletableFuture<>());
    CompletableFuture.delayedExecutor(GATHER_MS, MILLISECONDS, Runnable::run)
        .execute(
            () -> {
              if (take(group)) {
                send(group);
              }
            });
    return group;
  }

  @SuppressWarnings("ReferenceEquality") // Two groups may hold the same xids.
  private synchronized boolean take(Group group) {
    boolean unsent = filling == group;
    filling = unsent ? null : filling;
    return unsent;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Either end completes the group.
  private void send(Group group) {
    coordinator
        .apply(new Request.CheckUnused(group.xids))
        .handle((ok, error) -> error == null)
        .completeOnTimeout(false, PATIENCE_MS, MILLISECONDS)
        .thenAccept(
            unused -> {
              group.unused.complete(unused);
              group.xids.forEach(xid -> unanswered.remove(xid, group));
            });
  }
}
