package io.entente.coordinator.internal.monitor;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the parts of a server have found wrong by themselves. Each is an alert, and so has its line
 * in the log, for as long as it stands here. Safe for many threads.
 */
public final class NodeTroubles {
  private final Map<AlertRule, Trouble> standing = new ConcurrentHashMap<>();

  private record Trouble(String summary, boolean unready) {}

  /**
   * Raises a rule's trouble, or with null ends it.
   *
   * @param summary names no transaction and no resource, since every viewer may read it
   * @param unready whether the node should get no traffic meanwhile
   */
  public void set(AlertRule rule, @Nullable String summary, boolean unready) {
    if (summary == null) {
      standing.remove(rule);
    } else {
      standing.put(rule, new Trouble(summary, unready));
    }
  }

  public @Nullable String summary(AlertRule rule) {
    Trouble trouble = standing.get(rule);
    return trouble == null ? null : trouble.summary;
  }

  /** Why the node is not ready, or null. */
  public @Nullable String unreadiness() {
    return standing.values().stream()
        .filter(Trouble::unready)
        .map(Trouble::summary)
        .findAny()
        .orElse(null);
  }
}
