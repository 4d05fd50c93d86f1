package io.entente.coordinator.internal.transaction.state;

import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.plan.ResourceKind;
import org.jspecify.annotations.Nullable;

/**
 * What the instances of a resource have announced. Component names are the stored format.
 *
 * @param store the barrier store in which its branches live
 */
public record ResourceBinding(
    String resource, String store, ResourceKind kind, @Nullable RetryPolicy retry) implements Fact {
  @Override
  public String place() {
    return BINDINGS + resource;
  }
}
