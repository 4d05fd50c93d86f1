package io.entente.undo.internal.survey;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The statements that wait for their check, in bounded memory. Safe for many threads. */
final class UncheckedStatements {
  private static final long MAX_WEIGHT = 8 << 20;

  /** A value may decide a verdict, so statements count as one only when there are many. */
  private static final int KEPT_APART = 100;

  private final Map<Object, Item> items = new LinkedHashMap<>();
  private long weight;

  /** A run, which stands for so many. */
  record Item(ExecutedSample run, long count) {}

  /** One that it has no room for is never settled, and so counts as omitted. */
  synchronized void add(Item item) {
    ExecutedSample run = item.run;
    Object key =
        items.size() < KEPT_APART && weight < MAX_WEIGHT / 2
            ? run
            : List.of(run.outline(), run.caller(), run.excused(), run.sample().orders().size());
    Item earlier = items.get(key);
    if (earlier != null) {
      items.put(key, new Item(earlier.run, earlier.count + item.count));
    } else if (weight < MAX_WEIGHT) {
      items.put(key, item);
      weight += run.sample().weight();
    }
  }

  synchronized boolean isEmpty() {
    return items.isEmpty();
  }

  synchronized List<Item> takeAll() {
    List<Item> all = List.copyOf(items.values());
    items.clear();
    weight = 0;
    return all;
  }
}
