package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.CreatorProperty;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.util.ClassUtil;
import com.fasterxml.jackson.databind.util.NameTransformer;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads a bean, and refuses it if a primitive field is zero only because the JSON lacks it. Jackson
 * can do that only for a constructor's parameters.
 */
final class MissingPrimitives extends DelegatingDeserializer {
  private final SerializationConfig writing;
  private final Map<Class<?>, Map<String, AnnotatedMember>> written = new ConcurrentHashMap<>();

  private MissingPrimitives(JsonDeserializer<?> bean, SerializationConfig writing) {
    super(bean);
    this.writing = writing;
  }

  static Module module(ObjectMapper mapper) {
    return new SimpleModule("entente-missing-primitives")
        .setDeserializerModifier(
            new BeanDeserializerModifier() {
              @Override
              public JsonDeserializer<?> modifyDeserializer(
                  DeserializationConfig config, BeanDescription type, JsonDeserializer<?> reader) {
                return reader instanceof BeanDeserializerBase bean
                        && !unguarded(bean, config).isEmpty()
                    ? new MissingPrimitives(bean, mapper.getSerializationConfig())
                    : reader;
              }
            });
  }

  private static Set<String> unguarded(BeanDeserializerBase bean, DeserializationConfig config) {
    boolean guardsCreators = config.isEnabled(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
    Set<String> names = new HashSet<>();
    bean.properties()
        .forEachRemaining(
            property -> {
              if (property.getType().isPrimitive()
                  && !(guardsCreators && property instanceof CreatorProperty)) {
                names.add(property.getName());
              }
            });
    return names;
  }

  @Override
  protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> bean) {
    return new MissingPrimitives(bean, writing);
  }

  @Override
  @SuppressWarnings("unchecked") // The delegate reads the same type.
  public JsonDeserializer<Object> unwrappingDeserializer(NameTransformer names) {
    return (JsonDeserializer<Object>) _delegatee.unwrappingDeserializer(names);
  }

  @Override
  public @Nullable Object deserialize(JsonParser in, DeserializationContext context)
      throws IOException {
    // After a type name, the parser is already inside the object.
    JsonToken token = in.isExpectedStartObjectToken() ? in.nextToken() : in.currentToken();
    if (token != JsonToken.FIELD_NAME && token != JsonToken.END_OBJECT) {
      return super.deserialize(in, context);
    }
    BeanDeserializerBase bean = (BeanDeserializerBase) _delegatee;
    Set<String> missing = unguarded(bean, context.getConfig());
    TokenBuffer object = context.bufferForInputBuffering(in);
    object.writeStartObject();
    for (; token == JsonToken.FIELD_NAME; token = in.nextToken()) {
      SettableBeanProperty property = bean.findProperty(in.currentName());
      if (property != null) {
        missing.remove(property.getName());
      }
      object.copyCurrentStructure(in);
    }
    object.writeEndObject();
    Object value = super.deserialize(object.asParserOnFirstToken(), context);
    if (value != null) {
      for (String name : missing) {
        requireOwnDefault(value, name, in);
      }
    }
    return value;
  }

  private void requireOwnDefault(Object value, String name, JsonParser in)
      throws JsonMappingException {
    AnnotatedMember getter =
        written.computeIfAbsent(value.getClass(), this::alwaysWritten).get(name);
    if (getter != null
        && ClassUtil.defaultValue(getter.getRawType()).equals(getter.getValue(value))) {
      throw JsonMappingException.wrapWithPath(
          MismatchedInputException.from(
              in,
              value.getClass(),
              "it is missing, and "
                  + value.getClass().getName()
                  + " has it as a primitive; send it, or if it is optional, give it a type that can be null"),
          value,
          name);
    }
  }

  /** A field that the class itself leaves out when it is zero cannot be asked of a sender. */
  private Map<String, AnnotatedMember> alwaysWritten(Class<?> type) {
    BeanDescription description = writing.introspect(writing.constructType(type));
    JsonInclude.Value ofClass =
        description.findPropertyInclusion(writing.getDefaultPropertyInclusion(type));
    Map<String, AnnotatedMember> getters = new HashMap<>();
    for (BeanPropertyDefinition property : description.findProperties()) {
      AnnotatedMember getter = property.getAccessor();
      if (getter == null || !getter.getRawType().isPrimitive()) {
        continue;
      }
      JsonInclude.Include when =
          ofClass.withOverrides(property.findInclusion()).getValueInclusion();
      if (when != JsonInclude.Include.NON_DEFAULT && when != JsonInclude.Include.CUSTOM) {
        getter.fixAccess(true);
        getters.put(property.getName(), getter);
      }
    }
    return getters;
  }
}
