package io.entente.rigs;

import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.sdk.Step;
import io.entente.sdk.Tcc;
import java.util.function.BiFunction;

/** One resource of each kind, under the names that the stored fixtures call. */
public final class EchoResources {
  public static final Resource<String, String> HOLD =
      Resource.of("hold", String.class, String.class);
  public static final Resource<String, String> STEP =
      Resource.of("step", String.class, String.class);
  public static final Resource<String, String> ACT = Resource.of("act", String.class, String.class);

  private EchoResources() {}

  /**
   * Each handler tells the listener its phase and its input, and a forward one returns that input.
   */
  public static void serve(
      Entente entente, Barrier barrier, BiFunction<Branch, String, String> listener) {
    entente.serve(
        HOLD,
        new Tcc<String, String>() {
          @Override
          public String reserve(Branch branch, String input) {
            return listener.apply(branch, "try " + input);
          }

          @Override
          public void confirm(Branch branch, String input, String result) {
            listener.apply(branch, "confirm " + input);
          }

          @Override
          public void cancel(Branch branch, String input, String result) {
            listener.apply(branch, "cancel " + input);
          }
        },
        barrier);
    entente.serve(
        STEP,
        new Step<String, String>() {
          @Override
          public String run(Branch branch, String input) {
            return listener.apply(branch, "action " + input);
          }

          @Override
          public void compensate(Branch branch, String input, String result) {
            listener.apply(branch, "compensate " + input);
          }
        },
        barrier);
    entente.serve(ACT, (branch, input) -> listener.apply(branch, "action " + input), barrier);
  }
}
