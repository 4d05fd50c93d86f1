package io.entente.sdk.internal.serving;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.JobNames;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.sdk.Action;
import io.entente.sdk.KeyRange;
import io.entente.sdk.RangeTask;
import io.entente.sdk.Resource;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.client.CoordinatorClient;
import io.entente.sdk.internal.client.InvocationHandler;
import java.math.BigInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the two sorts of branch that a split task is made of. */
public final class RangeHandler<I extends @Nullable Object, R extends @Nullable Object>
    implements InvocationHandler {
  private final InvocationHandler keys;
  private final InvocationHandler parts;

  /** The keys go as an array, which every JSON mapper writes alike. */
  @SuppressWarnings("NullAway") // A part with no keys has no result.
  RangeHandler(
      Resource<I, R> resource,
      RangeTask<I, R> task,
      BarrierStore barrier,
      CoordinatorClient caller) {
    Resource<I, long[]> ofKeys = caller.types.withResult(resource, long[].class);
    Action<I, long[]> find =
        (branch, input) -> {
          KeyRange all = task.keys(branch, input);
          return new long[] {all.first(), all.last()};
        };
    Action<I, R> run =
        (branch, input) -> {
          long[] all = branch.resultOf(JobNames.keysBranch(JobNames.task(branch.name())), ofKeys);
          KeyRange part =
              part(
                  new KeyRange(
                      requireNonNull(
                          all,
                          "the task's key range was resolved by hand, so this part has no keys")[0],
                      all[1]),
                  requireNonNull(JobNames.part(branch.name())));
          return part.equals(KeyRange.EMPTY) ? null : task.run(branch, input, part);
        };
    keys =
        new BarrierHandler<>(ofKeys, ResourceKind.ACTION, new ActionAsTcc<>(find), barrier, caller);
    parts =
        new BarrierHandler<>(
            resource, ResourceKind.ACTION, new ActionAsTcc<>(run), barrier, caller);
  }

  @Override
  public boolean takesSplits() {
    return true;
  }

  @Override
  public Answer handle(Invocation call, Consumer<Throwable> onError) {
    return (JobNames.part(call.branch()) == null ? keys : parts).handle(call, onError);
  }

  /** One of so many ranges that together are the whole, and whose sizes differ by at most 1. */
  private static KeyRange part(KeyRange all, JobNames.Part part) {
    BigInteger from = cut(all, part.number() - 1, part.count());
    BigInteger until = cut(all, part.number(), part.count());
    return from.compareTo(until) >= 0
        ? KeyRange.EMPTY
        : new KeyRange(from.longValueExact(), until.subtract(BigInteger.ONE).longValueExact());
  }

  private static BigInteger cut(KeyRange all, int parts, int count) {
    BigInteger size =
        BigInteger.valueOf(all.last())
            .subtract(BigInteger.valueOf(all.first()))
            .add(BigInteger.ONE);
    return size.multiply(BigInteger.valueOf(parts))
        .divide(BigInteger.valueOf(count))
        .add(BigInteger.valueOf(all.first()));
  }
}
