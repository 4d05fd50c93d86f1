package io.entente.coordinator.internal.transaction.engine;

import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Response;
import org.jspecify.annotations.Nullable;

/** What the engine may ask about the process around it. */
public interface EngineEnvironment {

  /** Says that no instance serves a resource, or an origin is unreachable; null if it is there. */
  @Nullable String absence(String resource);

  /**
   * Turns new work away from a resource or an origin that is there but far behind; true if it did.
   */
  boolean turnsAway(String resource);

  /** The retry policy that an operator has set for a resource, or null. */
  @Nullable RetryPolicy retry(String resource);

  /** Says why a URL may not be called, or returns null if it may. */
  @Nullable String urlRefusal(Url url);

  /** Says why no new transaction may begin now, or returns null if one may. */
  Response.@Nullable Refusal admissionRefusal();
}
