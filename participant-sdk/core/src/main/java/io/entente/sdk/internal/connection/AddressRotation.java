package io.entente.sdk.internal.connection;

import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.RefusedException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which address to try next, and when: the given ones in turn, and between them any that a node
 * names.
 */
final class AddressRotation {
  /** The cap keeps a returning coordinator from waiting long for its participants. */
  private static final RetryPolicy ALONE =
      RetryPolicy.exponential(Duration.ofMillis(50), 2, Duration.ofMillis(500)).jitter(0.5);

  /** An election takes under a second, and the wait after it adds to every caller's pause. */
  private static final RetryPolicy IN_A_CLUSTER =
      RetryPolicy.exponential(Duration.ofMillis(30), 1.2, Duration.ofMillis(500)).jitter(0.5);

  private final List<CoordinatorAddress> given;
  private CoordinatorAddress current;
  private @Nullable InetSocketAddress found;
  private boolean named;
  private boolean clustered;

  /** Counts the attempts at given addresses, and may wrap around. */
  private int turn;

  private int failures;

  AddressRotation(List<CoordinatorAddress> given) {
    this.given = given;
    current = given.get(0);
    clustered = given.size() > 1;
  }

  CoordinatorAddress current() {
    return current;
  }

  InetSocketAddress resolve() throws UnknownHostException {
    InetSocketAddress known = found;
    found = null;
    return known != null ? known : current.resolve(turn / given.size());
  }

  /** Whether another node may answer if this one is silent. */
  boolean isClustered() {
    return clustered;
  }

  /** Whether there is another node to ask, or another address of the one name. */
  boolean hasOthers() {
    try {
      return clustered || !current.resolve(0).equals(current.resolve(1));
    } catch (UnknownHostException e) {
      return false;
    }
  }

  List<CoordinatorAddress> given() {
    return given;
  }

  /** Makes the next attempt go to a node that has been seen to lead. */
  void goTo(CoordinatorAddress leader, InetSocketAddress at) {
    clustered = true;
    current = leader;
    found = at;
  }

  void arrived() {
    failures = 0;
  }

  /** Moves on to the leader that a node has named, unless that node was itself named so. */
  boolean follow(@Nullable String leader) {
    clustered = true;
    if (leader == null || named) {
      return false;
    }
    try {
      current = CoordinatorAddress.parse(leader);
    } catch (RefusedException e) {
      return false;
    }
    named = true;
    return true;
  }

  /** Moves on to the next given address, and returns the wait, which is 0 until all have failed. */
  long moveOn() {
    named = false;
    current = given.get(Math.floorMod(++turn, given.size()));
    failures = Math.max(failures, failures + 1); // Saturates.
    if (failures % given.size() != 0) {
      return 0;
    }
    return (clustered ? IN_A_CLUSTER : ALONE)
        .next(failures / given.size(), Duration.ZERO, Duration.ZERO, ThreadLocalRandom.current())
        .orElseThrow()
        .toMillis();
  }

  @Override
  public String toString() {
    return given.stream().map(CoordinatorAddress::toString).collect(Collectors.joining(","));
  }
}
