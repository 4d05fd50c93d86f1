package io.entente.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The one rule for users' keys, which unlike names may be any text. */
public final class UserKeys {
  public static final int MAX_BYTES = 255;

  private UserKeys() {}

  /** Returns {@code key}, or refuses it and calls it {@code what}. */
  public static String check(String what, String key, int maxBytes) {
    if (key.isBlank()) {
      throw RefusedException.invalid(what + " is empty");
    } else if (key.length() > maxBytes || key.getBytes(UTF_8).length > maxBytes) {
      throw RefusedException.invalid(
          what + " " + Text.quote(key) + " is longer than " + maxBytes + " bytes");
    } else if (key.codePoints()
        .anyMatch(c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE)) {
      // A broken surrogate would be stored as "?", and so make two keys one.
      throw RefusedException.invalid(
          what + " " + Text.quote(key) + " holds a control character or a broken surrogate");
    }
    return key;
  }
}
