package io.entente.retry;

/**
 * Keeps the extra attempts of all calls to a share of the calls themselves. Safe for many threads.
 */
final class RetryBudget {
  private final double share;
  private final int reserve;
  private double tokens;

  RetryBudget(double share, int reserve) {
    this.share = share;
    this.reserve = reserve;
    tokens = reserve;
  }

  synchronized void earn() {
    tokens = Math.min(reserve, tokens + share);
  }

  synchronized boolean spend() {
    if (tokens < 1) {
      return false;
    }
    tokens--;
    return true;
  }
}
