package io.entente.sdk.internal;

import io.entente.protocol.internal.Text;

/**
 * Ends the body of a second run, so that its local transaction lets go of rows that the first run
 * may need. The body's caller gets the first run's outcome in its place.
 */
public final class SecondRunException extends RuntimeException {
  public SecondRunException(String xid) {
    super("another run has begun transaction " + Text.quote(xid));
  }
}
