package io.entente.spring.internal.startup.flow;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks up classes by name, without initializing them. A class that is absent is no error. */
public final class TypeLookup {

  private final @Nullable ClassLoader loader;
  private final Map<String, Optional<Class<?>>> classes = new HashMap<>();
  private final Map<String, Set<String>> supertypes = new HashMap<>();

  public TypeLookup(@Nullable ClassLoader loader) {
    this.loader = loader;
  }

  public @Nullable Class<?> load(String name) {
    return classes.computeIfAbsent(name, this::find).orElse(null);
  }

  private Optional<Class<?>> find(String name) {
    try {
      return Optional.of(Class.forName(name, false, loader));
    } catch (ClassNotFoundException | LinkageError e) {
      return Optional.empty();
    }
  }

  /** The names of the type and of all that it extends and implements, the nearest first. */
  public Set<String> supertypes(String name) {
    Set<String> known = supertypes.get(name);
    if (known != null) {
      return known;
    }
    Class<?> type = load(name);
    return type == null ? Set.of(name) : supertypes(type);
  }

  public Set<String> supertypes(Class<?> type) {
    Set<String> names = supertypes.get(type.getName());
    if (names == null) {
      names = new LinkedHashSet<>();
      names.add(type.getName());
      if (type.getSuperclass() != null) {
        names.addAll(supertypes(type.getSuperclass()));
      }
      for (Class<?> each : type.getInterfaces()) {
        names.addAll(supertypes(each));
      }
      supertypes.put(type.getName(), names);
    }
    return names;
  }

  public Set<String> supertypes(AbstractValue value) {
    return value instanceof AbstractValue.Live live
        ? supertypes(live.object().getClass())
        : supertypes(value.typeName());
  }

  public boolean isA(String type, String supertype) {
    return supertypes(type).contains(supertype);
  }

  public boolean isAny(AbstractValue value, Set<String> wanted) {
    return !Collections.disjoint(wanted, supertypes(value));
  }
}
