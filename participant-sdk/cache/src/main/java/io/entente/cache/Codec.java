package io.entente.cache;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.entente.protocol.internal.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Turns values into entries, and back. */
final class Codec<V> {
  private final String cache;
  private final ObjectReader reader;
  private final ObjectWriter writer;
  private final Warnings warnings;

  Codec(String cache, ObjectMapper mapper, Type type) {
    this.cache = cache;
    JavaType resolved = mapper.constructType(type);
    reader = mapper.readerFor(resolved).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    writer = mapper.writerFor(resolved);
    warnings = new Warnings(cache, "an entry cannot be read, and counts as a miss");
  }

  byte[] encode(V value) {
    ByteArrayOutputStream entry = new ByteArrayOutputStream();
    entry.write(Entries.VALUE);
    try {
      writer.writeValue(entry, value);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cache " + Text.quote(cache) + " cannot write a value as JSON: " + Text.cause(e), e);
    }
    return entry.toByteArray();
  }

  /** Gives null unless the entry is a value that can be read. */
  @Nullable V decode(byte[] entry) {
    if (entry.length == 0 || entry[0] != Entries.VALUE) {
      return null;
    }
    try {
      return reader.readValue(entry, 1, entry.length - 1);
    } catch (IOException | RuntimeException e) {
      warnings.report(Text.cause(e));
      return null;
    }
  }
}
