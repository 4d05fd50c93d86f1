package io.entente.protocol.internal.wire;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import io.entente.protocol.internal.BoundedParser;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Writes records as a one-byte tag and a CBOR map, for the wire and the journal alike. Unknown
 * fields are ignored, and a missing one is an error unless it is {@code @Nullable}, primitive or
 * has a {@code @JsonSetter}. Safe for many threads.
 */
public final class TaggedCodec<T> {
  /** So few cannot hold many values. */
  private static final int FEW_BYTES = 16 << 10;

  private final Map<Integer, Class<? extends T>> types;
  private final Map<Class<?>, Integer> tags = new HashMap<>();
  private final Map<Class<?>, ObjectReader> readers = new ConcurrentHashMap<>();

  // A thread takes each out while it uses it, and another that comes meanwhile makes its own.
  private final AtomicReference<@Nullable ReusedReader> idleReader = new AtomicReference<>();
  private final AtomicReference<@Nullable ReusedWriter> idleWriter = new AtomicReference<>();

  /** An application's own default limits are for documents, and not for a stream of records. */
  private final CBORFactory factory =
      CBORFactory.builder().streamReadConstraints(StreamReadConstraints.builder().build()).build();

  private final CBORMapper mapper =
      CBORMapper.builder(factory)
          .annotationIntrospector(new NullnessFromTypes())
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
          .build();

  /** Takes the types by their tags, which are part of the format. */
  public TaggedCodec(Map<Integer, Class<? extends T>> types) {
    this.types = types;
    types.forEach((tag, type) -> tags.put(type, tag));
  }

  public void write(T value, OutputStream out) throws IOException {
    writeAll(List.of(value), out);
  }

  /** Writes values one after another. */
  public void writeAll(List<? extends T> values, OutputStream out) throws IOException {
    ReusedWriter idle = idleWriter.getAndSet(null);
    ReusedWriter writer = idle != null ? idle : new ReusedWriter(mapper);
    writer.write(values, tags, out);
    idleWriter.setRelease(writer);
  }

  /** Reads a value, or returns null if its tag is one that this release does not know. */
  public @Nullable T read(byte[] bytes) throws IOException {
    Class<? extends T> type = bytes.length == 0 ? null : types.get(bytes[0] & 0xff);
    if (type == null || bytes.length > FEW_BYTES) {
      try (JsonParser parser = new BoundedParser(parser(bytes, 0))) {
        return read(bytes[0], parser);
      }
    }
    ReusedReader idle = idleReader.getAndSet(null);
    ReusedReader reader = idle != null ? idle : new ReusedReader(mapper);
    Object value = reader.read(type, bytes, 1);
    if (value == null) {
      throw new IOException("the record is no map");
    } else if (reader.isReusable()) {
      idleReader.setRelease(reader);
    }
    return type.cast(value);
  }

  /** Reads one value or more, all of known types. */
  public List<T> readAll(byte[] bytes) throws IOException {
    List<T> values = new ArrayList<>();
    int place = 0;
    do {
      try (JsonParser parser = parser(bytes, place)) {
        T value = read(bytes[place], parser);
        if (value == null) {
          throw new IOException("its type is unknown");
        }
        values.add(value);
        place = (int) parser.currentLocation().getByteOffset();
      }
    } while (place < bytes.length);
    return values;
  }

  private JsonParser parser(byte[] bytes, int tagAt) throws IOException {
    if (bytes.length == 0) {
      throw new IOException("the record is empty");
    }
    return factory.createParser(bytes, tagAt + 1, bytes.length - tagAt - 1);
  }

  private @Nullable T read(byte tag, JsonParser parser) throws IOException {
    Class<? extends T> type = types.get(tag & 0xff);
    if (type == null) {
      return null;
    }
    Object value = readers.computeIfAbsent(type, mapper::readerFor).readValue(parser);
    if (value == null) {
      throw new IOException("the record is null");
    }
    return type.cast(value);
  }

  private static final class NullnessFromTypes extends JacksonAnnotationIntrospector {
    @Override
    public JsonSetter.Value findSetterInfo(Annotated member) {
      if (member instanceof AnnotatedParameter parameter
          && parameter.getDeclaringClass().isRecord()) {
        RecordComponent component =
            parameter.getDeclaringClass().getRecordComponents()[parameter.getIndex()];
        if (!component.getType().isPrimitive()
            && !member.hasAnnotation(JsonSetter.class)
            && !component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
          return JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL);
        }
      }
      return super.findSetterInfo(member);
    }
  }
}
