package io.entente.sdk.internal.barrier;

/** A handler has done what would harm the others in a group, and would do so again. */
public final class UngroupableException extends RuntimeException {
  public UngroupableException(String message) {
    super(message);
  }
}
