package io.entente.compatibility;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.internal.wire.TaggedCodec;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Map;

/** Looks into the product's codecs, which have no reason to show their tables to anyone else. */
final class Codecs {
  private static final String SERVER = "io.entente.coordinator.internal.";

  private Codecs() {}

  static TaggedCodec<?> events() {
    return heldBy("journal.Format", "codec");
  }

  static TaggedCodec<?> facts() {
    return heldBy("journal.Format", "facts");
  }

  static TaggedCodec<?> raftEntries() {
    return heldBy("replication.Codec", "commands");
  }

  static TaggedCodec<?> replicaStates() {
    return heldBy("replication.Codec", "states");
  }

  @SuppressWarnings("unchecked")
  static Map<Integer, Class<?>> types(TaggedCodec<?> codec) {
    return (Map<Integer, Class<?>>) field(codec, "types");
  }

  static ObjectMapper mapper(TaggedCodec<?> codec) {
    return (ObjectMapper) field(codec, "mapper");
  }

  private static TaggedCodec<?> heldBy(String owner, String name) {
    try {
      Constructor<?> constructor = Class.forName(SERVER + owner).getDeclaredConstructor();
      constructor.setAccessible(true);
      return (TaggedCodec<?>) field(constructor.newInstance(), name);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private static Object field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return field.get(owner);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }
}
