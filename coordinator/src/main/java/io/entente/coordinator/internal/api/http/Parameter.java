package io.entente.coordinator.internal.api.http;

import io.entente.coordinator.internal.api.query.TransactionSearch;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A parameter of a route.
 *
 * @param type what its text stands for; an array if it may be repeated
 * @param page the sizes that it allows, if it is the size of a page
 */
public record Parameter(String name, Class<?> type, String description, @Nullable PageSize page) {
  public static final Parameter WAIT =
      of(
          "wait",
          Duration.class,
          "How long the answer may wait for the end, up to 5m. With 0 it comes once the request is durable.");
  public static final Parameter AFTER = of("after", String.class, "The previous page's next.");
  public static final Parameter SINCE =
      of("since", String.class, "A duration back from now, or an ISO 8601 time.");
  public static final Parameter UNTIL = of("until", String.class, "Like since, and not included.");
  public static final Parameter LIMIT =
      limit(TransactionSearch.DEFAULT_LIMIT, TransactionSearch.MAX_LIMIT);

  /** How many items a page has by default, and at most. */
  public record PageSize(int usual, int most) {}

  public static Parameter of(String name, Class<?> type, String description) {
    return new Parameter(name, type, description, null);
  }

  public static Parameter limit(int usual, int most) {
    return new Parameter(
        "limit", Integer.class, "The most items to give.", new PageSize(usual, most));
  }

  @Override
  public String toString() {
    return name;
  }
}
