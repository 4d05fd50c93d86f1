package io.entente.coordinator.internal.features.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the limits on a piece of work, without trying those that name other things. */
final class LimitIndex {
  private final Map<String, Map<String, List<LimitRule>>> byLabel = new HashMap<>();
  private final Map<String, List<LimitRule>> byLabelName = new HashMap<>();
  private final Map<String, List<LimitRule>> byResource = new HashMap<>();
  private final Map<String, List<LimitRule>> byToken = new HashMap<>();
  private final List<LimitRule> rest = new ArrayList<>();

  LimitIndex(List<LimitRule> limits) {
    limits.forEach(limit -> bucket(limit.scope()).add(limit));
  }

  private List<LimitRule> bucket(LimitRule.Scope scope) {
    if (scope.label() != null && scope.value() != null) {
      return bucket(byLabel.computeIfAbsent(scope.label(), name -> new HashMap<>()), scope.value());
    } else if (scope.resource() != null && !ResourcePatterns.isPrefix(scope.resource())) {
      return bucket(byResource, scope.resource());
    } else if (scope.label() != null) {
      return bucket(byLabelName, scope.label());
    }
    return scope.token() != null ? bucket(byToken, scope.token()) : rest;
  }

  private static List<LimitRule> bucket(Map<String, List<LimitRule>> index, String key) {
    return index.computeIfAbsent(key, unused -> new ArrayList<>());
  }

  /** Takes work that names each resource once. */
  List<LimitRule> on(LimitedWork work) {
    List<LimitRule> found = new ArrayList<>();
    work.labels()
        .forEach(
            (name, value) -> {
              collect(byLabel.getOrDefault(name, Map.of()).get(value), work, found);
              collect(byLabelName.get(name), work, found);
            });
    work.resources().forEach(resource -> collect(byResource.get(resource), work, found));
    collect(byToken.get(work.token()), work, found);
    collect(rest, work, found);
    return found;
  }

  private static void collect(
      @Nullable List<LimitRule> bucket, LimitedWork work, List<LimitRule> found) {
    for (LimitRule limit : bucket == null ? List.<LimitRule>of() : bucket) {
      if (limit.scope().selects(work)) {
        found.add(limit);
      }
    }
  }
}
