package io.entente.spring;

import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import java.util.function.UnaryOperator;

/** The bean that knows the application's handlers. It is not for users to implement. */
public interface ServedHandlers {
  /**
   * Serves them all on another client too, which is how the testkit's checker reaches them.
   *
   * @param barriers gives the barrier to use in place of each handler's own
   */
  void serveOn(Entente client, UnaryOperator<Barrier> barriers);
}
