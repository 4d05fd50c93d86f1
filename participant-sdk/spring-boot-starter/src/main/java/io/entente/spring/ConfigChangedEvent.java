package io.entente.spring;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/**
 * A configuration that {@code spring.config.import=entente:} has imported has new values, and the
 * {@code Environment} shows them. Take it with {@code @EventListener}. The events of one
 * configuration come one at a time on a worker thread, and versions that follow closely may come as
 * one.
 */
public final class ConfigChangedEvent {
  private final String name;
  private final long version;
  private final Set<String> keys;

  /** The starter makes these, and so may a listener's test. */
  public ConfigChangedEvent(String name, long version, Set<String> keys) {
    this.name = name;
    this.version = version;
    this.keys = Collections.unmodifiableSet(new TreeSet<>(keys));
  }

  /** The configuration's name, which is the application's unless the import gives another. */
  public String name() {
    return name;
  }

  /** Its version now. */
  public long version() {
    return version;
  }

  /**
   * The keys that were added, changed or removed, as the coordinator spells them. That includes
   * those which another property source overrides.
   */
  public Set<String> keys() {
    return keys;
  }

  @Override
  public String toString() {
    return "version " + version + " of " + name + " has changed " + keys;
  }
}
