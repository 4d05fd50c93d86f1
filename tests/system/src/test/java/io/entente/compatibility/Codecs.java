package io.entente.compatibility;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.internal.wire.TaggedCodec;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.stream.Collectors;

/** Looks into the product's codecs, which have no reason to show their tables to anyone else. */
final class Codecs {
  private static final String SERVER = "io.entente.coordinator.internal.";

  private Codecs() {}

  static TaggedCodec<?> events() {
    return heldBy("storage.journal.JournalFormat", "codec");
  }

  static TaggedCodec<?> facts() {
    // Two with one tag would fail here.
    return new TaggedCodec<Object>(
        new ClassFileImporter()
            .importPackages("io.entente.coordinator").stream()
                .filter(type -> type.isAssignableTo(Fact.class) && !type.isInterface())
                .map(JavaClass::reflect)
                .collect(
                    Collectors.toMap(
                        type -> type.getAnnotation(Fact.Tag.class).value(), type -> type)));
  }

  static TaggedCodec<?> raftEntries() {
    return heldBy("storage.replication.log.RaftEntryCodec", "commands");
  }

  static TaggedCodec<?> replicaStates() {
    return heldBy("storage.replication.log.RaftEntryCodec", "states");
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
