package io.entente.sdk.internal.client;

import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.sdk.EntenteException;
import java.util.function.Supplier;

/**
 * Runs the protocol's checks on what users give, and throws their refusals as {@link
 * EntenteException}.
 */
public final class Checks {
  private Checks() {}

  public static EntenteException exception(RefusedException refused) {
    return new EntenteException(refused.code(), refused.detail(), null);
  }

  public static <T> T checked(Supplier<T> check) {
    try {
      return check.get();
    } catch (RefusedException e) {
      throw exception(e);
    }
  }

  public static String checkName(String what, String name) {
    return checked(() -> Names.check(what, name, Names.LONGEST));
  }
}
