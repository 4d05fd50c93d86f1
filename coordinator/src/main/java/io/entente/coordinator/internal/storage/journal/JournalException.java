package io.entente.coordinator.internal.storage.journal;

import io.entente.protocol.internal.Text;

/** The data directory cannot be used. The message is one line, fit to show to an operator. */
public final class JournalException extends RuntimeException {
  public JournalException(String message) {
    super(message);
  }

  public JournalException(String what, Exception cause) {
    super(what + ": " + Text.cause(cause), cause);
  }
}
