package io.entente.coordinator.internal.features.config;

import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.Text;
import java.util.Arrays;

/**
 * Which tokens may read and write an application's configuration. They cover it as {@code
 * APPLICATION.config}.
 */
final class ConfigAccess {
  private ConfigAccess() {}

  /** Any role will do, since an application reads its own with whichever it has. */
  static boolean mayRead(Principal who, String application) {
    return Arrays.stream(Principal.Role.values())
        .anyMatch(role -> who.covers(role, resource(application)));
  }

  static void requireReader(Principal who, String application) {
    if (!mayRead(who, application)) {
      throw who.refusal("has no role that covers " + Text.quote(resource(application)));
    }
  }

  static void requireWriter(Principal who, String application) {
    who.require(Principal.Role.OPERATOR, resource(application));
  }

  private static String resource(String application) {
    return application + ".config";
  }
}
