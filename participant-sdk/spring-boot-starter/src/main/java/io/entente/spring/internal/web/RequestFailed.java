package io.entente.spring.internal.web;

/** Carries a failed request's reason out of the work that ran it. */
final class RequestFailed extends RuntimeException {
  RequestFailed(String reason) {
    super(reason, null, false, false);
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // The log shows this, and the class says nothing.
  public String toString() {
    return String.valueOf(getMessage());
  }
}
