package io.entente.spring.internal.web.server;

import org.jspecify.annotations.Nullable;

/** Carries a failed request's reason out of the work that ran it. */
final class RequestFailed extends RuntimeException {
  RequestFailed(String reason) {
    this(reason, null);
  }

  RequestFailed(String reason, @Nullable Throwable cause) {
    super(reason, cause, false, false);
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // The log shows this, and the class says nothing.
  public String toString() {
    return String.valueOf(getMessage());
  }
}
