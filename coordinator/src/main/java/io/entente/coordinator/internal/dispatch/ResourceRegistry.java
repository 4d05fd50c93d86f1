package io.entente.coordinator.internal.dispatch;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.entente.coordinator.internal.dispatch.policy.ResourceRules;
import io.entente.coordinator.internal.dispatch.policy.RoutingPolicy;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.transaction.engine.Destination;
import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The resources that have instances, or calls that wait for one. */
public final class ResourceRegistry {
  private final Map<String, CallTarget> targets = new LinkedHashMap<>();

  /** The end of every message about an absent resource; null when it must be worked out again. */
  private @Nullable String connected;

  private RoutingPolicy book = RoutingPolicy.NONE;

  /**
   * A resource at one moment.
   *
   * @param waiting the calls that queue or back off
   * @param backlog those of them that lack only an instance with room
   * @param saturation the calls in flight and in the backlog, over what its active instances run at
   *     once
   */
  public record ResourceLoad(
      String resource,
      int waiting,
      int backlog,
      double saturation,
      boolean cutOff,
      List<InstanceLoad> instances) {
    /** False for the stand-in that takes the phases which have no URL. */
    public boolean isReal() {
      return Destination.parse(resource).kind() != Destination.Kind.NOWHERE;
    }
  }

  /**
   * An instance's work for one resource at one moment.
   *
   * @param state whether it gets calls
   * @param calls the attempts that have ended since it connected
   */
  public record InstanceLoad(
      String application,
      String id,
      @Nullable String version,
      String address,
      @ApiField(choices = {"active", "draining", "blocked", "isolated"}) String state,
      int weight,
      int inFlight,
      long calls,
      long failures) {
    @JsonIgnore
    public boolean isIsolated() {
      return state.equals("isolated");
    }
  }

  /** Says why no instance takes a resource's new work; null if one does. */
  public @Nullable String absence(String resource) {
    CallTarget target = targets.get(resource);
    if (target != null && target.isOpen()) {
      return null;
    } else if (Destination.parse(resource).isHttp()) {
      return target == null ? null : target.unreachable;
    } else if (target != null
        && target.subscriptions.stream().anyMatch(subscription -> subscription.serving)) {
      return "the rules leave "
          + Text.quote(resource)
          + " no instance for new work: each is blocked, draining or a canary";
    }
    if (connected == null) {
      List<String> names =
          targets.values().stream()
              .filter(each -> each.isServed() && !each.isHttp)
              .map(each -> each.resource)
              .sorted()
              .toList();
      connected =
          names.isEmpty() ? "no resource is connected" : "connected resources: " + Text.list(names);
    }
    return "no instance serves " + Text.quote(resource) + "; " + connected;
  }

  /**
   * Whether any instance holds a subscription at the resource, even one that is not serving yet.
   */
  public boolean hasInstances(String resource) {
    CallTarget target = targets.get(resource);
    return target != null && !target.subscriptions.isEmpty();
  }

  /** What the rules say of a resource, whether or not anything uses it. */
  public ResourceRules rules(String resource) {
    CallTarget target = targets.get(resource);
    return target != null ? target.rules : book.resource(resource);
  }

  void follow(RoutingPolicy next) {
    book = next;
    connected = null;
    targets.values().forEach(target -> target.follow(next));
  }

  List<ResourceLoad> snapshot(Set<String> cutOff) {
    Map<String, ResourceLoad> loads = new LinkedHashMap<>();
    targets.forEach((name, target) -> loads.put(name, load(target, cutOff.contains(name))));
    cutOff.forEach(
        name -> loads.putIfAbsent(name, new ResourceLoad(name, 0, 0, 0, true, List.of())));
    return List.copyOf(loads.values());
  }

  private static ResourceLoad load(CallTarget target, boolean cutOff) {
    List<InstanceLoad> instances = new ArrayList<>();
    long demand = target.queued();
    long capacity = 0;
    for (Subscription subscription :
        target.unreachable == null ? target.subscriptions : List.<Subscription>of()) {
      Instance instance = subscription.instance;
      demand += subscription.inFlight();
      capacity +=
          subscription.isActive() && !subscription.isIsolated() ? subscription.concurrency : 0;
      instances.add(
          new InstanceLoad(
              instance.application(),
              instance.id(),
              instance.version(),
              instance.address(),
              subscription.isActive() && subscription.isIsolated()
                  ? "isolated"
                  : subscription.standing.state().toString(),
              subscription.standing.weight(),
              subscription.inFlight(),
              subscription.calls,
              subscription.failures));
    }
    return new ResourceLoad(
        target.resource,
        target.waiting(),
        target.queued(),
        (double) demand / Math.max(1, capacity),
        cutOff,
        instances);
  }

  Subscription register(Instance instance, CallTarget target, int window, int concurrency) {
    Subscription subscription = new Subscription(instance, target, window, concurrency);
    target.follow(book, subscription);
    target.subscriptions.add(subscription);
    return subscription;
  }

  void setServing(Subscription subscription, boolean serving) {
    subscription.serving = serving;
    connected = null;
  }

  public @Nullable CallTarget find(String resource) {
    return targets.get(resource);
  }

  public CallTarget target(String resource) {
    return targets.computeIfAbsent(resource, name -> new CallTarget(name, book.resource(name)));
  }

  /** Drops the targets that nothing uses, and returns the rest. */
  Collection<CallTarget> prune() {
    targets.values().removeIf(CallTarget::isUnused);
    return targets.values();
  }
}
