package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.impl.SetterlessProperty;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Jackson reads a collection that has only a getter by adding to what the getter returns. That
 * fails for a computed one, and adds the elements twice if the field behind it is sent as well.
 */
final class CollectionGetters extends BeanDeserializerModifier {
  /** Where every field has a getter of its own, any other getter is computed, and is not read. */
  @Override
  public BeanDeserializerBuilder updateBuilder(
      DeserializationConfig config, BeanDescription type, BeanDeserializerBuilder builder) {
    List<BeanPropertyDefinition> filled =
        type.findProperties().stream()
            .filter(each -> builder.findProperty(each.getFullName()) instanceof SetterlessProperty)
            .filter(each -> !each.isExplicitlyIncluded())
            .toList();
    if (!filled.isEmpty() && showsEveryField(type)) {
      for (BeanPropertyDefinition property : filled) {
        builder.removeProperty(property.getFullName());
        builder.addIgnorable(property.getName());
      }
    }
    return builder;
  }

  private static boolean showsEveryField(BeanDescription type) {
    Class<?> raw = type.getBeanClass();
    Set<String> shown =
        type.findProperties().stream()
            .filter(each -> each.couldDeserialize() && (each.hasGetter() || isPublicField(each)))
            .map(BeanPropertyDefinition::getInternalName)
            .collect(Collectors.toSet());
    return (raw.isRecord() || PlainClasses.isPlain(raw))
        && PayloadClasses.instanceFields(raw).stream()
            .map(new Accessors(raw)::nameOf)
            .allMatch(shown::contains);
  }

  private static boolean isPublicField(BeanPropertyDefinition property) {
    return property.hasField() && property.getField().isPublic();
  }

  /**
   * Whether a getter of another name returns the very collection in this field, and so carries it.
   * No signature tells that from a copy, so it is tried on a new instance.
   */
  static boolean carry(Class<?> type, Field field) {
    Accessors accessors = new Accessors(type);
    return isCollection(field.getType())
        && accessors.of(field).isEmpty()
        && Stream.of(type.getMethods())
            .filter(method -> isCollection(method.getReturnType()))
            .filter(method -> method.getName().startsWith("get") && method.getParameterCount() == 0)
            .filter(method -> !Modifier.isStatic(method.getModifiers()))
            .filter(method -> !PayloadClasses.hasJacksonAnnotation(method))
            .filter(method -> accessors.fieldOf(Accessors.propertyOf(method)) == null)
            .anyMatch(getter -> returnsField(type, getter, field));
  }

  private static boolean isCollection(Class<?> type) {
    return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
  }

  @SuppressWarnings("ReferenceEquality") // A copy is equal too.
  private static boolean returnsField(Class<?> type, Method getter, Field field) {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor();
      if (!constructor.trySetAccessible()
          || !getter.trySetAccessible()
          || !field.trySetAccessible()) {
        return false;
      }
      Object fresh = constructor.newInstance();
      Object returned = getter.invoke(fresh);
      if (returned == null || returned != field.get(fresh)) {
        return false;
      }
      // An empty constant such as List.of() is shared, and cannot be filled.
      return returned != getter.invoke(constructor.newInstance());
    } catch (ReflectiveOperationException e) {
      return false; // Jackson could not fill it either.
    }
  }
}
