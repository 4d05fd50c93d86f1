package io.entente.sdk.internal.serving;

import io.entente.sdk.Action;
import io.entente.sdk.Branch;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import org.jspecify.annotations.Nullable;

/** An action uses Try's column of the barrier, and its compensation Cancel's. */
public record ActionAsTcc<I extends @Nullable Object, R extends @Nullable Object>(
    Action<I, R> action) implements Tcc<I, R> {
  @Override
  public R reserve(Branch branch, I input) throws Exception {
    return action.run(branch, input);
  }

  @Override
  public void confirm(Branch branch, I input, R result) {
    throw new IllegalStateException("an action has no Confirm");
  }

  @Override
  public void cancel(Branch branch, I input, R result) throws Exception {
    if (!(action instanceof Step<I, R> step)) {
      throw new IllegalStateException("this action has no compensation");
    }
    step.compensate(branch, input, result);
  }

  @Override
  public boolean hasOutsideEffects() {
    return action instanceof Step<I, R> step && step.hasOutsideEffects();
  }

  @Override
  public boolean allowsGroupCommit() {
    return action.allowsGroupCommit();
  }
}
