package io.entente.cache;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Text;
import io.entente.sdk.internal.payload.PayloadCodec;
import io.entente.sdk.internal.payload.PayloadException;
import java.lang.reflect.Type;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns values into entries, and back. */
final class EntryCodec<V> {
  private final String cache;
  private final PayloadCodec payloads;
  private final Type type;
  private final ThrottledWarnings warnings;

  EntryCodec(String cache, ObjectMapper mapper, Type type) {
    this.cache = cache;
    this.type = type;
    payloads = new PayloadCodec(mapper);
    warnings = new ThrottledWarnings(cache, "an entry cannot be read, and counts as a miss");
    try {
      payloads.check(type);
    } catch (PayloadException e) {
      throw unwritable("its values", e);
    }
  }

  byte[] encode(V value) {
    byte[] json;
    try {
      json = payloads.write(value, type).bytes();
    } catch (PayloadException e) {
      throw unwritable("a value", e);
    }
    byte[] entry = new byte[json.length + 1];
    entry[0] = EntryCommands.VALUE;
    System.arraycopy(json, 0, entry, 1, json.length);
    return entry;
  }

  private IllegalArgumentException unwritable(String what, PayloadException cause) {
    return new IllegalArgumentException(
        "cache " + Text.quote(cache) + " cannot write " + what + " as JSON: " + Text.cause(cause),
        cause);
  }

  /** Gives null unless the entry is a value that can be read. */
  @SuppressWarnings("unchecked") // The builder's class or type token vouches for it.
  @Nullable V decode(byte[] entry) {
    if (entry.length == 0 || entry[0] != EntryCommands.VALUE) {
      return null;
    }
    try {
      return (V) payloads.read(new Json(Arrays.copyOfRange(entry, 1, entry.length)), type);
    } catch (PayloadException | RuntimeException e) {
      warnings.report(Text.cause(e));
      return null;
    }
  }
}
