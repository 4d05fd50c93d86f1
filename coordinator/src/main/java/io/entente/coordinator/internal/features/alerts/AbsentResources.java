package io.entente.coordinator.internal.features.alerts;

import io.entente.coordinator.internal.dispatch.ResourceRegistry;
import io.entente.coordinator.internal.transaction.engine.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Remembers which resources are in use, and since when each has had no instance. */
final class AbsentResources {
  /** A resource with no instance and no call for this long is taken to be retired. */
  static final long RETIRED_MS = 3_600_000;

  /** Callers choose the names. */
  private static final int MAX_REMEMBERED = 10_000;

  private record Seen(long servedAt, long usedAt) {}

  private final Map<String, Seen> resources = new TreeMap<>();
  private final List<String> recalled = new ArrayList<>();

  void recall(List<String> names) {
    recalled.addAll(names);
  }

  /** Takes the resources that have instances or calls now, and gives those missing for so long. */
  List<String> missing(List<ResourceRegistry.ResourceLoad> loads, long now, long graceMs) {
    recalled.forEach(name -> resources.put(name, new Seen(now, now)));
    recalled.clear();
    for (ResourceRegistry.ResourceLoad load : loads) {
      Seen before = resources.get(load.resource());
      boolean served = !load.instances().isEmpty();
      if (load.isReal()
          && (served || load.waiting() > 0)
          && (before != null || resources.size() < MAX_REMEMBERED)) {
        resources.put(
            load.resource(), new Seen(served || before == null ? now : before.servedAt, now));
      }
    }
    // An origin is not watched between its calls, so its return could not be seen.
    resources
        .entrySet()
        .removeIf(
            each ->
                now - each.getValue().usedAt
                    > (Destination.parse(each.getKey()).isHttp() ? 0 : RETIRED_MS));
    return resources.entrySet().stream()
        .filter(each -> now - each.getValue().servedAt >= graceMs)
        .map(Map.Entry::getKey)
        .toList();
  }

  void forget() {
    resources.clear();
    recalled.clear();
  }
}
