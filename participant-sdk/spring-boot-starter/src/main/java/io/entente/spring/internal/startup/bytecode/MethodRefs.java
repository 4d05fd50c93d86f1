package io.entente.spring.internal.startup.bytecode;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Parses each method that bytecode names only once, since most are named many times. */
final class MethodRefs {
  private final Map<String, Map<String, List<MethodRef>>> byOwner = new HashMap<>();

  /** The owner is named as in bytecode, with slashes. */
  MethodRef of(MethodRef.Kind kind, String owner, String name, String descriptor) {
    List<MethodRef> overloads =
        byOwner
            .computeIfAbsent(owner, each -> new HashMap<>())
            .computeIfAbsent(name, each -> new ArrayList<>(2));
    for (MethodRef each : overloads) {
      if (each.kind() == kind && each.descriptor().equals(descriptor)) {
        return each;
      }
    }
    MethodRef method = MethodRef.of(kind, owner.replace('/', '.'), name, descriptor);
    overloads.add(method);
    return method;
  }
}
