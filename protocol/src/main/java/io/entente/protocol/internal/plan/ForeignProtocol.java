package io.entente.protocol.internal.plan;

import java.util.Map;

/**
 * How a transaction that came through another coordinator's protocol differs from our own.
 *
 * @param dialect names the way in which its URLs are called and their answers read
 * @param headers added to each call; their values may be secrets
 * @param callTimeoutMs for branches that have none, or 0
 * @param pollMs the wait after a participant says that it is still working, or 0 for the policy's
 * @param forwardAttempts the most attempts at a call before the decision, or 0 for the policy's
 * @param serial whether TCC branches are confirmed and cancelled one by one, last first
 */
public record ForeignProtocol(
    String dialect,
    Map<String, String> headers,
    long callTimeoutMs,
    long pollMs,
    int forwardAttempts,
    boolean serial) {
  @Override
  public String toString() {
    return dialect;
  }
}
