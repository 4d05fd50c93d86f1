package io.entente.sdk;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.JobNames;
import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.internal.barrier.BarrierStore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the two sorts of branch that a split task is made of. */
final class RangeHandler<I extends @Nullable Object, R extends @Nullable Object>
    implements Responder {
  private final Responder keys;
  private final Responder parts;

  /** The keys go as an array, which every JSON mapper writes alike. */
  @SuppressWarnings("NullAway") // A part with no keys has no result.
  RangeHandler(Resource<I, R> resource, RangeTask<I, R> task, BarrierStore barrier, Caller caller) {
    Resource<I, long[]> ofKeys = resource.giving(long[].class);
    Action<I, long[]> find =
        (branch, input) -> {
          KeyRange all = task.keys(branch, input);
          return new long[] {all.first(), all.last()};
        };
    Action<I, R> run =
        (branch, input) -> {
          long[] all = branch.resultOf(JobNames.keysBranch(JobNames.task(branch.name())), ofKeys);
          KeyRange part =
              new KeyRange(requireNonNull(all, "its keys were resolved by hand")[0], all[1])
                  .part(requireNonNull(JobNames.part(branch.name())));
          return part.equals(KeyRange.EMPTY) ? null : task.run(branch, input, part);
        };
    keys = new Handler<>(ofKeys, Kind.ACTION, new ActionAsTcc<>(find), barrier, caller);
    parts = new Handler<>(resource, Kind.ACTION, new ActionAsTcc<>(run), barrier, caller);
  }

  @Override
  public boolean takesSplits() {
    return true;
  }

  @Override
  public Answer handle(Invocation call, Consumer<Throwable> onError) {
    return (JobNames.part(call.branch()) == null ? keys : parts).handle(call, onError);
  }
}
