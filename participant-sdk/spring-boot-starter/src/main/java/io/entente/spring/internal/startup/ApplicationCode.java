package io.entente.spring.internal.startup;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;

/** The methods of the application's classes. A class file is read when it is first needed. */
final class ApplicationCode {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationCode.class);

  private final ApplicationPackages packages;
  private final MethodRefs refs = new MethodRefs();
  private final Map<Class<?>, Set<Class<?>>> interfaces = new HashMap<>();
  private final Map<Class<?>, Map<String, MethodCode>> classes = new HashMap<>();

  ApplicationCode(ApplicationPackages packages) {
    this.packages = packages;
  }

  boolean contains(String className) {
    return packages.contains(className);
  }

  /** The methods with a body that the class itself declares. A library's class has none. */
  Collection<MethodCode> declaredBy(Class<?> type) {
    return methods(type).values();
  }

  /** The methods of the class and its supertypes, the overridden ones too. */
  List<MethodCode> inHierarchy(Class<?> type) {
    List<MethodCode> all = new ArrayList<>();
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      all.addAll(declaredBy(each));
    }
    for (Class<?> each : interfaces(type)) {
      all.addAll(declaredBy(each));
    }
    return all;
  }

  @Nullable MethodCode declared(Class<?> type, String name, String descriptor) {
    Map<String, MethodCode> methods = methods(type);
    return methods.isEmpty() ? null : methods.get(name.concat(descriptor));
  }

  /** The method that runs on an object of this class, or null if that is not the application's. */
  @Nullable MethodCode resolve(Class<?> type, String name, String descriptor) {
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
    Map<String, MethodCode> methods = classes.get(type);
    if (methods == null) {
      methods = contains(type.getName()) ? read(type) : Map.of();
      classes.put(type, methods);
    }
    return methods;
  }

  private Map<String, MethodCode> read(Class<?> type) {
    Map<String, MethodCode> methods = new LinkedHashMap<>();
    // A generated class, such as a proxy's, has no file.
    try (InputStream file =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      if (file != null) {
        new ClassReader(file.readAllBytes())
            .accept(new Collector(type, methods), ClassReader.SKIP_FRAMES);
      }
    } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
      LOG.warn("cannot read {}, so work that leaves a transaction there is not found", type, e);
    }
    return methods;
  }

  private final class Collector extends ClassVisitor {
    private final Class<?> type;
    private final Map<String, MethodCode> methods;
    private @Nullable String file;

    Collector(Class<?> type, Map<String, MethodCode> methods) {
      super(SpringAsmInfo.ASM_VERSION);
      this.type = type;
      this.methods = methods;
    }

    @Override
    public void visitSource(@Nullable String source, @Nullable String debug) {
      file = source;
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      if ((access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) != 0) {
        return null;
      }
      MethodCode code = new MethodCode(type, access, name, descriptor, file);
      methods.put(name + descriptor, code);
      return new MethodReader(code, refs);
    }
  }
}
