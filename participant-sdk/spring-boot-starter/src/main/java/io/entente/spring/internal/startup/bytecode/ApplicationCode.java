package io.entente.spring.internal.startup.bytecode;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The methods of the application's classes. A class file is read when it is first needed. */
public final class ApplicationCode {

  private final ApplicationPackages packages;
  private final ClassFiles files;
  private final Map<Class<?>, Set<Class<?>>> interfaces = new HashMap<>();

  public ApplicationCode(ApplicationPackages packages, ClassFiles files) {
    this.files = files;
    this.packages = packages;
  }

  public boolean contains(String className) {
    return packages.contains(className);
  }

  /** The methods with a body that the class itself declares. A library's class has none. */
  public Collection<MethodCode> declaredBy(Class<?> type) {
    return methods(type).values();
  }

  /** The methods of the class and its supertypes, the overridden ones too. */
  public List<MethodCode> inHierarchy(Class<?> type) {
    List<MethodCode> all = new ArrayList<>();
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      all.addAll(declaredBy(each));
    }
    for (Class<?> each : interfaces(type)) {
      all.addAll(declaredBy(each));
    }
    return all;
  }

  public @Nullable MethodCode declared(Class<?> type, String name, String descriptor) {
    Map<String, MethodCode> methods = methods(type);
    return methods.isEmpty() ? null : methods.get(name.concat(descriptor));
  }

  /** The method that runs on an object of this class, or null if that is not the application's. */
  public @Nullable MethodCode resolve(Class<?> type, String name, String descriptor) {
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      MethodCode found = declared(each, name, descriptor);
      if (found != null) {
        return found;
      }
    }
    MethodCode nearest = null;
    for (Class<?> each : interfaces(type)) {
      MethodCode found = declared(each, name, descriptor);
      if (found != null && (nearest == null || nearest.owner.isAssignableFrom(each))) {
        nearest = found;
      }
    }
    return nearest;
  }

  private Set<Class<?>> interfaces(Class<?> type) {
    Set<Class<?>> all = interfaces.get(type);
    if (all != null) {
      return all;
    }
    all = new LinkedHashSet<>();
    interfaces.put(type, all);
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      for (Class<?> direct : each.getInterfaces()) {
        if (contains(direct.getName()) && all.add(direct)) {
          all.addAll(interfaces(direct));
        }
      }
    }
    return all;
  }

  private Map<String, MethodCode> methods(Class<?> type) {
    return contains(type.getName()) ? files.methods(type) : Map.of();
  }
}
