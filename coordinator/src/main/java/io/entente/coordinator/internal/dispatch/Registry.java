package io.entente.coordinator.internal.dispatch;

import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The resources that have instances, or calls that wait for one. */
public final class Registry {
  private final Map<String, Target> targets = new LinkedHashMap<>();

  /** The end of every message about an absent resource; null when it must be worked out again. */
  private @Nullable String connected;

  /** A resource at one moment. */
  public record ResourceLoad(String resource, int waiting, List<InstanceLoad> instances) {
    /** False for the stand-in that takes the phases which have no URL. */
    public boolean isReal() {
      return !resource.equals("-");
    }
  }

  /** An instance's work for one resource at one moment. */
  public record InstanceLoad(String application, String id, String address, int inFlight) {}

  /** Whether a target is an HTTP participant, and not a resource that SDKs serve. */
  public static boolean isOrigin(String target) {
    return Target.isOrigin(target);
  }

  /** Says that no instance serves a resource, and what is connected; null if one does. */
  public @Nullable String absence(String resource) {
    Target target = targets.get(resource);
    if (target != null && target.isServed()) {
      return null;
    } else if (Target.isOrigin(resource)) {
      return target == null ? null : target.unreachable;
    }
    if (connected == null) {
      List<String> names =
          targets.values().stream()
              .filter(each -> each.isServed() && !Target.isOrigin(each.resource))
              .map(each -> each.resource)
              .sorted()
              .toList();
      connected =
          names.isEmpty() ? "no resource is connected" : "connected resources: " + Text.list(names);
    }
    return "no instance serves " + Text.quote(resource) + "; " + connected;
  }

  /** Whether any instance holds a seat at the resource, even one that is not serving yet. */
  public boolean hasInstances(String resource) {
    Target target = targets.get(resource);
    return target != null && !target.seats.isEmpty();
  }

  public List<ResourceLoad> snapshot() {
    return targets.values().stream().map(Registry::load).toList();
  }

  private static ResourceLoad load(Target target) {
    List<InstanceLoad> instances = new ArrayList<>();
    for (Seat seat : target.unreachable == null ? target.seats : List.<Seat>of()) {
      Instance instance = seat.instance;
      instances.add(
          new InstanceLoad(
              instance.application(), instance.id(), instance.address(), seat.inFlight()));
    }
    return new ResourceLoad(target.resource, target.waiting(), instances);
  }

  void setServing(Seat seat, boolean serving) {
    seat.serving = serving;
    connected = null;
  }

  @Nullable Target find(String resource) {
    return targets.get(resource);
  }

  Target target(String resource) {
    return targets.computeIfAbsent(resource, Target::new);
  }

  /** Drops the targets that nothing uses, and returns the rest. */
  Collection<Target> prune() {
    targets.values().removeIf(Target::isUnused);
    return targets.values();
  }
}
