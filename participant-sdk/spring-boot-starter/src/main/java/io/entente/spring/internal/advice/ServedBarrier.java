package io.entente.spring.internal.advice;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.barrier.WaitedXids;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Marks the thread of a call that comes before its transaction's decision.
 *
 * @param undoable whether its handler is a Try or a step, and not an action
 */
public record ServedBarrier(BarrierStore store, boolean undoable) implements Barrier, BarrierStore {
  /** Such a call. */
  public record Undecided(String xid, String resource, boolean undoable, boolean outsideEffects) {}

  public static Barrier of(Barrier barrier, boolean undoable) {
    return barrier instanceof BarrierStore store ? new ServedBarrier(store, undoable) : barrier;
  }

  /** The call that this thread runs, if its transaction has not been decided. */
  public static @Nullable Undecided undecided() {
    return (Undecided) TransactionSynchronizationManager.getResource(ServedBarrier.class);
  }

  /** Marks this thread as running that call, or with null none. Returns the earlier mark. */
  public static @Nullable Undecided mark(@Nullable Undecided call) {
    Object before = TransactionSynchronizationManager.unbindResourceIfPossible(ServedBarrier.class);
    if (call != null) {
      TransactionSynchronizationManager.bindResource(ServedBarrier.class, call);
    }
    return (Undecided) before;
  }

  /**
   * Runs work as a part of that call. With null, its effects are meant to stay after a rollback.
   */
  public static <T extends @Nullable Object> T within(@Nullable Undecided call, Callable<T> work)
      throws Exception {
    Undecided before = mark(call);
    try {
      return work.call();
    } finally {
      mark(before);
    }
  }

  @Override
  public String open() throws Exception {
    return store.open();
  }

  @Override
  public @Nullable String bind(@Nullable String coordinator) throws Exception {
    return store.bind(coordinator);
  }

  @Override
  public String rebindCommand(@Nullable String coordinator) {
    return store.rebindCommand(coordinator);
  }

  @Override
  public Answer run(Invocation call, boolean outsideEffects, Work work) throws Exception {
    if (call.decided() || undecided() != null) {
      return store.run(call, outsideEffects, work);
    }
    return within(markOf(call, outsideEffects), () -> store.run(call, outsideEffects, work));
  }

  private @Nullable Undecided markOf(Invocation call, boolean outsideEffects) {
    return call.decided()
        ? null
        : new Undecided(call.xid(), call.resource(), undoable, outsideEffects);
  }

  @Override
  public boolean runsGroups() {
    return store.runsGroups();
  }

  @Override
  public @Nullable List<Answer> runGroup(List<Member> group) throws Exception {
    List<Member> apart =
        group.stream().map(member -> new Member(member.call(), apart(member))).toList();
    return within(markOf(group.get(0).call(), false), () -> store.runGroup(apart));
  }

  /** The next handler of the group must not get entities that this one has loaded. */
  private Work apart(Member member) {
    return (local, result) ->
        within(
            markOf(member.call(), false),
            () -> {
              Answer answer = member.work().run(local, result);
              if (answer.verdict() == Answer.Verdict.DONE) {
                OpenSessions.flushAndClear();
              }
              return answer;
            });
  }

  @Override
  public void purge(long horizon) throws Exception {
    store.purge(horizon);
  }

  @Override
  public void purgeExcept(long horizon, WaitedXids spared) throws Exception {
    store.purgeExcept(horizon, spared);
  }
}
