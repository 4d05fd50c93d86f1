package io.entente.protocol.internal.wire;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.dataformat.cbor.CBORGenerator;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One generator for many records. It is for one thread at a time, and is of no use after an
 * exception.
 */
final class ReusedWriter {
  private final Target target = new Target();
  private final CBORGenerator generator;
  private final SerializerProvider provider;
  private final Map<Class<?>, JsonSerializer<Object>> serializers = new HashMap<>();

  private static final class Target extends OutputStream {
    @Nullable OutputStream out;

    @Override
    public void write(int value) throws IOException {
      requireNonNull(out).write(value);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      requireNonNull(out).write(bytes, from, length);
    }
  }

  ReusedWriter(CBORMapper mapper) throws IOException {
    generator = mapper.getFactory().createGenerator(target);
    provider = mapper.getSerializerProviderInstance();
  }

  void write(List<?> values, Map<Class<?>, Integer> tags, OutputStream out) throws IOException {
    target.out = out;
    for (Object value : values) {
      JsonSerializer<Object> serializer = serializers.get(value.getClass());
      if (serializer == null) {
        serializer = provider.findValueSerializer(value.getClass(), null);
        serializers.put(value.getClass(), serializer);
      }
      generator.writeRaw(requireNonNull(tags.get(value.getClass())).byteValue());
      serializer.serialize(value, generator, provider);
    }
    generator.flush();
    target.out = null;
  }
}
