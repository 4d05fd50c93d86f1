package io.entente.sdk.internal.payload;

import io.entente.protocol.internal.Text;

/** A type or a value cannot pass as JSON. The caller adds what it was meant for. */
public final class PayloadException extends Exception {
  PayloadException(String message) {
    super(message);
  }

  PayloadException(Exception cause) {
    super(Text.cause(cause), cause);
  }

  /**
   * @param path the field, with dots, or empty for the whole value
   */
  static PayloadException at(String root, String path, String problem) {
    return new PayloadException(
        (path.isEmpty() ? root : "field " + Text.quote(path) + " of " + root) + " " + problem);
  }

  static String child(String path, Object step) {
    return path.isEmpty() ? step.toString() : path + "." + step;
  }
}
