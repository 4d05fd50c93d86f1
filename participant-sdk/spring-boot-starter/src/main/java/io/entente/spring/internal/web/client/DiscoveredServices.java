package io.entente.spring.internal.web.client;

import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.client.discovery.DiscoveryClient;

/** The names that Spring Cloud's service discovery resolves. */
public final class DiscoveredServices implements Predicate<String> {
  private static final long REFRESH_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final ObjectProvider<DiscoveryClient> clients;
  private volatile @Nullable Listing listing;

  private record Listing(Set<String> names, long readAt) {}

  public DiscoveredServices(ObjectProvider<DiscoveryClient> clients) {
    this.clients = clients;
  }

  /** Takes a name in lower case. Only one that is not known makes it ask again. */
  @Override
  public boolean test(String name) {
    Listing known = listing;
    if (known == null
        || (!known.names.contains(name) && System.nanoTime() - known.readAt > REFRESH_NANOS)) {
      known =
          new Listing(
              clients.stream()
                  .flatMap(client -> client.getServices().stream())
                  .map(service -> service.toLowerCase(Locale.ROOT))
                  .collect(Collectors.toSet()),
              System.nanoTime());
      listing = known;
    }
    return known.names.contains(name);
  }
}
