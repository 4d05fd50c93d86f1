package io.entente.spring.internal.advice;

/** The application is set up in a way that cannot work. The message says what to change. */
public final class SetUpException extends IllegalStateException {
  public SetUpException(String message) {
    super(message);
  }
}
