package io.entente.spring.internal.startup.flow;

import io.entente.spring.internal.startup.bytecode.MethodRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Some methods of library types, by name, so that the libraries need not be present. */
public final class ApiTable<T> {
  private record Entry<T>(Pattern names, T meaning) {}

  private final TypeLookup types;
  private final Map<String, List<Entry<T>>> entries = new HashMap<>();
  private final Map<String, List<Entry<T>>> inherited = new HashMap<>();

  public ApiTable(TypeLookup types) {
    this.types = types;
  }

  /** Gives a meaning to the methods of these types and their subtypes whose names match. */
  public ApiTable<T> add(T meaning, String names, String... owners) {
    Entry<T> entry = new Entry<>(Pattern.compile(names), meaning);
    for (String owner : owners) {
      entries.computeIfAbsent(owner, each -> new ArrayList<>()).add(entry);
    }
    return this;
  }

  /** Looks at the type that the call names, and then at the receiver's own. */
  public @Nullable T find(MethodRef method, @Nullable AbstractValue receiver) {
    List<Entry<T>> named = inherited.get(method.owner());
    T found =
        find(
            named == null ? inherit(method.owner(), types.supertypes(method.owner())) : named,
            method);
    if (found != null || receiver == null) {
      return found;
    }
    List<Entry<T>> own = inherited.get(receiver.typeName());
    return find(
        own == null ? inherit(receiver.typeName(), types.supertypes(receiver)) : own, method);
  }

  private List<Entry<T>> inherit(String type, Set<String> supertypes) {
    List<Entry<T>> all = new ArrayList<>();
    for (String each : supertypes) {
      all.addAll(entries.getOrDefault(each, List.of()));
    }
    inherited.put(type, all);
    return all;
  }

  private @Nullable T find(List<Entry<T>> candidates, MethodRef method) {
    for (Entry<T> entry : candidates) {
      if (entry.names.matcher(method.name()).matches()) {
        return entry.meaning;
      }
    }
    return null;
  }
}
