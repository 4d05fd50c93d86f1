package io.entente.sdk.internal.serving;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.sdk.Branch;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.RetryLater;
import io.entente.sdk.Tcc;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.client.CoordinatorClient;
import io.entente.sdk.internal.client.InvocationHandler;
import io.entente.sdk.internal.client.Payloads;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A user's handler behind its barrier: turns an invocation into an answer. */
public final class BarrierHandler<I extends @Nullable Object, R extends @Nullable Object>
    implements InvocationHandler {
  private final Resource<I, R> resource;
  private final ResourceKind kind;
  private final Tcc<I, R> tcc;
  private final BarrierStore barrier;
  private final boolean takesGroups;
  private final Payloads payloads;
  private final CoordinatorClient caller;

  BarrierHandler(
      Resource<I, R> resource,
      ResourceKind kind,
      Tcc<I, R> tcc,
      BarrierStore barrier,
      CoordinatorClient caller) {
    this.resource = resource;
    this.kind = kind;
    this.tcc = tcc;
    this.barrier = barrier;
    this.caller = caller;
    payloads = caller.payloads;
    takesGroups = tcc.allowsGroupCommit() && barrier.runsGroups();
  }

  @Override
  public Answer handle(Invocation call, Consumer<Throwable> onError) {
    if (!fits(call.phase())) {
      return InvocationHandler.misfit(call, kind);
    }
    try {
      BarrierStore.Work work;
      try {
        work = work(call);
      } catch (EntenteException e) {
        onError.accept(e);
        return Answer.of(Answer.Verdict.UNREADABLE, Text.cause(e));
      }
      return barrier.run(call, tcc.hasOutsideEffects(), work);
    } catch (RetryLater e) {
      // Saturates, where Duration.toMillis would throw.
      return Answer.retryAfter(MILLISECONDS.convert(e.delay()), Text.cause(e));
    } catch (Throwable e) {
      onError.accept(e);
      return Answer.failed(e.toString());
    }
  }

  @Override
  public boolean takesGroups() {
    return takesGroups;
  }

  @Override
  public @Nullable List<Answer> handleGroup(List<Invocation> calls, Consumer<Invocation> starting)
      throws Exception {
    List<BarrierStore.Member> group = new ArrayList<>();
    for (Invocation call : calls) {
      BarrierStore.Work work = work(call);
      group.add(
          new BarrierStore.Member(
              call,
              (local, result) -> {
                starting.accept(call);
                return work.run(local, result);
              }));
    }
    return fits(calls.get(0).phase()) ? barrier.runGroup(group) : null;
  }

  /** Either kind of undo fits: with no row it only fences, and a row is this handler's own. */
  private boolean fits(Phase phase) {
    return phase.isUndo()
        || (phase != Phase.CHECK && (phase == Phase.ACTION) != (kind == ResourceKind.TCC));
  }

  /** Throws if the input of a Try or an action cannot be read. */
  private BarrierStore.Work work(Invocation call) {
    if (!call.phase().isForward()) {
      return (local, result) -> finish(call, local, result);
    }
    I input = payloads.read("input", call.input(), payloads.types.typesOf(resource).input());
    return (local, none) -> reserve(caller.types.branch(call, local, caller), input);
  }

  private Answer reserve(Branch branch, I input) throws Exception {
    R value;
    try {
      value = tcc.reserve(branch, input);
    } catch (Rejected e) {
      return Answer.rejected(Text.cause(e));
    }
    try {
      Json result = payloads.write("result", value, payloads.types.typesOf(resource).result());
      Answer excess = InvocationHandler.excess(result, caller.link.limits());
      return excess != null ? excess : Answer.done(result);
    } catch (EntenteException e) {
      return Answer.of(Answer.Verdict.HOPELESS, Text.cause(e));
    }
  }

  @SuppressWarnings("NullAway") // Tcc documents the cases in which Cancel gets no result.
  private Answer finish(Invocation call, @Nullable Object local, @Nullable Json stored)
      throws Exception {
    Branch branch = caller.types.branch(call, local, caller);
    I input =
        payloads.readAccepted("input", call.input(), payloads.types.typesOf(resource).input());
    R result =
        stored == null
            ? null
            : payloads.readAccepted("result", stored, payloads.types.typesOf(resource).result());
    if (call.phase() == Phase.CONFIRM) {
      tcc.confirm(branch, input, result);
    } else {
      tcc.cancel(branch, input, result);
    }
    return Answer.done(null);
  }
}
