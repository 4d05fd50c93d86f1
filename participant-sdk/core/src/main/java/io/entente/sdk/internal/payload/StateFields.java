package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.annotation.JacksonInject;
import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.ser.impl.UnknownSerializer;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** For each class, the fields that must arrive: all that its author has not declared otherwise. */
final class StateFields {
  private final ObjectMapper mapper;
  private final Map<Class<?>, List<State>> fields = new ConcurrentHashMap<>();
  private final Map<Class<?>, Boolean> beans = new ConcurrentHashMap<>();

  /**
   * @param ignoredInside what the field's annotation leaves out of the objects in it
   */
  record State(Field field, Set<String> ignoredInside) {}

  StateFields(ObjectMapper mapper) {
    this.mapper = mapper;
  }

  List<State> of(Class<?> type) {
    return fields.computeIfAbsent(type, this::find);
  }

  /** Whether Jackson writes it property by property, and not with a serializer of its own. */
  boolean isBean(Class<?> type) {
    return beans.computeIfAbsent(
        type,
        unused -> {
          try {
            JsonSerializer<?> writer =
                mapper.getSerializerProviderInstance().findValueSerializer(type);
            // The second is for a class in which the mapper sees no property at all.
            return writer instanceof BeanSerializerBase || writer instanceof UnknownSerializer;
          } catch (JsonMappingException e) {
            return true;
          }
        });
  }

  private List<State> find(Class<?> type) {
    DeserializationConfig config = mapper.getDeserializationConfig();
    BeanDescription description = config.introspectClassAnnotations(type);
    AnnotatedClass annotated = description.getClassInfo();
    JsonIgnoreProperties.Value ignorals = config.getDefaultPropertyIgnorals(type, annotated);
    Set<String> ignored = ignorals == null ? Set.of() : ignorals.getIgnored();
    JsonIncludeProperties only = annotated.getAnnotation(JsonIncludeProperties.class);
    Accessors accessors = new Accessors(type);
    List<State> found = new ArrayList<>();
    for (Field field : PayloadClasses.instanceFields(type)) {
      List<AnnotatedMember> members = membersOf(field, annotated, accessors);
      List<String> names = List.of(field.getName(), accessors.nameOf(field));
      if (names.stream().noneMatch(ignored::contains)
          && (only == null || names.stream().anyMatch(List.of(only.value())::contains))
          && !field.getType().isAnnotationPresent(JsonIgnoreType.class)
          && members.stream().noneMatch(StateFields::isExempt)
          && field.trySetAccessible()) {
        found.add(new State(field, ignoredInside(members)));
      }
    }
    return List.copyOf(found);
  }

  /** The field and its accessors, with the annotations that they inherit or have mixed in. */
  private static List<AnnotatedMember> membersOf(
      Field field, AnnotatedClass type, Accessors accessors) {
    String property = accessors.nameOf(field);
    List<AnnotatedMember> members = new ArrayList<>();
    type.fields()
        .forEach(
            each -> {
              if (each.getAnnotated().equals(field)) {
                members.add(each);
              }
            });
    for (AnnotatedMethod method : type.memberMethods()) {
      String name = Accessors.propertyOf(method.getAnnotated());
      if (method.getName().equals(field.getName())
          || name.equalsIgnoreCase(field.getName())
          || name.equals(property)) {
        members.add(method);
      }
    }
    return members;
  }

  /** A pattern says how much of a time is meant to be sent. */
  private static boolean isExempt(AnnotatedMember member) {
    JsonIgnore ignore = member.getAnnotation(JsonIgnore.class);
    JsonProperty property = member.getAnnotation(JsonProperty.class);
    JsonFormat format = member.getAnnotation(JsonFormat.class);
    return (ignore != null && ignore.value())
        || (property != null
            && (property.access() == JsonProperty.Access.READ_ONLY
                || property.access() == JsonProperty.Access.WRITE_ONLY))
        || (format != null && !format.pattern().isEmpty())
        || member.hasAnnotation(JsonBackReference.class)
        || member.hasAnnotation(JacksonInject.class);
  }

  private static Set<String> ignoredInside(List<AnnotatedMember> members) {
    Set<String> names = new HashSet<>();
    for (AnnotatedMember member : members) {
      JsonIgnoreProperties inside = member.getAnnotation(JsonIgnoreProperties.class);
      if (inside != null) {
        names.addAll(List.of(inside.value()));
      }
    }
    return names;
  }

  /**
   * Refuses a field that is among none of the properties. If one of those has no field of its name,
   * it may stand for any, and so nothing can be said.
   *
   * @param properties by their names in Java
   */
  void requireCovered(Class<?> type, Set<String> properties) throws PayloadException {
    Accessors accessors = new Accessors(type);
    List<Field> uncovered = uncovered(type, properties);
    if (!uncovered.isEmpty()
        && properties.stream().allMatch(each -> accessors.fieldOf(each) != null)) {
      throw PayloadException.at(
          type.getName(),
          uncovered.get(0).getName(),
          "is hidden from the mapper, and would be lost; annotate it with @JsonProperty, or with"
              + " @JsonIgnore if it need not be sent");
    }
  }

  /** The fields that none of these properties stands for by its name. */
  List<Field> uncovered(Class<?> type, Set<String> properties) {
    Accessors accessors = new Accessors(type);
    List<Field> covered =
        properties.stream().map(accessors::fieldOf).flatMap(Stream::ofNullable).toList();
    return of(type).stream().map(State::field).filter(field -> !covered.contains(field)).toList();
  }
}
