package io.entente.coordinator.internal.dispatch.policy;

import org.jspecify.annotations.Nullable;

/**
 * What operators have said of resources and their instances. It never changes; another takes its
 * place.
 */
public interface RoutingPolicy {
  /** The policy under which every resource and instance has its defaults. */
  RoutingPolicy NONE = new RoutingPolicy() {};

  default ResourceRules resource(String name) {
    return ResourceRules.NONE;
  }

  default InstanceRule.Standing standing(String application, String id, @Nullable String version) {
    return InstanceRule.Standing.USUAL;
  }
}
