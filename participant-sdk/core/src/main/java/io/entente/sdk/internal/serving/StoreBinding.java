package io.entente.sdk.internal.serving;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.EntenteException;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.barrier.WaitedXids;
import io.entente.sdk.internal.client.InvocationHandler;
import io.entente.sdk.internal.connection.CoordinatorLink;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a barrier store to one coordinator. Another would know nothing of the store's open branches
 * and row locks, and would have its rows purged.
 *
 * <p>The first coordinator with an id gets the store. A temporary one may use a store that nobody
 * has, and leaves it so. Any thread may call this.
 */
public final class StoreBinding {
  final String storeId;
  private final BarrierStore store;
  private final CoordinatorLink link;

  /** The coordinator that the store named when it was last asked. */
  private volatile @Nullable String owner;

  StoreBinding(String storeId, BarrierStore store, CoordinatorLink link) {
    this.storeId = storeId;
    this.store = store;
    this.link = link;
  }

  /** Whether the store is known to belong to another coordinator than the link's. Never blocks. */
  boolean isForeign() {
    return isForeign(owner, link.coordinator());
  }

  /** Whether the link's coordinator has yet to be offered the store. Never blocks. */
  boolean needsBinding() {
    CoordinatorLink.Coordinator coordinator = link.coordinator();
    return owner == null && coordinator != null && coordinator.id() != null;
  }

  /** Throws unless the link's coordinator may use the store. It asks a bound store nothing. */
  void require() {
    if (needsBinding()) {
      verify();
    } else {
      refuseIfForeign(owner, link.coordinator());
    }
  }

  /** Like {@link #require}, but always asks the store, which an operator may have rebound. */
  void verify() {
    verify(link.coordinator());
  }

  /** Runs a request that work in the store rests on. It may reach a new coordinator meanwhile. */
  <T> T around(Supplier<T> request) {
    require();
    try {
      return request.get();
    } finally {
      require();
    }
  }

  /** The same responder, which runs nothing for another coordinator. */
  InvocationHandler guard(InvocationHandler responder) {
    return new InvocationHandler() {
      @Override
      public Answer handle(Invocation call, Consumer<Throwable> onError) {
        try {
          require();
        } catch (EntenteException e) {
          onError.accept(e);
          return Answer.failed(Text.cause(e));
        }
        return responder.handle(call, onError);
      }

      @Override
      public boolean answersAtOnce(Invocation call) {
        return responder.answersAtOnce(call) && !needsBinding();
      }

      @Override
      public boolean takesGroups() {
        return responder.takesGroups();
      }

      @Override
      public @Nullable List<Answer> handleGroup(
          List<Invocation> calls, Consumer<Invocation> starting) throws Exception {
        require();
        return responder.handleGroup(calls, starting);
      }

      @Override
      public boolean takesSplits() {
        return responder.takesSplits();
      }
    };
  }

  /** Purges on a coordinator's word. A temporary one cannot know what the rows are needed for. */
  void purge(CoordinatorLink.Coordinator asked, long horizon, long further, WaitedXids spared)
      throws Exception {
    verify(asked);
    if (asked.id() != null) {
      store.purge(horizon);
      if (further > horizon) {
        store.purgeExcept(further, spared);
      }
    }
  }

  private void verify(CoordinatorLink.@Nullable Coordinator coordinator) {
    String found;
    try {
      found = store.bind(coordinator == null ? null : coordinator.id());
    } catch (Exception e) {
      throw new EntenteException(
          ErrorCode.UNAVAILABLE,
          "cannot tell which coordinator barrier store " + storeId + " has: " + Text.cause(e),
          e);
    }
    owner = found;
    refuseIfForeign(found, coordinator);
  }

  private static boolean isForeign(
      @Nullable String owner, CoordinatorLink.@Nullable Coordinator coordinator) {
    return owner != null && coordinator != null && !owner.equals(coordinator.id());
  }

  private void refuseIfForeign(
      @Nullable String found, CoordinatorLink.@Nullable Coordinator coordinator) {
    if (coordinator == null || !isForeign(found, coordinator)) {
      return;
    }
    String present = coordinator.id();
    String trouble =
        present == null
            ? "a temporary one, so two coordinators would share the database. Give the temporary"
                + " one a database of its own. If the other is gone for good, settle the branches"
                + " that it left open, and unbind the store with: "
            : "coordinator "
                + present
                + ". Either the first one's log has been lost, or two coordinators share the"
                + " database. Connect to the first, or restore its backup. If it is gone for good,"
                + " settle the branches that it left open, and rebind the store with: ";
    throw new EntenteException(
        ErrorCode.STORE_MISMATCH,
        "barrier store %s belongs to coordinator %s, but this client is connected to %s%s"
            .formatted(storeId, found, trouble, store.rebindCommand(present)),
        null);
  }
}
