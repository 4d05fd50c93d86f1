package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.impl.UnsupportedTypeDeserializer;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import io.entente.protocol.internal.Text;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Walks one declared type as the mapper would read it, and refuses what it is sure cannot arrive.
 * Whatever it is not sure of is left to the {@link RoundTripComparison} of each value.
 */
final class TypeCheck {
  private final ObjectMapper mapper;
  private final StateFields fields;
  private final JavaType root;
  private final DeserializationContext context;
  private final Set<JavaType> seen = new HashSet<>();

  TypeCheck(ObjectMapper mapper, StateFields fields, JavaType root) {
    this.mapper = mapper;
    this.fields = fields;
    this.root = root;
    context =
        ((DefaultDeserializationContext) mapper.getDeserializationContext())
            .createDummyInstance(mapper.getDeserializationConfig());
  }

  void run() throws PayloadException {
    visit(root, "");
  }

  private void visit(JavaType type, String path) throws PayloadException {
    if (!seen.add(type)) {
      return;
    }
    try {
      JsonDeserializer<?> reader = context.findContextualValueDeserializer(type, null);
      if (type.isContainerType() || type.isReferenceType()) {
        if (PayloadClasses.isJdk(type.getRawClass()) || type.isArrayType()) {
          visit(type.getContentType(), path);
        }
      } else if (context.getFactory().findTypeDeserializer(context.getConfig(), type) != null) {
        visitSubtypes(type, path);
      } else {
        inspect(type, reader, path);
      }
    } catch (JsonMappingException | IllegalArgumentException e) {
      throw refusal(
          type,
          path,
          "the mapper cannot read ("
              + Text.cause(e)
              + "); "
              + (type.isMapLikeType()
                  ? "use keys that are text, numbers or enums, or a list of entries"
                  : "use a record, or give the class a deserializer"));
    }
  }

  private void visitSubtypes(JavaType base, String path)
      throws PayloadException, JsonMappingException {
    for (NamedType named :
        mapper
            .getSubtypeResolver()
            .collectAndResolveSubtypesByClass(
                context.getConfig(),
                context.getConfig().introspectClassAnnotations(base).getClassInfo())) {
      if (base.isTypeOrSuperTypeOf(named.getType())) {
        JavaType subtype = context.constructSpecializedType(base, named.getType());
        // A base class need not be one that is ever sent.
        if (subtype.isConcrete() && !subtype.hasRawClass(base.getRawClass())) {
          inspect(subtype, context.findContextualValueDeserializer(subtype, null), path);
        }
      }
    }
  }

  private void inspect(JavaType type, JsonDeserializer<?> reader, String path)
      throws PayloadException {
    if (reader instanceof AbstractDeserializer) {
      throw refusal(
          type,
          path,
          "is abstract, and JSON would not say what to build; declare a concrete type, or annotate"
              + " it with @JsonTypeInfo(use = NAME) and give each subtype a @JsonTypeName");
    } else if (reader instanceof UnsupportedTypeDeserializer) {
      throw refusal(
          type, path, "the mapper has no module for; register one, or use the default mapper");
    } else if (reader instanceof BeanDeserializerBase bean) {
      inspectBean(type, bean, path);
    }
  }

  private void inspectBean(JavaType type, BeanDeserializerBase bean, String path)
      throws PayloadException {
    ValueInstantiator creator = bean.getValueInstantiator();
    if (!creator.canInstantiate()
        && !creator.canCreateFromBigDecimal()
        && !creator.canCreateFromBigInteger()) {
      throw refusal(
          type,
          path,
          "has no constructor that the mapper can use; make it a record, or a top-level or static"
              + " class with a constructor that takes no arguments or has @JsonCreator");
    } else if (bean instanceof BeanDeserializer
        && creator.canCreateUsingDefault()
        && !creator.canCreateFromObjectWith()
        && !creator.canCreateUsingDelegate()
        && fields.isBean(type.getRawClass())) {
      requireSettable(type);
    }
    for (Iterator<SettableBeanProperty> all = bean.properties(); all.hasNext(); ) {
      SettableBeanProperty property = all.next();
      if (property.getAnnotation(JsonDeserialize.class) == null
          && property.getAnnotation(JsonTypeInfo.class) == null) {
        visit(property.getType(), PayloadException.child(path, property.getName()));
      }
    }
  }

  /** The receiver's class needs this, since a sender with another class cannot see its faults. */
  private void requireSettable(JavaType type) throws PayloadException {
    BeanDescription description = context.getConfig().introspect(type);
    if (description.findAnySetterAccessor() == null) {
      fields.requireCovered(
          type.getRawClass(),
          description.findProperties().stream()
              .filter(each -> each.couldDeserialize() || each.getPrimaryType().isContainerType())
              .map(BeanPropertyDefinition::getInternalName)
              .collect(Collectors.toSet()));
    }
  }

  private PayloadException refusal(JavaType type, String path, String problem) {
    return PayloadException.at(
        root.toCanonical(),
        path,
        (type.equals(root) ? "is a type that " : "holds a " + type.toCanonical() + ", which ")
            + problem
            + (path.isEmpty()
                ? ""
                : "; if the field need not be sent, annotate it with @JsonIgnore"));
  }
}
