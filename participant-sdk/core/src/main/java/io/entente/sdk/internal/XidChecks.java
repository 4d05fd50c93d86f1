package io.entente.sdk.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.internal.message.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Asks the coordinator whether xids are unused, many in one request, which costs both sides far
 * less than their plans would. Any thread may call it.
 */
public final class XidChecks {
  private static final long GATHER_MS = 4;

  private final Link link;
  private @Nullable Group filling;

  private record Group(List<String> xids, CompletableFuture<Boolean> unused) {}

  public XidChecks(Link link) {
    this.link = link;
  }

  /** Gives true if no transaction has this xid, and false if one may. It never fails. */
  public CompletableFuture<Boolean> isUnused(String xid) {
    Group group;
    boolean full;
    synchronized (this) {
      group = filling == null ? start() : filling;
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
    link.tell(new Request.CheckUnused(group.xids))
        .whenComplete((ok, error) -> group.unused.complete(error == null));
  }
}
