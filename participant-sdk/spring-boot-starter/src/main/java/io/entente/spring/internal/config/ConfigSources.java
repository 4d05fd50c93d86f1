package io.entente.spring.internal.config;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;

/**
 * The coordinator's configurations in an environment. Each version is an immutable source that
 * replaces the last, since Boot's cache of a source's names can outlive a change to them.
 */
final class ConfigSources {
  private static final String PREFIX = "entente:";

  private final MutablePropertySources sources;

  ConfigSources(ConfigurableEnvironment environment) {
    sources = environment.getPropertySources();
  }

  List<String> names() {
    return sources.stream()
        .map(PropertySource::getName)
        .filter(name -> name.startsWith(PREFIX))
        .map(name -> name.substring(PREFIX.length()))
        .toList();
  }

  /** Puts it above every file, a profile's too, and above those that were added before. */
  void add(String name, Map<String, String> values) {
    String variables = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    PropertySource<?> source = source(name, values);
    if (sources.contains(variables)) {
      sources.addAfter(variables, source);
      return;
    }
    sources.stream()
        .filter(OriginTrackedMapPropertySource.class::isInstance)
        .findFirst()
        .ifPresentOrElse(
            file -> sources.addBefore(file.getName(), source), () -> sources.addLast(source));
  }

  /** Returns the keys that differ. */
  Set<String> replace(String name, Map<String, String> values) {
    Map<String, Object> before = new HashMap<>();
    if (sources.get(PREFIX + name) instanceof EnumerablePropertySource<?> last) {
      for (String key : last.getPropertyNames()) {
        before.put(key, last.getProperty(key));
      }
    }
    Set<String> changed = new HashSet<>(before.keySet());
    changed.addAll(values.keySet());
    changed.removeIf(key -> Objects.equals(before.get(key), values.get(key)));
    if (!changed.isEmpty()) {
      sources.replace(PREFIX + name, source(name, values));
    }
    return changed;
  }

  private static PropertySource<?> source(String name, Map<String, String> values) {
    return new OriginTrackedMapPropertySource(PREFIX + name, values, true);
  }
}
