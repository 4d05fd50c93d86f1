package io.entente.coordinator.internal.api.cli;

import io.entente.protocol.internal.RefusedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The items of one page, or of as many as {@code --limit} takes.
 *
 * @param next the cursor after them, if there may be more
 */
public record PagedItems<T>(List<T> items, @Nullable String next) {
  public static final String MORE = "There may be more: raise --limit.";

  /** Fetches one page. */
  public interface Source<T> {
    PagedItems<T> page(@Nullable String after, int limit);
  }

  public static <T> PagedItems<T> gather(int limit, int pageLimit, Source<T> source) {
    if (limit < 1) {
      throw RefusedException.invalid("--limit must be at least 1");
    }
    List<T> found = new ArrayList<>();
    String next = null;
    do {
      PagedItems<T> page = source.page(next, Math.min(pageLimit, limit - found.size()));
      found.addAll(page.items);
      next = page.next;
    } while (next != null && found.size() < limit);
    return new PagedItems<>(found, next);
  }
}
