package io.entente.coordinator.internal.dispatch;

import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Plan;
import org.jspecify.annotations.Nullable;

/** The way to HTTP participants. No method may call back into the dispatcher before it returns. */
public interface UrlCaller {
  /**
   * One attempt at a call to a URL.
   *
   * @param url null if the phase has none, and so nothing to do
   */
  record Attempt(@Nullable Url url, Invocation invocation, Plan plan) {}

  /** How far an attempt got. */
  enum Delivery {
    ANSWERED,
    /** It may have arrived, and no answer will come. */
    LOST,
    /** It was given up before it had a connection. */
    UNSENT,
    /** No connection could be made, so nothing was sent. */
    UNREACHABLE
  }

  /** Starts an attempt, whose end must be reported exactly once. */
  void send(long id, Attempt attempt);

  /** Ends an attempt that has timed out. Its end is still reported. */
  void abandon(long id);

  /** Tries to connect to an origin, and reports only success. */
  void probe(String origin);

  /** Says why a URL may not be called, or returns null if it may. */
  @Nullable String urlRefusal(Url url);
}
