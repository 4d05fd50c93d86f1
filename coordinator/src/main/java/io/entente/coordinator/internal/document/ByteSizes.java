package io.entente.coordinator.internal.document;

import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes as people write them: {@code 512KiB}, {@code 8MiB}. */
public final class ByteSizes {
  private static final Pattern SIZE =
      Pattern.compile("(\\d{1,12}) ?(?:([KMG])i?B?|B)?", Pattern.CASE_INSENSITIVE);

  private ByteSizes() {}

  /** Reads a number of bytes within bounds. */
  public static long parse(String text, long min, long max) {
    Matcher size = SIZE.matcher(text);
    if (!size.matches()) {
      throw RefusedException.invalid(
          Text.quote(text) + " is not a size; write it like 512KiB, 8MiB or 2GiB");
    }
    int power =
        size.group(2) == null ? 0 : 1 + "KMG".indexOf(size.group(2).toUpperCase(Locale.ROOT));
    double value = Long.parseLong(size.group(1)) * Math.pow(1024, power);
    if (value < (double) min || value > (double) max) {
      throw RefusedException.invalid(
          Text.quote(text) + " is not between " + min + " and " + max + " bytes");
    }
    return (long) value;
  }
}
