package io.entente.compatibility;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import io.entente.protocol.internal.wire.TaggedCodec;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tags and fields that a codec writes. The names of its records are no part of that. */
final class RecordFacts {
  private final Facts facts;
  private final ObjectMapper mapper;

  private RecordFacts(Facts facts, ObjectMapper mapper) {
    this.facts = facts;
    this.mapper = mapper;
  }

  static void add(Facts facts, String noun, TaggedCodec<?> codec) {
    RecordFacts all = new RecordFacts(facts, Codecs.mapper(codec));
    Codecs.types(codec)
        .forEach((tag, type) -> all.addValue(noun + " " + tag, all.mapper.constructType(type)));
  }

  private void addValue(String subject, JavaType type) {
    BeanDescription bean = mapper.getSerializationConfig().introspect(type);
    if (type.isEnumType()) {
      facts.add(subject, "is a word");
      for (Object constant : type.getRawClass().getEnumConstants()) {
        facts.add(subject, "may be " + mapper.convertValue(constant, String.class));
      }
    } else if (bean.findJsonValueAccessor() != null) {
      addValue(subject, bean.findJsonValueAccessor().getType());
    } else if (type.isContainerType()) {
      addValue(subject + (type.isMapLikeType() ? ".*" : "[]"), type.getContentType());
    } else if (type.isRecordType()) {
      facts.add(subject, "is a map");
      for (BeanPropertyDefinition field : bean.findProperties()) {
        addValue(subject + "." + field.getName(), field.getPrimaryType());
        if (isRequired(type.getRawClass(), field)) {
          facts.require(subject, field.getName());
        }
      }
    } else {
      Class<?> plain = MethodType.methodType(type.getRawClass()).unwrap().returnType();
      facts.add(subject, "is " + plain.getSimpleName().toLowerCase(Locale.ROOT));
    }
  }

  /** By the rule that {@link TaggedCodec} states. */
  private static boolean isRequired(Class<?> owner, BeanPropertyDefinition field) {
    return Stream.of(owner.getRecordComponents())
        .filter(component -> component.getName().equals(field.getInternalName()))
        .anyMatch(RecordFacts::isRequired);
  }

  private static boolean isRequired(RecordComponent component) {
    return !component.getType().isPrimitive()
        && !component.getAccessor().isAnnotationPresent(JsonSetter.class)
        && !component.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }
}
