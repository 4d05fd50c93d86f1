package io.entente.protocol.internal.wire;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One parser for many small records, since making it costs more than reading one of them. It is for
 * one thread at a time, and is of no use after an exception.
 */
final class ReusedReader {
  /** A parser remembers the names that it has seen, so it is not kept for ever. */
  private static final int MAX_BYTES = 1 << 20;

  private final Source source = new Source();
  private final OutputStream nowhere = OutputStream.nullOutputStream();
  private final Map<Class<?>, JsonDeserializer<Object>> deserializers = new HashMap<>();
  private final JsonParser parser;
  private final DeserializationContext context;
  private int total;

  private static final class Source extends ByteArrayInputStream {
    Source() {
      super(new byte[0]);
    }

    void set(byte[] bytes, int from) {
      buf = bytes;
      pos = from;
      count = bytes.length;
    }
  }

  ReusedReader(ObjectMapper mapper) throws IOException {
    parser = mapper.getFactory().createParser(source);
    context =
        ((DefaultDeserializationContext) mapper.getDeserializationContext())
            .createInstance(mapper.getDeserializationConfig(), parser, null);
  }

  /** Gives null unless a map starts at that place. */
  @Nullable Object read(Class<?> type, byte[] bytes, int from) throws IOException {
    source.set(bytes, from);
    total += bytes.length;
    JsonDeserializer<Object> deserializer = deserializers.get(type);
    if (deserializer == null) {
      deserializer = context.findRootValueDeserializer(context.constructType(type));
      deserializers.put(type, deserializer);
    }
    return parser.nextToken() == JsonToken.START_OBJECT
        ? deserializer.deserialize(parser, context)
        : null;
  }

  /** Whether it can read another record, which bytes left over from this one would spoil. */
  boolean isReusable() throws IOException {
    return total < MAX_BYTES && parser.releaseBuffered(nowhere) == 0;
  }
}
