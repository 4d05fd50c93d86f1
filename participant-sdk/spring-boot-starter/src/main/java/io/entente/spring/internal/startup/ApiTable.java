package io.entente.spring.internal.startup;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import java.util.regex.Pattern;
import java.util.Set;

/** Some methods of library types, by name, so that the libraries need not be present. */
final class ApiTable<T> {
  private record Entry<T>(Pattern names, T meaning) {}

  private final Types types;
  private final Map<String, List<Entry<T>>> entries = new HashMap<>();

  ApiTable(Types types) {
    this.types = types;
  }

  /** Gives a meaning to the methods of these types and their subtypes whose names match. */
  ApiTable<T> add(T meaning, String names, String... owners) {
    Entry<T> entry = new Entry<>(Pattern.compile(names), meaning);
    for (String owner : owners) {
      entries.computeIfAbsent(owner, each -> new ArrayList<>()).add(entry);
    }
    return this;
  }

  /** Looks at the type that the call names, and then at the receiver's own. */
  @Nullable T find(MethodRef method, @Nullable Value receiver) {
    T found = find(types.supertypes(method.owner()), method.name());
    return found != null || receiver == null ? found : find(types.supertypes(receiver), method.name());
  }

  private @Nullable T find(Set<String> owners, String name) {
    for (String owner : owners) {
      for (Entry<T> entry : entries.getOrDefault(owner, List.of())) {
        if (entry.names.matcher(name).matches()) {
          return entry.meaning;
        }
      }
    }
    return null;
  }
}
