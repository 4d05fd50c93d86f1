package io.entente.spring.internal.startup.bytecode;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;

/** Reads each class file once. One thread uses it at a time. */
public final class ClassFiles {
  private static final Logger LOG = LoggerFactory.getLogger(ClassFiles.class);

  private final MethodRefs refs = new MethodRefs();
  private final Map<Class<?>, Map<String, MethodCode>> classes = new HashMap<>();

  /** The methods that have a body, by their names and descriptors. */
  public Map<String, MethodCode> methods(Class<?> type) {
    return classes.computeIfAbsent(type, this::read);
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
