package io.entente.protocol.internal;

import io.entente.protocol.ErrorCode;

/** What the coordinator and the SDK both need to know of a refusal's code. */
public final class RefusalCodes {
  private RefusalCodes() {}

  /** Whether it turns new work away for now, and so promises that nothing has begun. */
  public static boolean turnsAway(ErrorCode code) {
    return code == ErrorCode.OVERLOADED || code == ErrorCode.LIMITED || code == ErrorCode.CUT_OFF;
  }
}
