package io.entente.protocol.internal;

/** The one spelling rule for xids and for the names of branches, resources and applications. */
public final class Names {
  /** The width of the barrier's key columns, and so the most that any setting may allow. */
  public static final int LONGEST = 255;

  private Names() {}

  /** Returns {@code name}, or refuses it and calls it {@code what}. */
  public static String check(String what, String name, int maxLength) {
    if (name.isEmpty()) {
      throw RefusedException.invalid(what + " is empty");
    }
    if (name.length() > maxLength) {
      throw RefusedException.invalid(
          what + " " + Text.quote(name) + " is longer than " + maxLength + " characters");
    }
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (!isWordCharacter(c) && (i == 0 || ".:@-".indexOf(c) < 0)) {
        throw RefusedException.invalid(
            what
                + " "
                + Text.quote(name)
                + " may hold only A-Z, a-z, 0-9 and _, and after its first character . : @ -");
      }
    }
    return name;
  }

  /** Returns an application's version, which unlike a name may hold a "+", or refuses it. */
  public static String checkVersion(String version) {
    if (!version.matches("\\w[\\w.:@+-]{0,63}")) {
      throw RefusedException.invalid(
          "version "
              + Text.quote(version)
              + " must be 1 to 64 of A-Z, a-z, 0-9 and _, and after its first character . : @ + -");
    }
    return version;
  }

  /** Whether a pattern, which is a name or a prefix that ends in "*", covers a name. */
  public static boolean matches(String pattern, String name) {
    return pattern.endsWith("*")
        ? name.regionMatches(0, pattern, 0, pattern.length() - 1)
        : name.equals(pattern);
  }

  private static boolean isWordCharacter(char c) {
    return c < 128 && (Character.isLetterOrDigit(c) || c == '_');
  }
}
